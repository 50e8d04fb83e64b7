"""The grammar of values, conditions, indices and places."""
from dataclasses import replace

from arithmetic import (COMPONENTS, binary, cast, confine, convert, divide, exactly, float_bounds,
                        integer_result, literal, literal_text, magnitude, shift, storable, swizzle,
                        with_number)
from datatypes import INT, INTEGERS, UINT, ULONG, Type
from scope import Draft, Region, Scope
from tree import Node, place, read, value


def number(draft: Draft, type_: Type) -> Node:
    rng = draft.rng
    if type_.is_float:
        eighths = rng.randint(-40, 40)
        text = f"({eighths / rng.choice([8, 10])}{'f' if type_.bits == 32 else ''})"
        return convert(rng, value(type_.scalar, text, bounds=(-8, 8)), type_)
    extreme = rng.choice([type_.low, type_.high, 1 << rng.randrange(type_.bits - 1)])
    return literal(type_, rng.choices([rng.randint(1, 9), rng.randint(type_.low, type_.high), extreme],
                                      [6, 3, 1])[0])


def known_or_not(draft: Draft, known: float, type_: Type, amount: int) -> Node:
    """A literal with the probability `known`, or else an argument."""
    return literal(type_, amount) if draft.chance(known) else draft.argument(type_, amount)


def plain_type(draft: Draft) -> Type:
    return draft.rng.choice([type_ for type_ in draft.types if not type_.fields])


def integer_type(draft: Draft) -> Type:
    return draft.rng.choice([type_.scalar for type_ in draft.types if type_.is_integer] or [UINT])


def index_type(draft: Draft, high: int) -> Type:
    choices = [type_ for type_ in INTEGERS if high <= type_.high]
    return draft.rng.choice(choices) if draft.has("index types") or INT not in choices else INT


def usable(scope: Scope, nodes: tuple[Node, ...] | list[Node]) -> list[Node]:
    return [node for node in nodes if node.uniform or not scope.only_uniform]


def an_id(scope: Scope) -> Node:
    draft = scope.draft
    ids = usable(scope, draft.ids)
    return ids[0] if draft.chance(0.4) else draft.rng.choice(ids)


def hashed(draft: Draft, node: Node) -> Node:
    type_ = draft.rng.choice([UINT, UINT, ULONG])
    product = with_number("*", cast(node, type_), draft.rng.getrandbits(type_.bits) | 1)
    return with_number(">>", product, draft.rng.randint(type_.bits // 2, type_.bits - 3))


def id_pattern(scope: Scope) -> Node:
    """A simple function of an id."""
    draft, rng = scope.draft, scope.draft.rng
    node = an_id(scope)
    if node.high < 1 << 30:
        node = cast(node, index_type(draft, max(node.high, 127)))
    for _ in range(rng.choice([0, 1, 1, 2]) if draft.has("index patterns") else rng.choice([0, 0, 0, 1])):
        way = rng.randrange(11)
        if way == 10:
            scaled = binary("*", cast(node, UINT), known_or_not(draft, 0.2, UINT, rng.randint(1, 40)))
            node = with_number(">>", scaled, rng.randint(3, 5))
        elif way < 6:
            node = with_number(rng.choice(["/", "%", "^", "*", "*", "+", "+", ">>", "&", "|"]), node,
                               rng.choice([1, 2, 2, 3, 4, 4, 5, 7, 8, 16]))
        elif way == 6:
            moved = with_number(rng.choice("+-"), cast(node, INT), rng.randint(1, 3))
            node = confine(rng, moved, draft.range.size[0])
        elif way == 7:
            node = binary("-", exactly(node.type, node.high), node)
        elif way == 8:
            narrow = rng.choice(INTEGERS[:4])
            node = cast(binary("+", cast(node, UINT), draft.argument(UINT, narrow.high - rng.randrange(40))),
                        narrow.unsigned)
        else:
            other = an_id(scope)
            node = binary("+", with_number("*", cast(node, INT), min(other.high, 999) + 1), cast(other, INT))
    return node


def near_counter(scope: Scope, size: int) -> Node:
    draft, rng = scope.draft, scope.draft.rng
    node = draft.recent(usable(scope, scope.counters))
    if draft.chance(0.15) and node.high * 3 < size:
        node = with_number("*", node, rng.randint(2, 3))
    room = size - 1 - node.high
    distance = rng.randint(0, min(room, 4)) if room > 0 else 0
    node = binary("+", node, literal(node.type, distance)) if distance else node
    if draft.chance(0.07) and node.high < size <= node.type.high:
        node = binary("-", exactly(node.type, size - 1), node)
    return node


def slot(scope: Scope, region: Region, span: int = 1, depth: int = 1) -> Node:
    """An index from which `span` slots lie in the region."""
    draft, rng = scope.draft, scope.draft.rng
    size = region.size - span + 1
    has_counter = bool(usable(scope, scope.counters))
    if size == 1:
        return exactly(INT, 0)
    if depth > 0 and draft.chance(0.3 if draft.has("indirection") else 0.03):
        node = expression(scope, integer_type(draft), depth - 1)
    elif draft.chance(0.85 if region.uniform else 0.08):
        node = hashed(draft, an_id(scope)) if draft.chance(0.08) else id_pattern(scope)
        if has_counter and draft.chance(0.8):
            type_ = rng.choice([INT, UINT, ULONG]) if draft.has("index types") else INT
            trip, node = cast(near_counter(scope, size), type_), cast(node, type_)
            pitch = rng.choice([1, 1, draft.range.items, draft.range.size[0], 256, 1024])
            if draft.chance(0.3):
                trip, node, pitch = node, trip, trip.high + rng.randint(1, 4)
            if 1 < pitch <= size:
                trip = binary("*", trip, known_or_not(draft, 0.6, type_, pitch))
            node = binary("+", node, trip)
    elif has_counter and draft.chance(0.88):
        node = near_counter(scope, size)
    else:
        node = known_or_not(draft, 0.8, INT, rng.randrange(min(size, 70)))
    if region.grows and not 0 <= node.low <= node.high < size:
        size = min(size, rng.choice([5, 64, 100, 1024, draft.range.items, size]))
    return confine(rng, node, size)


def member(scope: Scope, whole: Node) -> Node:
    """The place of a struct's field, or of an element in it."""
    field = scope.draft.rng.choice(whole.type.fields)
    if not field.length:
        return place(field.type, f"$0.{field.name}", whole, uniform=whole.uniform)
    index = slot(scope, Region("private", field.type, field.length, "", True), depth=0)
    return place(field.type, f"$0.{field.name}[$1]", whole, index, uniform=whole.uniform)


def component(draft: Draft, whole: Node) -> Node:
    lanes = draft.rng.choice([1, 1, 2]) if whole.type.lanes > 2 else 1
    picked = "".join(draft.rng.sample(COMPONENTS[:whole.type.lanes], lanes))
    return place(whole.type.vector(lanes), f"$0.s{picked}", whole)


def readable(scope: Scope) -> list[Region]:
    return [region for region in scope.regions if region.uniform or not scope.only_uniform]


def load(scope: Scope, region: Region, depth: int = 1) -> Node:
    node = scope.draft.element(region, slot(scope, region, depth=depth))
    return read(member(scope, node) if node.type.fields else node)


def leaf(scope: Scope, type_: Type, depth: int) -> Node:
    draft, rng = scope.draft, scope.draft.rng
    regions, variables = readable(scope), usable(scope, scope.variables)
    constants = usable(scope, scope.constants + scope.counters)
    way = rng.choices(range(5), [5 * bool(regions), 4 * bool(variables), bool(constants), 1, 1])[0]
    if way == 0:
        node = load(scope, draft.recent(regions), depth)
    elif way == 1:
        node = rng.choice(variables)
        node = read(member(scope, node) if node.type.fields else node)
    elif way == 2:
        node = draft.recent(constants)
    else:
        node = an_id(scope) if way == 3 else number(draft, type_)
    return convert(rng, node, type_)


def condition(scope: Scope, depth: int = 1) -> Node:
    draft, rng = scope.draft, scope.draft.rng
    comparison = rng.choice(["<", "<", ">", ">", "<=", ">=", "!=", "=="])
    way = rng.randrange(10)
    if way == 0 and depth > 0:
        form, parts = f"($0 {rng.choice(['&&', '||', '&'])} $1)", [condition(scope, 0), condition(scope, 0)]
    elif way < 5:
        counters = usable(scope, scope.counters)
        node = draft.recent(counters) if counters and draft.chance(0.4) else id_pattern(scope)
        limit = known_or_not(draft, 0.5, node.type, rng.randint(node.low, node.high))
        form, parts = f"($0 {comparison} $1)", [node, limit]
    elif way < 8:
        form = f"(($0 & {rng.choice([1, 1, 2, 3, 7, 16])}) {rng.choice(['==', '!='])} 0)"
        parts = [expression(scope, integer_type(draft), depth)]
    else:
        type_ = plain_type(draft)
        parts = [expression(scope, type_, depth), expression(scope, type_, 0)]
        form = f"{'' if type_.is_scalar else rng.choice(['any', 'all'])}($0 {comparison} $1)"
    return value(INT, form, *parts, bounds=(0, 1))


def choice(scope: Scope, a: Node, b: Node) -> Node:
    bounds = min(a.low, b.low), max(a.high, b.high)
    if not a.type.is_scalar and scope.draft.chance(0.6):
        return value(a.type, "select($0, $1, $2 < $3)", a, b, leaf(scope, a.type, 0), leaf(scope, a.type, 0),
                     bounds=bounds)
    return integer_result(a.type, "($0 ? $1 : $2)", condition(scope, 0), a, b, bounds=bounds)


def float_function(scope: Scope, a: Node, b: Node) -> Node:
    """Only those that are correctly rounded, and that never choose between 0 and -0."""
    type_, a, b = a.type, storable(a), storable(b)
    one = literal_text(type_, 1)
    form = scope.draft.rng.choice([
        "fabs($0)", "floor($0)", "ceil($0)", "rint($0)", "trunc($0)", "(-$0)", "copysign($0, $1)",
        "sqrt(fabs($0))", f"($0 / (fabs($1) + {one}))", f"fmin($0, {one})", f"fmax($0, {one})",
        "fma($0, $1, $0)"])
    limit = max(magnitude(a), 1) * (magnitude(b) + 1 if "fma(" in form else 1)
    return value(type_, form, *((a, b) if "$1" in form else (a,)), bounds=float_bounds(limit))


def integer_function(scope: Scope, a: Node, b: Node) -> Node:
    type_ = a.type
    name = scope.draft.rng.choice(["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate",
                                   "abs_diff", "popcount", "clz", "~"])
    if name == "~":
        return integer_result(type_, "(~$0)", a)
    if name in ("popcount", "clz"):
        return value(type_, f"{name}($0)", a, bounds=(0, type_.bits))
    return cast(value(type_.unsigned if name == "abs_diff" else type_, f"{name}($0, $1)", a, b), type_)


def logic_of_three(scope: Scope, a: Node, b: Node) -> Node:
    """A formula that uses its inputs several times, as the rounds of a hash do."""
    rng = scope.draft.rng

    def term(inputs: list[int]) -> str:
        x, y = (f"{rng.choice(['', '', '~'])}${i}" for i in inputs)
        return f"({x} {rng.choice('&|^')} {y})"

    form = f"({term([0, 1])} {rng.choice('&|^')} ({term(rng.sample(range(3), 2))} {rng.choice('&|^')} $2))"
    return integer_result(a.type, form, a, b, leaf(scope, a.type, 0))


def regrouped(scope: Scope, type_: Type, depth: int) -> Node:
    """A vector from the components of others."""
    draft, rng = scope.draft, scope.draft.rng
    if draft.chance(0.4):
        return swizzle(rng, expression(scope, type_, depth), type_.lanes)
    if type_.lanes != 3 and draft.chance(0.25):
        source = expression(scope, type_, depth)
        return value(type_, "shuffle($0, $1)", source, leaf(scope, type_.unsigned, 0),
                     bounds=(source.low, source.high))
    piece = type_.vector(max(type_.lanes // rng.choice([2, 4]), 1))
    parts = [storable(leaf(scope, piece, 0)) for _ in range(type_.lanes // piece.lanes)]
    return value(type_, f"(({type_})({', '.join(f'${i}' for i in range(len(parts)))}))", *parts)


def whole_struct(scope: Scope, type_: Type) -> Node:
    draft = scope.draft
    regions = [region for region in readable(scope) if region.type == type_]
    variables = [variable for variable in usable(scope, scope.variables) if variable.type == type_]
    if regions and draft.chance(0.5):
        region = draft.recent(regions)
        return read(draft.element(region, slot(scope, region)))
    if variables and draft.chance(0.8):
        return read(draft.rng.choice(variables))
    # Fields that an initialiser leaves out are zero.
    fields = type_.fields[:3]
    form = ", ".join(f"{{ ${i} }}" if field.length else f"${i}" for i, field in enumerate(fields))
    return value(type_, f"(({type_}){{ {form} }})", *(leaf(scope, field.type, 0) for field in fields))


def expression(scope: Scope, type_: Type, depth: int) -> Node:
    draft, rng = scope.draft, scope.draft.rng
    if type_.fields:
        return whole_struct(scope, type_)
    if depth <= 0:
        return leaf(scope, type_, 0)
    if draft.chance(0.2):
        return leaf(scope, type_, 1)
    if type_.lanes > 1 and draft.has("components") and draft.chance(0.3):
        return regrouped(scope, type_, depth - 1)
    if draft.chance(0.08):
        return convert(rng, expression(scope, plain_type(draft), depth - 1), type_)
    if draft.chance(0.06) and not scope.only_uniform:
        return expression(replace(scope, only_uniform=True), type_, depth)
    a, b = expression(scope, type_, depth - 1), expression(scope, type_, rng.randrange(depth))
    if draft.has("selections") and draft.chance(0.25):
        return choice(scope, a, b)
    if draft.has("builtins") and draft.chance(0.35):
        return (float_function if type_.is_float else integer_function)(scope, a, b)
    if type_.is_float:
        return binary(rng.choice("++-*"), a, b)
    if draft.has("divisions") and draft.chance(0.45):
        if draft.chance(0.2):
            return with_number(rng.choice("/%"), a, rng.randint(1, min(type_.high, 1000)))
        return divide(rng, rng.choice("/%"), a, leaf(scope.uniform(), type_, 0) if draft.chance(0.3) else b)
    if draft.chance(0.15):
        return logic_of_three(scope, a, b)
    if draft.chance(0.12):
        count = b if draft.chance(0.4) else literal(type_, rng.randrange(type_.bits))
        return shift(draft.chance(0.5), a, count)
    return binary(rng.choice("+++--**^^&|"), a, b)


def some_value(scope: Scope, type_: Type) -> Node:
    """One that can be stored."""
    depth = scope.draft.rng.choice([1, 2, 2, 3] if scope.draft.has("long expressions") else [0, 0, 1, 1])
    return storable(expression(scope, type_, depth))


def mixed(draft: Draft, old: Node, new: Node) -> Node:
    """Combines two values so that neither is lost, and mostly so that their order shows."""
    if draft.chance(0.6):
        if old.type.is_float:
            half = value(old.type.scalar, "0.5f" if old.type.bits == 32 else "0.5", bounds=(0, 1))
            old = binary("*", old, convert(draft.rng, half, old.type))
        else:
            old = with_number("*", old, draft.rng.choice([3, 5, 33]))
    return storable(binary(draft.rng.choice("++-" if old.type.is_float else "++-^"), old, new))
