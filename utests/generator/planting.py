"""Plants one bug in a valid program, for the checker to find.

The statement goes wherever another could, so it may never run. Each item that gets there leaves a number in a
witness buffer. A bug between items has happened only if two left the same.
"""
from collections.abc import Callable

from datatypes import INT, UINT
from launches import Buffer, Launch
from memories import declare_local
from pointers import pointer_type, start_of
from scope import Draft, Scope
from tree import Declaration, Home, Node, block, statement

MARK = "// planted"
WITNESS, SINK = "witness", "sink"
CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY = 1 << 1, 1 << 2
WORDS = 32  # buffers are padded to a multiple of this
GROUP = "(get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))"

# The lines of the bug, with MARK after those that are right to blame; the witness's number; and any parts.
Bug = tuple[str, str, list[Node]]


def new_buffer(draft: Draft, name: str, space: str, length: int, filling: str = "zero",
               flags: int = 0) -> None:
    buffer = Buffer(name, name, UINT, length, filling, draft.rng.getrandbits(32), flags)
    draft.declarations[name] = Declaration(Home.KERNEL, block([]), f"{space} uint *{name}", buffer)


def new_array(draft: Draft, space: str, length: int, is_written: bool = True) -> str:
    """Declares `victim`, and gives what must come before its use."""
    if space == "private":
        return f"uint victim[{length}]{' = { 1 }' * is_written};\n"
    if space == "local":
        declare_local(draft, "victim", "", UINT, length, statement(""))
    else:
        new_buffer(draft, "victim", space, length, "zero" if is_written else "none")
    return ""


def some_space(draft: Draft, *spaces: str) -> str:
    return draft.rng.choice([space for space in spaces if space != "local" or draft.has("groups")])


def unknown(draft: Draft, number: int) -> str:
    return draft.argument(INT, number).form if draft.chance(0.7) else str(number)


def any_access(draft: Draft, space: str, index: str, may_read: bool = True, may_write: bool = True) -> str:
    may_write &= space != "constant"
    reads = [f"{SINK}[id] = victim[{index}];", f"{SINK}[id] = vload2(0, victim + {index}).x;"]
    writes = [f"victim[{index}] = 1;", f"vstore2((uint2)(1), 0, victim + {index});"]
    writes += [f"atomic_inc(victim + {index});"] * (space != "private")
    return f"{draft.rng.choice(reads * may_read + writes * may_write)} {MARK}"


def out_of_bounds(scope: Scope) -> Bug:
    draft, rng = scope.draft, scope.draft.rng
    # The checker does not follow a pointer to private memory in these disguises, as its manual says.
    unseen = ("private", "generic") * (draft.has("stored pointers") or draft.has("integer addresses"))
    regions = [region for region in scope.regions if region.type.is_scalar and region.space not in unseen]
    if regions and draft.chance(0.5):
        region = draft.recent(regions)
        far = f"wild[{rng.choice(['', '-'])}({rng.randint(1, 9)}L << {rng.choice([26, 30, 32, 40])})]"
        use = f"{far} = 1;" if region.writable and draft.chance(0.5) else f"{SINK}[id] = {far};"
        return f"{pointer_type(region)}wild = &$0;\n{use} {MARK}", "id", [start_of(scope, region, 1)]
    space = some_space(draft, "private", "local", "global", "constant")
    length = rng.randint(2, 40) if space in ("private", "local") else WORDS * rng.randint(1, 4)
    before = new_array(draft, space, length)
    index = unknown(draft, rng.choice([length, length, length + 1, -1]))
    return before + any_access(draft, space, index), "id", []


def misaligned(scope: Scope) -> Bug:
    draft, rng = scope.draft, scope.draft.rng
    space = some_space(draft, "private", "local", "global", "constant")
    type_, size = rng.choice([("ushort", 2), ("uint", 4), ("ulong", 8), ("uint4", 16), ("uchar8", 8)])
    offset = unknown(draft, rng.randrange(1, size) + size * rng.randrange(4))
    start = f"(({space} char *)victim)"
    target = f"*({space} {type_} *){rng.choice([f'({start} + {offset})', f'&{start}[{offset}]'])}"
    use = f"{target} = 1;" if space != "constant" and draft.chance(0.5) else f"{type_} copy = {target};"
    return f"{new_array(draft, space, WORDS)}{use} {MARK}", "id", []


def read_only(scope: Scope) -> Bug:
    draft = scope.draft
    writes = draft.chance(0.6)
    new_buffer(draft, "victim", "global", 2 * draft.range.items,
               flags=CL_MEM_READ_ONLY if writes else CL_MEM_WRITE_ONLY)
    return any_access(draft, "global", "2 * id", may_read=not writes, may_write=writes), "id", []


def race(scope: Scope) -> Bug:
    draft, rng = scope.draft, scope.draft.rng
    space = some_space(draft, "local", "global")
    me, count = ("lid", draft.range.group_items) if space == "local" else ("id", draft.range.items)
    half = max(count // 2, 1)
    # Each slot has two items, the first of which passes the test.
    slot, test = rng.choice([(f"{me} / 2", f"{me} % 2"), (f"{me} % {half}", f"{me} < {half}")])
    new_array(draft, space, count)
    target = f"victim[{slot}]"
    first = rng.choice([f"{target} = 1 + {me};", f"{target} += 1 + {me};"])
    second = rng.choice([first, f"{SINK}[id] = {target};", f"atomic_inc(&{target});"])
    fence = "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n" * draft.chance(0.2)
    form = f"if ({me} < {2 * half} && {test}) {{\n{first} {MARK}\n}}\n{fence}" \
           f"if ({me} < {2 * half} && !({test})) {{\n{second} {MARK}\n}}"
    pair = f"{GROUP} * {count} + {slot}" if space == "local" else slot
    return form, f"{me} < {2 * half} ? {pair} : -1", []


def divergent_barrier(scope: Scope) -> Bug:
    draft, rng = scope.draft, scope.draft.rng
    calls = ["barrier(CLK_LOCAL_MEM_FENCE);", "barrier(CLK_GLOBAL_MEM_FENCE);"]
    calls += [f"{SINK}[id] = work_group_reduce_add(1);"] * draft.has("OpenCL C 3.0")
    call = f"{rng.choice(calls)} {MARK}"
    test = rng.choice(["lid == 0", "lid != 0", "lid % 2", "lid < group_items - 1", "lid < group_items / 2"])
    form = rng.choice([f"if ({test}) {{\n{call}\n}}", f"if ({test}) {{\n{call}\n}} else {{\n{call}\n}}",
                       f"for (int trip = 0; trip < 1 + ({test}); trip++) {{\n{call}\n}}"])
    return form, GROUP, []


def uninitialised(scope: Scope) -> Bug:
    draft, rng = scope.draft, scope.draft.rng
    space = some_space(draft, "scalar", "private", "local", "global")
    if space == "scalar":
        before, value = f"uint victim;\nif ({unknown(draft, 0)}) {{\nvictim = 1;\n}}\n", "victim"
    else:
        before = new_array(draft, space, WORDS, is_written=False)
        value = f"victim[{unknown(draft, rng.randint(1, 9))}]"
        before += "victim[0] = 1;\n" * (space == "private")
    if draft.chance(0.5):
        before, value = f"{before}uint2 derived = (uint2)(id, {value} * 3);\n", "(derived + 1).y"
    use = rng.choice([f"{SINK}[id] = {value};", f"if ({value} > 3) {SINK}[id] = 1;",
                      f"{SINK}[id] = {SINK}[id + {value} / 9];"])
    return f"{before}{use} {MARK}", "id", []


BUGS: dict[str, Callable[[Scope], Bug]] = {
    "out-of-bounds": out_of_bounds, "misaligned": misaligned, "read-only": read_only, "race": race,
    "divergent-barrier": divergent_barrier, "uninitialised": uninitialised,
}


def plant(scope: Scope) -> Node | None:
    """A rule of the grammar, which applies once."""
    draft = scope.draft
    if not draft.bug or (draft.bug == "divergent-barrier" and not scope.together):
        return None
    new_buffer(draft, WITNESS, "global", draft.range.items)
    new_buffer(draft, SINK, "global", draft.range.items)
    form, number, parts = BUGS[draft.bug](scope)
    draft.bug = ""
    return statement(f"{{\n{WITNESS}[id] = 1 + ({number});\n{form}\n}}", *parts)


def has_happened(bug: str, buffers: dict[str, bytes]) -> bool:
    numbers = list(filter(None, memoryview(buffers.get(WITNESS, b"")).cast("I")))
    return len(numbers) > (len(set(numbers)) if bug in ("race", "divergent-barrier") else 0)


def planted_lines(launch: Launch) -> set[int]:
    return {number for number, line in enumerate(launch.source.split("\n"), 1) if MARK in line}
