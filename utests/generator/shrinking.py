"""Makes a failing program smaller, by steps that each keep it valid (see tree.py)."""
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from arithmetic import exactly
from launches import KERNEL_NAME, Launch, Range
from printing import launch_of, text_of, used_by
from tree import Kind, Node, Program, block

Path = tuple[int, ...]


def simpler_values(node: Node) -> Iterator[Node]:
    numbers = [0] if node.type.fields else [0, 1, node.low]
    if node.form.isdigit():
        numbers += [int(node.form) // 2, int(node.form) * 7 // 8]
    candidates = [exactly(node.type, number) for number in numbers]
    candidates += [inner for inner in node.walk() if inner.kind is Kind.VALUE and inner.type == node.type]
    text = text_of(node)
    for other in candidates:
        other_text = text_of(other)
        if (node.low <= other.low and other.high <= node.high and other.uniform >= node.uniform
                and (len(other_text), other_text) < (len(text), text)):
            # It keeps the old promise, which leaves room to shrink it further.
            yield replace(other, low=node.low, high=node.high, uniform=node.uniform)


def simpler_statements(node: Node) -> Iterator[Node]:
    if node.kind is Kind.BLOCK and node.parts:
        yield block([])
    elif node.kind is Kind.STATEMENT:
        yield block([])
        for part in node.parts:
            if part.kind in (Kind.BLOCK, Kind.STATEMENT) and part.names().isdisjoint(node.binds):
                yield part


def smaller_ranges(range_: Range) -> Iterator[Range]:
    def changed(numbers: tuple[int, ...], d: int, number: int) -> tuple[int, ...]:
        return numbers[:d] + (number,) + numbers[d + 1:]

    if any(range_.offset):
        yield replace(range_, offset=(0,) * len(range_.size))
    for d, size in enumerate(range_.size):
        group = range_.group[d] if range_.group else 1
        for smaller in group, size // group // 2 * group, size // group * group:
            if 0 < smaller < size:
                yield replace(range_, size=changed(range_.size, d, smaller))
        if range_.group and size == group > 1:
            yield Range(changed(range_.size, d, size // 2), changed(range_.group, d, size // 2),
                        range_.offset)


def with_node(root: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    parts = list(root.parts)
    parts[path[0]] = with_node(parts[path[0]], path[1:], new)
    return replace(root, parts=tuple(parts))


class Shrinker:
    def __init__(self, program: Program, fails: Callable[[Launch], bool], seconds: float) -> None:
        self.program = program
        self.fails = fails
        self.deadline = time.monotonic() + seconds
        self.tried = {launch_of(program)}

    def accepts(self, candidate: Program) -> bool:
        if time.monotonic() > self.deadline:
            return False
        launch = launch_of(candidate)
        if launch in self.tried:
            return False
        self.tried.add(launch)
        if not self.fails(launch):
            return False
        self.program = candidate
        return True

    def node_at(self, name: str, path: Path) -> Node:
        node = self.program.declarations[name].node
        for index in path:
            node = node.parts[index]
        return node

    def replaced(self, name: str, path: Path, new: Node) -> Program:
        old = self.program.declarations[name]
        declaration = replace(old, node=with_node(old.node, path, new))
        return replace(self.program, declarations=self.program.declarations | {name: declaration})

    def visit(self, name: str, path: Path, simpler: Callable[[Node], Iterator[Node]]) -> None:
        # A declaration itself stays for as long as it is used.
        while path and any(self.accepts(self.replaced(name, path, new))
                           for new in simpler(self.node_at(name, path))):
            pass
        for index in reversed(range(len(self.node_at(name, path).parts))):
            self.visit(name, path + (index,), simpler)

    def shrink(self) -> Program:
        def values(node: Node) -> Iterator[Node]:
            return simpler_values(node) if node.kind is Kind.VALUE else iter(())

        before = None
        while before is not self.program:
            before = self.program
            for simpler in simpler_statements, values:
                for name in KERNEL_NAME, *reversed(used_by(self.program, KERNEL_NAME)):
                    self.visit(name, (), simpler)
                while any(self.accepts(replace(self.program, range=smaller))
                          for smaller in smaller_ranges(self.program.range)):
                    pass
        return self.program
