"""Declares a kernel's ids, variables and memories, and shares the memories out among the items."""
from dataclasses import replace

from arithmetic import convert, exactly, literal_text, storable, with_number
from datatypes import INT, LONG, UINT, ULONG, Type
from expressions import expression, index_type, number, plain_type
from launches import Buffer, LocalSpace
from scope import Accumulator, Draft, Region, Scope
from tree import Declaration, Home, Node, block, place, statement, value

LOCAL_BYTES = 24 << 10  # for one array
LARGE_BYTES = 4 << 20
LOCAL_BARRIER = "barrier(CLK_LOCAL_MEM_FENCE);"


def declare_ids(draft: Draft) -> None:
    """x, y and z count from 0. id and column_id number all items, and lid those of a work-group."""
    rng, range_ = draft.rng, draft.range
    type_ = rng.choice([INT, INT, UINT, ULONG, LONG])
    axes = "xyz"[:len(range_.size)]

    def define(name: str, text: str, high: int, uniform: bool = False) -> None:
        qualifier = "volatile " * (draft.has("volatile") and draft.chance(0.2))
        draft.declare(name, Home.BODY, f"{qualifier}{type_} {name} = {text};")
        draft.ids.append(value(type_, name, bounds=(0, high), uniform=uniform))

    def numbering(order: list[int]) -> str:
        first, *rest = order
        if not rest:
            return axes[first]
        pitch = str(range_.size[first]) if draft.chance(0.5) else f"({type_})get_global_size({first})"
        return f"{axes[first]} + {pitch} * ({numbering(rest)})"

    for d, axis in enumerate(axes):
        cut = rng.choice(["", "(uint)"])
        define(axis, f"{cut}get_global_id({d}) - {cut}get_global_offset({d})" if range_.offset[d]
               else f"get_global_id({d})", range_.size[d] - 1)
    order = list(range(len(axes)))
    define("id", numbering(order), range_.items - 1)
    define("column_id", numbering(order[1:] + order[:1]), range_.items - 1)
    for d in order:
        end = range_.offset[d] + range_.size[d]
        draft.ids.append(value(ULONG, f"get_global_id({d})", bounds=(0, end - 1), uniform=False))
        draft.ids.append(value(ULONG, f"get_global_size({d})", bounds=(0, range_.size[d])))
    if range_.group and draft.has("groups"):
        lid = "get_local_id(0)"
        for d in order[1:]:
            lid += f" + {' * '.join(f'get_local_size({e})' for e in range(d))} * get_local_id({d})"
        define("lid", lid, range_.group_items - 1)
        define("group_items", " * ".join(f"get_local_size({d})" for d in order), range_.group_items, True)
        for d in order:
            last = range_.group[d] - 1
            draft.ids.append(value(ULONG, f"get_local_id({d})", bounds=(0, last), uniform=False))
            query = rng.choice(["get_group_id", "get_group_id", "get_num_groups", "get_local_size"])
            draft.ids.append(value(ULONG, f"{query}({d})", bounds=(0, max(range_.size[d], range_.group[d]))))
    if draft.has("sub-groups"):
        for query in "sub_group_id", "sub_group_local_id", "sub_group_size", "num_sub_groups":
            draft.ids.append(value(UINT, f"get_{query}()", bounds=(0, 256), uniform=False))


def new_variable(scope: Scope, type_: Type) -> Node:
    draft = scope.draft
    first = storable(expression(scope.uniform() if draft.chance(0.4) else scope, type_, 0))
    name = draft.name("v")
    qualifier = "volatile " if is_volatile(draft, type_) and draft.chance(0.4) else ""
    draft.declare(name, Home.BODY, f"{qualifier}{type_} {name} = $0;", first)
    return place(type_, name)


def is_volatile(draft: Draft, type_: Type) -> bool:
    return draft.has("volatile") and type_.is_scalar and draft.chance(0.6)


def memory_type(draft: Draft) -> Type:
    type_ = draft.rng.choice(draft.types)
    return type_.scalar if type_.lanes == 3 else type_  # whose fourth component is undefined


def declare_buffer(draft: Draft, name: str, qualifiers: str, type_: Type, length: int,
                   filling: str = "") -> None:
    filling = filling or draft.rng.choice(["random", "random", "random", "small", "extreme"])
    if draft.has("large buffers") and "constant" not in qualifiers and draft.chance(0.6):
        length = max(length, LARGE_BYTES // type_.size + 1)
    restrict = "restrict " if not draft.has("aliases") and draft.chance(0.15) else ""
    parameter = f"{qualifiers} {type_} *{restrict}{name}"
    buffer = Buffer(name, name, type_, length, filling, draft.rng.getrandbits(32))
    draft.declarations[name] = Declaration(Home.KERNEL, block([]), parameter, buffer)


def declare_local(draft: Draft, name: str, qualifier: str, type_: Type, length: int, fill: Node) -> None:
    parameter = f"{qualifier}local {type_} *{name}"
    if draft.chance(0.3):
        space = LocalSpace(name, length * type_.size)
        draft.declarations[name] = Declaration(Home.KERNEL, fill, parameter, space)
    else:
        array = replace(fill, form=f"{qualifier}local {type_} {name}[{length}];\n{fill.form}")
        draft.declarations[name] = Declaration(Home.KERNEL, array, parameter)


def permutation(draft: Draft, owners: int) -> tuple[str, int]:
    """Gives each number OWNER below `owners` another of its own. Returns that and a limit to it."""
    rng = draft.rng
    power = 1 << (owners - 1).bit_length()
    ways = [(f"({owners - 1} - OWNER)", owners),
            (f"(OWNER ^ {rng.choice([1, 1, 2, 3, 5, 8])})", max(power, 16)),
            (f"((OWNER + {rng.randint(1, 9)}) % {owners})", owners),
            (f"((uint)OWNER * {rng.getrandbits(32) | 1}u & {power - 1})", power),
            (f"(OWNER + {rng.randint(1, 9)})", owners + 9),
            ("(OWNER * 2)", owners * 2),
            (f"wrap_around((int)OWNER + {rng.randint(-9, 9)}, {owners})", owners)]
    draft.declare("wrap_around", Home.PROGRAM, "int wrap_around(int x, int n) {\n"
                  "while (x < 0 || x >= n) x = x < 0 ? x + n : x - n;\nreturn x;\n}")
    if owners <= 256:
        start = draft.argument(UINT, 256 - rng.randrange(owners)).form
        ways += [(f"(uchar)(OWNER + {start})", 256), (f"((char)(OWNER + {start}) + 128)", 256)] * 2
    return rng.choice(ways)


def layout(draft: Draft, owners: int, size: int, most: int) -> tuple[str, int, int]:
    """The index of slot $0 of item OWNER, the stride of the slots, and the array's length, up to `most`."""
    rng = draft.rng
    is_permuted = draft.has("permutations") and draft.chance(0.7)
    owner, rows = permutation(draft, owners) if is_permuted else ("OWNER", owners)
    pitch = size + rng.choice([0, 0, 0, 1, 3])
    if (rows + 3) * pitch > most:
        owner, rows, pitch = "OWNER", owners, size
    length = rows * pitch
    type_ = index_type(draft, length + 3 * pitch)
    wide = type_ if type_.bits >= 32 else INT
    owner = f"({wide}){owner}" if draft.has("index types") else owner

    def factor(amount: int) -> str:
        return draft.argument(wide, amount).form if draft.chance(0.2) else str(amount)

    way = rng.choices(["rows", "columns", "tiles"], [6, 3, draft.has("permutations") and rows % 4 == 0])[0]
    if way == "rows":
        index, stride = f"{owner} * {factor(pitch)} + $0" if pitch > 1 else f"{owner} + $0", 1
    elif way == "columns":
        index, stride = f"({wide})$0 * {factor(rows)} + {owner}", rows
    else:
        index, stride = f"{owner} / 4 * {4 * pitch} + $0 * 4 + {owner} % 4", 4
    if draft.has("wrapping") and draft.chance(0.7):
        # Two numbers that cancel, once the sum has wrapped for some items or for all.
        type_ = type_.unsigned
        bias = (rng.choice([type_.high, type_.high // 2]) - rng.randrange(length)) % (type_.high + 1)
        there, back = (draft.argument(type_, amount).form for amount in (bias, -bias % (type_.high + 1)))
        return f"({type_})(({type_})(({type_})({index}) + {there}) + {back})", stride, length
    return f"({type_})({index})" if type_.bits < 32 else index, stride, length


def own_size(draft: Draft, most: int) -> int:
    sizes = [8, 12, 16, 16, 21, 24, 32, 40, 64]
    if not draft.has("sweeps"):
        sizes = [1, 4, *sizes] if draft.has("loops") else [1, 1, 1, 2, 3, 4, 8]
    return max(min(draft.rng.choice(sizes), most), 1)


def own_global(draft: Draft, type_: Type, size: int) -> list[Region]:
    """One region, or two names for it."""
    name, volatile = draft.name("g"), is_volatile(draft, type_)
    items = draft.range.items
    index, stride, length = layout(draft, items, size, max(items * size, 1 << 20))
    owner = "column_id" if draft.has("columns first") and draft.chance(0.8) else "id"
    declare_buffer(draft, name, "volatile global" if volatile else "global", type_, length)
    names = [name]
    if draft.has("aliases") and draft.chance(0.7):
        names.append(draft.name("g"))
        first = draft.declarations[name]
        assert first.argument
        draft.declarations[names[1]] = replace(first, header=first.header.removesuffix(name) + names[1],
                                               argument=replace(first.argument, name=names[1]))
    return [Region("global", type_, size, f"{each}[{index.replace('OWNER', owner)}]", True, stride, volatile,
                   of_peer=f"{each}[{index.replace('OWNER', 'PEER')}]" if owner == "id" else "")
            for each in names]


def filler(draft: Draft, type_: Type, own: bool = False) -> Node:
    """A first value for an element, which depends on its index k and perhaps on its owner."""
    k = value(INT, "k", bounds=(0, 1 << 16), uniform=False)
    if type_.fields:
        return expression(Scope(draft, constants=(k,) * 3), type_, 0)
    salt = value(UINT, "((uint)id)", uniform=False) if own else exactly(UINT, 1)
    mixture = value(UINT, "($0 * 40503u + $1)", k, salt)
    if type_.is_float:
        mixture = with_number("%", mixture, 199)
    return convert(draft.rng, mixture, type_)


def own_local(draft: Draft) -> Region:
    items, type_ = draft.range.group_items, memory_type(draft)
    if type_.size * items > LOCAL_BYTES:
        type_ = UINT
    most = LOCAL_BYTES // type_.size
    name, size, volatile = draft.name("l"), own_size(draft, most // items), is_volatile(draft, type_)
    index, stride, length = layout(draft, items, size, most)
    form = f"{name}[{index.replace('OWNER', 'lid')}]"
    fill = statement(f"for (int k = 0; k < {size}; k++) {{\n{form.replace('$0', 'k')} = $0;\n}}",
                     filler(draft, type_, own=True))
    declare_local(draft, name, "volatile " * volatile, type_, length, fill)
    return Region("local", type_, size, form, True, stride, volatile,
                  of_peer=f"{name}[{index.replace('OWNER', 'PEER')}]")


def filled_by_group(name: str, length: int, first: Node) -> Node:
    loop = f"for (int k = lid; k < {length}; k += group_items) {{\n{name}[k] = $0;\n}}"
    return statement(f"{loop}\n{LOCAL_BARRIER}", first)


def local_tile(draft: Draft) -> Region:
    name, type_ = draft.name("tile"), memory_type(draft)
    length = min(draft.rng.choice([1024, 2000] if draft.has("long chains") else [16, 100, 256, 1024]),
                 LOCAL_BYTES // type_.size)
    declare_local(draft, name, "", type_, length, filled_by_group(name, length, filler(draft, type_)))
    return Region("local", type_, length, f"{name}[$0]", False, uniform=True)


def private_array(scope: Scope) -> Region:
    draft = scope.draft
    name, type_ = draft.name("a"), memory_type(draft)
    size, volatile = max(own_size(draft, 512 // type_.size), 2), is_volatile(draft, type_)
    start = f"{'volatile ' * volatile}{type_} {name}[{size}]"
    if draft.chance(0.4):
        draft.declare(name, Home.BODY, f"{start};\nfor (int k = 0; k < {size}; k++) {{\n{name}[k] = $0;\n}}",
                      filler(draft, type_, own=True))
    else:
        if not type_.fields and draft.chance(0.5):
            first = [number(draft, type_) for _ in range(draft.rng.choice([1, size]))]
        else:
            first = [storable(expression(scope, type_, 0)) for _ in range(min(size, 3))]
        listed = ", ".join(f"${i}" for i in range(len(first)))
        draft.declare(name, Home.BODY, f"{start} = {{ {listed} }};", *first)
    return Region("private", type_, size, f"{name}[$0]", True, volatile=volatile)


def shared_input(draft: Draft) -> Region:
    name, type_ = draft.name("in"), memory_type(draft)
    space = "constant" if draft.chance(0.15) and draft.range.items < 1 << 16 else "global"
    volatile = space == "global" and is_volatile(draft, type_)
    qualifiers = space if space == "constant" else f"{'volatile ' * volatile}const global"
    declare_buffer(draft, name, qualifiers, type_, 1)
    size = max((1 << (15 if space == "constant" else 20)) // type_.size, 2)
    if draft.has("vast"):
        size = 2 * draft.range.items + 64
    return Region(space, type_, size, f"{name}[$0]", False, volatile=volatile, uniform=True, grows=name)


def constant_table(draft: Draft) -> Region:
    rng = draft.rng
    name, type_ = draft.name("table"), plain_type(draft).scalar
    size = rng.choice([2, 4, 8, 16, 16, 32, 64, 256, rng.randint(3, 30), rng.randint(3, 130)])
    entries = (rng.randint(type_.low, type_.high) for _ in range(size))
    listed = ", ".join(literal_text(type_, entry) if type_.bits >= 32 else str(entry) for entry in entries)
    draft.declare(name, Home.PROGRAM, f"constant {type_} {name}[{size}] = {{ {listed} }};")
    return Region("constant", type_, size, f"{name}[$0]", False, uniform=True)


def sparse_table(draft: Draft) -> tuple[str, str, Region]:
    """A buffer in which few items have an element. The index of the others is far outside it."""
    rng, items = draft.rng, draft.range.items
    name, type_ = draft.name("sparse"), memory_type(draft)
    if draft.chance(0.6):
        # Multiplying by an odd number is one to one.
        word, length = rng.choice([UINT, UINT, UINT, ULONG]), rng.choice([2, 4, 16, 100])
        odd = literal_text(word, rng.getrandbits(word.bits) | 1)
        index = f"(({word})id - {rng.randrange(items)}) * {odd} + {rng.randrange(length)}"
        test = f"{index} < {length}"
    else:
        word, owners = rng.choice([INT, UINT, LONG]), min(rng.choice([1, 1, 2, 3]), items)
        scale = (1 << 20) // type_.size + 1 if owners > 1 else rng.choice([10 ** 7, 10 ** 9, 1 << 30])
        first = rng.choice([items - owners, rng.randint(0, items - owners)])
        index, length = f"(({word})id - {first}) * {scale}", (owners - 1) * scale + 1
        test = f"id >= {first} && id < {draft.argument(INT, first + owners).form}"
    declare_buffer(draft, name, "global", type_, length)
    return name, test, Region("global", type_, 1, f"{name}[{index} + $0]", True)


def accumulator(draft: Draft, space: str) -> Accumulator:
    rng = draft.rng
    operation = rng.choice(["add", "add", "add", "add", "min", "max", "and", "or", "xor", "multiply"])
    type_ = rng.choice([UINT, UINT, INT, ULONG] if operation != "multiply" else [UINT])
    name, size = draft.name("sum"), rng.choice([1, 1, 4, 16, 256, 1000, 3000 if space == "global" else 64])
    if space == "global":
        declare_buffer(draft, name, "global", type_, size)
    else:
        declare_local(draft, name, "", type_, size, filled_by_group(name, size, filler(draft, type_)))
    return Accumulator(Region(space, type_, size, f"{name}[$0]", False, uniform=True), operation)


def ticket_taker(draft: Draft) -> str:
    """Which item gets which ticket is open, but all that take one do the same with it."""
    name, step = draft.name("tickets"), draft.rng.choice([1, 1, 3])
    declare_buffer(draft, name, "global", UINT, 1026, "zero")
    take = f"atomic_inc({name})" if step == 1 else f"atomic_add({name}, {step})"
    use = draft.rng.choice([f"atomic_add({name} + 1, ticket * ticket);",
                            f"atomic_xor({name} + 1 + ticket % 7, ticket * 2654435761u);",
                            f"if (ticket < 1024) {{\n{name}[2 + ticket] = ~ticket;\n}}"])
    return f"{{\nuint ticket = {take};\n{use}\n}}"
