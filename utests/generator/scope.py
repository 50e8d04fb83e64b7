"""What the rules of the grammar share: the kernel so far, and what is allowed at a point in it."""
from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import TypeVar

from datatypes import Type
from launches import Number, Range
from tree import Declaration, Home, Node, block, place, statement, value

T = TypeVar("T")


@dataclass(frozen=True)
class Region:
    """Elements that an item may use without a race: its own, or ones that nobody writes."""
    space: str
    type: Type
    size: int
    form: str  # the element in slot $0
    writable: bool
    stride: int = 1  # in elements, from slot to slot
    volatile: bool = False
    uniform: bool = False  # read-only, and the same for the whole work-group
    of_peer: str = ""  # the form for the slots of the item whose number is PEER
    grows: str = ""  # the buffer, if that is to end where the accesses do


@dataclass(frozen=True)
class Accumulator:
    """Memory that all items change with atomics, by one operation whose order does not matter."""
    region: Region
    operation: str


@dataclass(frozen=True)
class Exit:
    form: str
    target: str
    together: bool  # it may skip a barrier, so the whole work-group must take it or none


@dataclass(frozen=True)
class Function:
    name: str
    result: Type
    parameters: tuple[Node | Region, ...]
    made_in: Scope  # it may be called wherever as much is allowed


@dataclass
class Draft:
    rng: Random
    features: frozenset[str]
    range: Range
    rules: list[tuple[Rule, float]]
    statements_left: int
    types: list[Type] = field(default_factory=list)
    declarations: dict[str, Declaration] = field(default_factory=dict)
    extents: dict[str, int] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    ids: list[Node] = field(default_factory=list)  # values that every function can work out
    memories: list[Region] = field(default_factory=list)  # those that every function can be handed
    accumulators: list[Accumulator] = field(default_factory=list)
    tickets: list[str] = field(default_factory=list)  # statements that take a ticket and use it
    sparse_tables: list[tuple[str, str, Region]] = field(default_factory=list)  # name, test, element
    has_long_chain: bool = False
    names_made: int = 0
    bug: str = ""  # the kind that is yet to be planted

    def has(self, feature: str) -> bool:
        return feature in self.features

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def recent(self, choices: Sequence[T]) -> T:
        """Favours the last, which is the innermost."""
        return choices[-1] if self.chance(0.55) else self.rng.choice(choices)

    def name(self, prefix: str) -> str:
        self.names_made += 1
        return f"{prefix}{self.names_made}"

    def declare(self, name: str, home: Home, form: str, *parts: Node) -> None:
        self.declarations[name] = Declaration(home, statement(form, *parts))

    def argument(self, type_: Type, number: int) -> Node:
        """A number that the compiler cannot know."""
        name = self.name("n")
        self.declarations[name] = Declaration(Home.KERNEL, block([]), f"{type_} {name}",
                                              Number(name, type_, number))
        return value(type_, name, bounds=(min(number, 0), max(number, 0)))

    def element(self, region: Region, slot: Node, span: int = 1) -> Node:
        """The place in a slot, from which `span` slots may be reached."""
        assert 0 <= slot.low and slot.high + span <= region.size
        if region.grows:
            self.extents[region.grows] = max(self.extents.get(region.grows, 1), slot.high + span)
        return place(region.type, region.form, slot, uniform=region.uniform)


@dataclass(frozen=True)
class Scope:
    draft: Draft
    variables: tuple[Node, ...] = ()
    constants: tuple[Node, ...] = ()
    counters: tuple[Node, ...] = ()
    regions: tuple[Region, ...] = ()
    swappable: tuple[str, ...] = ()  # statements that exchange two pointers
    exits: tuple[Exit, ...] = ()
    together: bool = False  # every item of the work-group gets here, equally often
    frozen: frozenset[str] = frozenset()  # address spaces in which items are reading each other's slots
    trips_left: int = 1  # how often an inner loop may run
    depth: int = 0
    only_uniform: bool = False

    def apart(self) -> Scope:
        """For code that only some items run."""
        return replace(self, together=False, exits=tuple(way for way in self.exits if not way.together))

    def uniform(self) -> Scope:
        return replace(self, only_uniform=True)

    def plus(self, *regions: Region) -> Scope:
        return replace(self, regions=self.regions + regions)

    def can_write(self, region: Region) -> bool:
        return region.writable and region.space not in self.frozen

    def statement(self) -> Node:
        draft = self.draft
        draft.statements_left -= 1
        rules, weights = zip(*draft.rules)
        while True:
            made: Node | None = draft.rng.choices(rules, weights)[0](self)
            if made:
                return made

    def block(self, most: int = 4) -> Node:
        inner = replace(self, depth=self.depth + 1)
        count = self.draft.rng.randint(1, most)
        return block(inner.statement() for i in range(count) if i < 2 or self.draft.statements_left > 0)

    @property
    def may_nest(self) -> bool:
        return self.depth < 4 and self.draft.statements_left >= 0


# Makes a statement, or None if the scope does not allow its kind.
Rule = Callable[[Scope], Node | None]
