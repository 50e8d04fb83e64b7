"""The syntax tree.

A node's form holds whatever makes it valid, such as a guard or a pair of barriers. Of a value among its
parts it assumes only the type, the bounds and the uniformity. So any statement can be removed, and any value
replaced by one that promises as much, which is all that shrinking does.
"""
from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from datatypes import INT, Type
from launches import Argument, Range

IDENTIFIER = re.compile(r"(?<![.\w])[A-Za-z_]\w*")


class Kind(Enum):
    VALUE = auto()  # an expression with no side effect
    PLACE = auto()  # something to assign to, or to point at
    STATEMENT = auto()
    BLOCK = auto()


@dataclass(frozen=True)
class Node:
    kind: Kind
    form: str  # OpenCL C, with $0, $1 and so on for the parts
    parts: tuple[Node, ...] = ()
    type: Type = INT
    low: int = 0  # bounds of the value, or of each of its components
    high: int = 0
    uniform: bool = False  # the same in all items of a work-group
    binds: tuple[str, ...] = ()  # names that mean something only inside this statement
    leaves: str = ""  # the name bound by the statement that this one jumps out of

    def walk(self) -> Iterator[Node]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def names(self) -> set[str]:
        return {name for node in self.walk() for name in (*IDENTIFIER.findall(node.form), node.leaves)}


def value(type_: Type, form: str, *parts: Node, bounds: tuple[int, int] | None = None,
          uniform: bool = True) -> Node:
    """Integer bounds that the type cannot hold mean that the value wraps."""
    if bounds is None or not (type_.is_float or type_.holds(*bounds)):
        bounds = type_.low, type_.high
    return Node(Kind.VALUE, form, parts, type_, *bounds, uniform and all(part.uniform for part in parts))


def place(type_: Type, form: str, *parts: Node, uniform: bool = False) -> Node:
    return replace(value(type_, form, *parts, uniform=uniform), kind=Kind.PLACE)


def read(source: Node) -> Node:
    return replace(source, kind=Kind.VALUE)


def statement(form: str, *parts: Node, binds: Iterable[str] = (), leaves: str = "") -> Node:
    return Node(Kind.STATEMENT, form, parts, binds=tuple(binds), leaves=leaves)


def block(statements: Iterable[Node]) -> Node:
    return Node(Kind.BLOCK, "", tuple(statements))


class Home(Enum):
    """Where a declaration is printed, if anything uses it."""
    PROGRAM = auto()
    FUNCTION = auto()  # likewise, with its node as the body
    BODY = auto()  # at the top of each function that uses it
    KERNEL = auto()  # at the top of the kernel, which hands it to the functions that use it


@dataclass(frozen=True)
class Declaration:
    home: Home
    node: Node
    header: str = ""  # a function's, up to its last own parameter; or the parameter that hands the name on
    argument: Argument | None = None


@dataclass(frozen=True)
class Program:
    declarations: dict[str, Declaration]  # each uses only earlier ones, and the last is the kernel
    range: Range
    options: str
