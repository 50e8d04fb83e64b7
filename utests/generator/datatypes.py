"""The types of OpenCL C that kernels are made of."""
from __future__ import annotations

from dataclasses import dataclass, replace

INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}

# No stored float is larger, so none is ever infinite or a NaN, whose bits differ between targets.
FLOAT_LIMIT = 1 << 20


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    length: int = 0  # of an array, or 0


@dataclass(frozen=True)
class Type:
    base: str
    bits: int = 0
    signed: bool = False
    lanes: int = 1
    fields: tuple[Field, ...] = ()

    def __str__(self) -> str:
        return self.base + (str(self.lanes) if self.lanes > 1 else "")

    @property
    def is_float(self) -> bool:
        return self.base in ("float", "double")

    @property
    def is_integer(self) -> bool:
        return not self.is_float and not self.fields

    @property
    def is_scalar(self) -> bool:
        return self.lanes == 1 and not self.fields

    @property
    def low(self) -> int:
        if self.is_float:
            return -FLOAT_LIMIT
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self) -> int:
        return FLOAT_LIMIT if self.is_float else (1 << self.bits - self.signed) - 1

    @property
    def size(self) -> int:
        if self.fields:
            return sum(field.type.size * max(field.length, 1) for field in self.fields)
        return self.bits // 8 * (4 if self.lanes == 3 else self.lanes)

    @property
    def scalar(self) -> Type:
        return self.vector(1)

    @property
    def unsigned(self) -> Type:
        return integer(self.bits, False).vector(self.lanes)

    def vector(self, lanes: int) -> Type:
        return replace(self, lanes=lanes)

    def holds(self, low: int, high: int) -> bool:
        return self.low <= low and high <= self.high


def integer(bits: int, signed: bool) -> Type:
    return Type(("" if signed else "u") + INTEGER_NAMES[bits], bits, signed)


def structure(name: str, members: list[tuple[Type, int]]) -> Type:
    """A struct with no padding, since a copy may or may not carry that along."""
    members = sorted(members, key=lambda member: -member[0].size)
    gap = -sum(type_.size * max(length, 1) for type_, length in members) % members[0][0].size
    if gap:
        members.append((UCHAR, gap))
    return Type(name, fields=tuple(Field(f"m{i}", *member) for i, member in enumerate(members)))


INTEGERS = tuple(integer(bits, signed) for bits in INTEGER_NAMES for signed in (True, False))
CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG = INTEGERS
FLOAT = Type("float", 32, True)
DOUBLE = Type("double", 64, True)
