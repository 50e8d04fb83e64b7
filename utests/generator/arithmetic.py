"""Operators that are defined for all operands within their bounds, and that work out the result's bounds."""
from random import Random

from datatypes import INT, UINT, Type
from tree import Node, value

COMPONENTS = "0123456789abcdef"
SUFFIXES = {"int": "", "uint": "u", "long": "L", "ulong": "UL", "float": ".0f", "double": ".0"}


def literal_text(type_: Type, number: int) -> str:
    if type_.fields:
        return f"(({type_}){{ 0 }})"
    if type_.lanes > 1:
        return f"(({type_})({literal_text(type_.scalar, number)}))"
    if type_.base not in SUFFIXES:
        return f"(({type_}){number})"
    if type_.is_integer and number == type_.low < 0:
        return f"({number + 1}{SUFFIXES[type_.base]} - 1)"
    text = f"{number}{SUFFIXES[type_.base]}"
    return f"({text})" if number < 0 else text


def exactly(type_: Type, number: int) -> Node:
    return value(type_, literal_text(type_, number), bounds=(number, number))


def literal(type_: Type, number: int) -> Node:
    """A number that shrinking may move towards 0."""
    return value(type_, literal_text(type_, number), bounds=(min(number, 0), max(number, 0)))


def magnitude(node: Node) -> int:
    return max(-node.low, node.high)


def float_bounds(limit: int) -> tuple[int, int]:
    """Rounding cannot pass a power of two."""
    power = 1 << max(limit - 1, 0).bit_length()
    return -power, power


def storable(node: Node) -> Node:
    type_ = node.type
    if type_.holds(node.low, node.high):
        return node
    low, high = literal_text(type_, type_.low), literal_text(type_, type_.high)
    return value(type_, f"clamp($0, {low}, {high})", node)


def cast(node: Node, type_: Type) -> Node:
    """Converts between types with as many components."""
    if node.type == type_:
        return node
    if node.type.is_float and type_.is_integer and not type_.holds(node.low, node.high):
        return value(type_, f"convert_{type_}_sat($0)", node)
    form = f"(({type_})$0)" if type_.is_scalar else f"convert_{type_}($0)"
    if type_.is_float:
        return storable(value(type_, form, node, bounds=float_bounds(magnitude(node))))
    return value(type_, form, node, bounds=(node.low, node.high))


def swizzle(rng: Random, node: Node, lanes: int) -> Node:
    picked = "".join(rng.choices(COMPONENTS[:node.type.lanes], k=lanes))
    return value(node.type.vector(lanes), f"$0.s{picked}", node, bounds=(node.low, node.high))


def convert(rng: Random, node: Node, type_: Type) -> Node:
    """Makes a value of any scalar or vector type out of any other."""
    if node.type.lanes == type_.lanes:
        return cast(node, type_)
    if node.type.lanes > 1:
        return cast(swizzle(rng, node, type_.lanes), type_)
    node = cast(node, type_.scalar)
    return value(type_, f"(({type_})($0))", node, bounds=(node.low, node.high))


def integer_result(type_: Type, form: str, *parts: Node, bounds: tuple[int, int] | None = None) -> Node:
    """Undoes the promotion of a narrow scalar to int."""
    narrow = type_.is_scalar and type_.bits < 32
    return value(type_, f"(({type_}){form})" if narrow else form, *parts, bounds=bounds)


def exact_bounds(operator: str, a: Node, b: Node) -> tuple[int, int]:
    if operator == "+":
        return a.low + b.low, a.high + b.high
    if operator == "-":
        return a.low - b.high, a.high - b.low
    products = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    return min(products), max(products)


def arithmetic(operator: str, a: Node, b: Node) -> Node:
    """+, - or *. What might overflow is done without a sign."""
    type_, form = a.type, f"($0 {operator} $1)"
    low, high = exact_bounds(operator, a, b)
    if type_.is_float:
        result = value(type_, form, a, b, bounds=float_bounds(max(-low, high)))
        return storable(result) if result.high > 1 << 44 else result
    computed_in = INT if type_.is_scalar and type_.bits < 32 else type_
    if computed_in.signed and not computed_in.holds(low, high):
        if type_.is_scalar:
            wide = computed_in.unsigned
            return value(type_, f"(({type_})(({wide})$0 {operator} ({wide})$1))", a, b)
        return value(type_, f"as_{type_}(as_{type_.unsigned}($0) {operator} as_{type_.unsigned}($1))", a, b)
    return integer_result(type_, form, a, b, bounds=(low, high))


def bitwise(operator: str, a: Node, b: Node) -> Node:
    bounds = None
    if operator == "&" and (a.low >= 0 or b.low >= 0):
        bounds = 0, min(node.high for node in (a, b) if node.low >= 0)
    elif a.low >= 0 and b.low >= 0:
        bounds = 0, (1 << max(a.high, b.high).bit_length()) - 1
    return integer_result(a.type, f"($0 {operator} $1)", a, b, bounds=bounds)


def binary(operator: str, a: Node, b: Node) -> Node:
    return arithmetic(operator, a, b) if operator in "+-*" else bitwise(operator, a, b)


def with_number(operator: str, a: Node, number: int) -> Node:
    """The operators that need no guard if the right side is a positive constant that the type holds."""
    if operator not in ("/", "%", ">>"):
        return binary(operator, a, exactly(a.type, number))
    high = {"/": a.high // number, "%": min(a.high, number - 1), ">>": a.high >> min(number, 64)}[operator]
    if operator == ">>" and number >= a.type.bits:
        high = a.high
    bounds = (0, high) if a.low >= 0 else None
    return integer_result(a.type, f"($0 {operator} {literal_text(a.type, number)})", a, bounds=bounds)


def shift(left: bool, a: Node, count: Node) -> Node:
    """OpenCL C takes the count modulo the width."""
    if not left:
        return integer_result(a.type, "($0 >> $1)", a, count, bounds=(min(a.low, 0), max(a.high, 0)))
    wide = UINT if a.type.is_scalar and a.type.bits < 32 else a.type.unsigned
    return cast(value(wide, "($0 << $1)", cast(a, wide), cast(count, wide)), a.type)


def divide(rng: Random, operator: str, a: Node, b: Node) -> Node:
    type_ = a.type
    one, even = literal_text(type_, 1), literal_text(type_, -2)
    if type_.signed:
        top = literal_text(type_, type_.high)
        divisors = [f"(($1 & {top}) | {one})", f"max($1, {one})", f"min($1, {even})"]
    else:
        divisors = [f"($1 | {one})", f"max($1, {one})"]
    forms = [f"($0 {operator} {divisor})" for divisor in divisors]
    if type_.is_scalar:
        # The items that skip these would trap.
        safe = "$1 > 0 || $1 < -1" if type_.signed else "$1 != 0"
        forms += [f"({safe} ? $0 {operator} $1 : 7)"] * 2
    return integer_result(type_, rng.choice(forms), a, b)


def confine(rng: Random, node: Node, size: int) -> Node:
    """Brings a scalar integer into [0, size)."""
    type_ = node.type
    if 0 <= node.low and node.high < size:
        return node
    last = min(size - 1, type_.high)
    way = rng.randrange(3)
    if way == 0:
        return with_number("&", node, (1 << (last + 1).bit_length() - 1) - 1)
    if way == 1 and size <= type_.high:
        return with_number("%", cast(node, type_.unsigned) if node.low < 0 else node, size)
    if node.low >= 0:
        return value(type_, f"min($0, {literal_text(type_, last)})", node, bounds=(0, last))
    return value(type_, f"clamp($0, {literal_text(type_, 0)}, {literal_text(type_, last)})", node,
                 bounds=(0, last))
