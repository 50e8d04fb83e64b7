"""Statements that point into regions, and that index them under a guard."""
from dataclasses import replace

from arithmetic import binary, cast, exactly, literal, with_number
from assignments import absorb
from control import decider, likely_trips, loop_scope, small_value, trip_count
from datatypes import INT, LONG, UINT, ULONG
from expressions import an_id, condition, expression, known_or_not, load, slot
from scope import Region, Scope
from tree import Node, block, read, statement, value


def pointer_type(region: Region) -> str:
    is_const = not region.writable and region.space != "constant"
    space = "" if region.space == "generic" else f"{region.space} "
    return f"{'volatile ' * region.volatile}{'const ' * is_const}{space}{region.type} *"


def through(name: str, region: Region, size: int, uniform: bool = False) -> Region:
    """What a pointer into the region reaches."""
    form = f"{name}[$0]" if region.stride == 1 else f"{name}[$0 * {region.stride}]"
    return replace(region, size=size, form=form, uniform=uniform, of_peer="", grows="")


def can_stand_for(region: Region, wanted: Region) -> bool:
    same_space = region.space == wanted.space or (wanted.space == "generic" and region.space != "constant")
    return (same_space and (region.type, region.stride) == (wanted.type, wanted.stride)
            and region.size >= wanted.size and region.writable >= wanted.writable
            and region.volatile <= wanted.volatile)


def window(scope: Scope, region: Region) -> Region:
    """A part of the region, perhaps in the generic address space."""
    draft = scope.draft
    generic = draft.has("generic pointers") and region.space != "constant" and draft.chance(0.7)
    return replace(region, size=min(region.size, draft.rng.choice([1, 2, 4, 8, 16, 32])),
                   space="generic" if generic else region.space)


def start_of(scope: Scope, region: Region, span: int) -> Node:
    return scope.draft.element(region, slot(scope, region, span), span)


def step_of(scope: Scope, most: int) -> Node:
    draft = scope.draft
    if draft.has("divergence") and draft.chance(0.15):
        return small_value(scope, most + 1)
    return known_or_not(draft, 0.25, INT, most)


def advance(name: str, region: Region, backwards: bool) -> str:
    return f"{name} {'-' if backwards else '+'}= $2" + (f" * {region.stride}" if region.stride > 1 else "")


def walk(scope: Scope) -> Node | None:
    """A loop that advances a pointer. It stays inside the region even after the last trip."""
    draft, rng = scope.draft, scope.draft.rng
    least = 200 if draft.has("long chains") and not draft.has_long_chain else 4
    regions = [region for region in scope.regions if region.size >= least]
    if not regions or not scope.may_nest or scope.trips_left < 2:
        return None
    region = draft.recent(regions)
    trips = min(likely_trips(scope), region.size - 2, 4 if draft.has("long chains") else 64)
    step = step_of(scope, min(rng.choice([1, 1, 2, 3, 16]), (region.size - 1) // trips))
    travel = trips * step.high
    size = min(max((region.size - travel) * rng.randint(2, 4) // 4, 1), 1000)
    backwards = draft.chance(0.15)
    start = start_of(scope.uniform() if draft.chance(0.65) else scope, region, travel + size)
    count = trip_count(scope, trips)
    p, j = draft.name("p"), draft.name("j")
    inner = loop_scope(scope, j, value(INT, j, bounds=(0, trips - 1)), trips, count)
    reached = through(p, region, size, start.uniform and step.uniform)
    chain = long_chain(replace(inner, regions=(reached,))) if draft.has("long chains") else None
    body = block([chain]) if chain else inner.plus(reached).block(3)
    form = f"{{\n{pointer_type(region)}{p} = &$1{f' + {travel * region.stride}' * backwards};\n" \
           f"for (int {j} = 0; {j} < $3; {j}++, {advance(p, region, backwards)}) {{\n$0\n}}\n}}"
    return statement(form, body, start, step, count, binds=[p, j])


def long_chain(scope: Scope) -> Node | None:
    """A pointer that is advanced up to hundreds of times in straight code. It is slow to compile."""
    draft, rng = scope.draft, scope.draft.rng
    regions = [region for region in scope.regions if region.size >= 40 and region.type.is_scalar]
    if not regions or draft.has_long_chain:
        return None
    draft.has_long_chain = True
    region = draft.recent(regions)
    trips = min(rng.choices([rng.randint(40, 250), rng.randint(250, 330)], [1, 6])[0], region.size - 1)
    step = step_of(scope, min(rng.choice([1, 1, 2]), (region.size - 1) // trips))
    start = start_of(scope, region, trips * step.high + 1)
    p, j = draft.name("p"), draft.name("j")
    body = block([absorb(scope, load(scope, through(p, region, 1)))])
    form = f"{{\n{pointer_type(region)}{p} = &$1;\n#pragma unroll\n" \
           f"for (int {j} = 0; {j} < $3; {j}++, {advance(p, region, False)}) {{\n$0\n}}\n}}"
    return statement(form, body, start, step, literal(INT, trips), binds=[p, j])


def pointer_pair(scope: Scope) -> Node | None:
    """Two pointers, one of them chosen by a condition, that the block may swap."""
    draft = scope.draft
    if not scope.regions or not scope.may_nest:
        return None
    wanted = window(scope, draft.recent(scope.regions))
    regions = [region for region in scope.regions if can_stand_for(region, wanted)]
    starts = [start_of(scope, draft.rng.choice(regions), wanted.size) for _ in range(3)]
    p, q, type_ = draft.name("p"), draft.name("p"), pointer_type(wanted)
    inner = replace(scope.plus(through(q, wanted, wanted.size), through(p, wanted, wanted.size)),
                    swappable=scope.swappable + (f"{{ {type_}was = {p}; {p} = {q}; {q} = was; }}",))
    form = f"{{\n{type_}{p} = $1 ? ({type_})&$2 : &$3;\n{type_}{q} = &$4;\n$0\n}}"
    return statement(form, inner.block(), condition(decider(scope)), *starts, binds=[p, q])


def swap(scope: Scope) -> Node | None:
    return statement(scope.draft.recent(scope.swappable)) if scope.swappable else None


def wild_index(scope: Scope, size: int) -> Node:
    """Below `size` for a few items, and anywhere for the others."""
    draft, rng = scope.draft, scope.draft.rng
    type_ = rng.choice([UINT, UINT, UINT, ULONG])
    if draft.chance(0.2):
        return expression(scope, type_, 1)
    base = an_id(scope)
    distance = with_number("-", cast(base, type_), rng.randint(0, min(base.high, type_.high)))
    scale = rng.choice([rng.getrandbits(type_.bits), 1 << rng.randint(20, type_.bits - 1),
                        10 ** rng.randint(6, 9)])
    return binary("+", with_number("*", distance, scale), literal(type_, rng.randrange(size)))


def guarded(scope: Scope) -> Node | None:
    """Uses an element if a wild index happens to be in the region."""
    draft = scope.draft
    if not scope.regions or not scope.may_nest:
        return None
    region = draft.recent(scope.regions)
    size, w = min(region.size, draft.rng.choice([4, 64, 1000])), draft.name("w")
    index = wild_index(scope, size)
    draft.element(region, exactly(INT, 0), size)
    if draft.chance(0.3):
        index = cast(index, INT if index.type == UINT else LONG)
    test = f"{w} >= 0 && {w} < {size}" if index.type.signed else f"{w} < {size}"
    element = replace(region, size=1, form=region.form.replace("$0", f"({w} + $0)"), uniform=False,
                      of_peer="", grows="")
    return statement(f"{{\n{index.type} {w} = $1;\nif ({test}) {{\n$0\n}}\n}}",
                     scope.apart().plus(element).block(2), index, binds=[w])


def guarded_load(scope: Scope) -> Node | None:
    draft = scope.draft
    regions = [region for region in scope.regions if not region.type.fields]
    if not regions:
        return None
    region = draft.recent(regions)
    size = min(region.size, 1000)
    index, other = wild_index(scope, size), read(draft.element(region, literal(INT, size - 1)))
    form = f"(({region.type})($0 < {size} ? {region.form} : $1))"
    return absorb(scope, value(region.type, form, index, other, uniform=False))


def sparse_access(scope: Scope) -> Node | None:
    if not scope.may_nest:
        return None
    name, test, element = scope.draft.rng.choice(scope.draft.sparse_tables)
    return statement(f"if ({test}) {{\n$0\n}}", scope.apart().plus(element).block(2), binds=[name])
