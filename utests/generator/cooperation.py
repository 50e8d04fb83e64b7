"""Statements in which items work together: barriers, collective functions and atomics."""
from dataclasses import replace

from arithmetic import exactly, literal_text
from assignments import absorb
from datatypes import INT, LONG, UINT, ULONG
from expressions import condition, expression, load, mixed, slot, some_value
from memories import LOCAL_BARRIER
from scope import Accumulator, Region, Scope
from tree import Node, place, read, statement, value

COMBINATIONS = {"add": "($0 + $1)", "multiply": "($0 * ($1 | 1))", "min": "min($0, $1)", "max": "max($0, $1)",
                "and": "($0 & $1)", "or": "($0 | $1)", "xor": "($0 ^ $1)"}


def barrier_for(space: str) -> str:
    return f"barrier(CLK_{space.upper()}_MEM_FENCE);"


def lone_barrier(scope: Scope) -> Node | None:
    if not scope.together:
        return None
    of_sub_group = scope.draft.has("sub-groups") and scope.draft.chance(0.5)
    return statement("sub_group_" * of_sub_group + barrier_for(scope.draft.rng.choice(["local", "global"])))


def exchangeable(scope: Scope) -> list[Region]:
    return [region for region in scope.regions if region.of_peer] if scope.together else []


def exchange(scope: Scope) -> Node | None:
    """Between two barriers, items read the slots of another in their work-group, and nobody writes any."""
    draft, rng = scope.draft, scope.draft.rng
    regions = exchangeable(scope)
    if not regions or not scope.may_nest:
        return None
    region, peer = draft.recent(regions), draft.name("peer")
    me, count = "(uint)lid", "(uint)group_items"
    if region.space == "global":
        me, count = "(uint)get_local_id(0)", "(uint)get_local_size(0)"
    distance = rng.choice([1, 1, 2, 3, 8, 32])
    other = rng.choice([f"({me} + {distance}) % {count}", f"{count} - 1 - {me}", f"{me} / 2", "0",
                        f"min({me} ^ {distance}, {count} - 1)", f"max({me}, {distance}u) - {distance}",
                        f"$2 % {count}"])
    if region.space == "global":
        other = f"id - {me} + ({other})"
    theirs = replace(region, form=region.of_peer.replace("PEER", peer), writable=False, of_peer="")
    inner = replace(scope.plus(theirs), frozen=scope.frozen | {region.space, "generic"}, exits=())
    parts = [absorb(inner, load(inner, theirs)), inner.block(2)]
    if "$2" in other:
        parts.append(expression(scope, UINT, 0))
    barrier = barrier_for(region.space)
    return statement(f"{barrier}\n{{\nint {peer} = {other};\n$0\n$1\n}}\n{barrier}", *parts, binds=[peer])


def tree_reduction(scope: Scope) -> Node | None:
    """Halving steps, in each of which the lower items read from the upper ones."""
    draft = scope.draft
    regions = [region for region in exchangeable(scope)
               if region.space == "local" and scope.can_write(region) and not region.type.fields]
    if not regions or scope.trips_left < 8:
        return None
    region, half = draft.recent(regions), draft.name("half_")
    index = exactly(INT, draft.rng.randrange(region.size))
    mine = draft.element(region, index)
    theirs = place(region.type, region.of_peer.replace("PEER", f"(lid + {half})"), index)
    top = 1 << max((draft.range.group_items - 1).bit_length() - 1, 0)
    form = f"{LOCAL_BARRIER}\nfor (int {half} = {top}; {half} > 0; {half} /= 2) {{\n" \
           f"if (lid < {half} && lid + {half} < group_items) {{\n$0 = $1;\n}}\n{LOCAL_BARRIER}\n}}"
    return statement(form, mine, mixed(draft, read(mine), read(theirs)), binds=[half])


def collective(scope: Scope) -> Node | None:
    draft, rng = scope.draft, scope.draft.rng
    if not scope.together:
        return None
    group = rng.choice([name for name, feature in (("work_group", "collectives"), ("sub_group", "sub-groups"))
                        if draft.has(feature)])
    name = rng.choice(["reduce", "reduce", "scan_inclusive", "scan_exclusive", "broadcast", "any", "all"])
    operation = rng.choice(["add", "add", "min", "max"])
    type_ = rng.choice([UINT, UINT, ULONG] if operation == "add" else [INT, UINT, LONG])
    parts = [expression(scope, type_, 1)]
    if name in ("any", "all"):
        type_, call, parts = INT, f"{group}_{name}($0) != 0", [condition(scope)]
    elif name == "broadcast":
        sizes = [f"get_local_size({d})" for d in range(len(draft.range.size))]
        sizes = sizes if group == "work_group" else ["get_sub_group_size()"]
        call = f"{group}_broadcast($0, {', '.join(f'$1 % {size}' for size in sizes)})"
        parts.append(expression(scope.uniform(), UINT, 0))
    else:
        call = f"{group}_{name}_{operation}($0)"
    result = draft.name("r")
    uniform = group == "work_group" and "scan" not in name
    return using(scope, value(type_, result, uniform=uniform), call, *parts)


def using(scope: Scope, result: Node, call: str, *parts: Node) -> Node:
    """Names the result of something with a side effect, which a value must not have."""
    use = [absorb(scope, result)]
    if scope.may_nest and scope.draft.chance(0.3):
        use.append(replace(scope, constants=scope.constants + (result,) * 3).block(2))
    uses = "".join(f"${len(parts) + i}\n" for i in range(len(use)))
    return statement(f"{{\n{result.type} {result.form} = {call};\n{uses}}}", *parts, *use,
                     binds=[result.form])


def atomic_name(target: Region, operation: str) -> str:
    return f"{'atom' if target.type.bits == 64 else 'atomic'}_{operation}"


def retry_loop(accumulator: Accumulator) -> str:
    type_ = accumulator.region.type
    word = type_ if accumulator.operation in ("min", "max") else type_.unsigned
    new = COMBINATIONS[accumulator.operation].replace("$0", f"({word})seen").replace("$1", f"({word})$1")
    return f"{{\n{type_} seen, found = 0;\ndo {{\nseen = found;\n" \
           f"found = {atomic_name(accumulator.region, 'cmpxchg')}(&$0, seen, ({type_}){new});\n" \
           "} while (found != seen);\n}"


def accumulate(scope: Scope) -> Node:
    draft, rng = scope.draft, scope.draft.rng
    accumulator = rng.choice(draft.accumulators)
    region, operation = accumulator.region, accumulator.operation
    target = draft.element(region, slot(scope.uniform() if draft.chance(0.2) else scope, region))
    if operation == "multiply" or draft.chance(0.12):
        return statement(retry_loop(accumulator), target, some_value(scope, region.type))
    if operation == "add" and draft.chance(0.3):
        return statement(f"{atomic_name(region, rng.choice(['inc', 'inc', 'dec']))}(&$0);", target)
    if operation == "add" and draft.chance(0.2):
        operation = "sub"
    form = f"{atomic_name(region, operation)}(&$0, $1);"
    if draft.has("OpenCL C 3.0") and draft.chance(0.4):
        order = rng.choice(["relaxed", "relaxed", "acq_rel", "seq_cst"])
        reach = "device" if region.space == "global" else "work_group"
        form = f"atomic_fetch_{operation}_explicit(({region.space} atomic_{region.type} *)&$0, $1, " \
               f"memory_order_{order}, memory_scope_{reach});"
    return statement(form, target, some_value(scope, region.type))


def read_accumulator(scope: Scope, region: Region) -> Node:
    total = read(place(region.type, region.form, slot(scope, region)))
    return statement(f"{LOCAL_BARRIER}\n$0\n{LOCAL_BARRIER}", absorb(scope, total),
                     binds=[region.form.removesuffix("[$0]")])


def harvest(scope: Scope) -> Node | None:
    regions = [each.region for each in scope.draft.accumulators if each.region.space == "local"]
    return read_accumulator(scope, scope.draft.rng.choice(regions)) if regions and scope.together else None


def take_ticket(scope: Scope) -> Node:
    return statement(scope.draft.rng.choice(scope.draft.tickets))


def own_atomic(scope: Scope) -> Node | None:
    """On an item's own slot, even the result of an atomic is certain."""
    draft = scope.draft
    regions = [region for region in scope.regions if scope.can_write(region)
               and region.space in ("global", "local") and region.type in (INT, UINT, LONG, ULONG)]
    if not regions:
        return None
    region = draft.recent(regions)
    operation = draft.rng.choice(["add", "sub", "xchg", "min", "max", "xor", "cmpxchg"])
    expected = f"{literal_text(region.type, draft.rng.randrange(2))}, " if operation == "cmpxchg" else ""
    return using(scope, value(region.type, draft.name("r"), uniform=False),
                 f"{atomic_name(region, operation)}(&$0, {expected}$1)",
                 draft.element(region, slot(scope, region)), some_value(scope, region.type))
