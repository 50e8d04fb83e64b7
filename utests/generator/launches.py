"""Ranges, arguments and the contents of buffers."""
import math
import struct
from dataclasses import dataclass
from random import Random

from datatypes import UINT, Type

KERNEL_NAME = "generated"
BUFFER_ALIGNMENT = 128
SUB_GROUP_ITEMS = 32


@dataclass(frozen=True)
class Range:
    size: tuple[int, ...]
    group: tuple[int, ...] | None
    offset: tuple[int, ...]

    @property
    def items(self) -> int:
        return math.prod(self.size)

    @property
    def group_items(self) -> int:
        return math.prod(self.group or ())

    def __str__(self) -> str:
        return f"global size {list(self.size)}, local size {list(self.group) if self.group else 'NULL'}, " \
               f"offset {list(self.offset)}"


def pack(type_: Type, numbers: list[int]) -> bytes:
    return b"".join((number % (1 << type_.bits)).to_bytes(type_.bits // 8, "little") for number in numbers)


@dataclass(frozen=True)
class Number:
    name: str
    type: Type
    value: int

    def __str__(self) -> str:
        return f"{self.name} = {self.value}"


@dataclass(frozen=True)
class LocalSpace:
    name: str
    size: int

    def __str__(self) -> str:
        return f"{self.name}: {self.size} bytes of local memory"


@dataclass(frozen=True)
class Buffer:
    name: str
    memory: str  # arguments with the same memory are one buffer
    type: Type
    length: int
    filling: str  # random, small, extreme, zero, or none if nothing is to write it
    seed: int
    flags: int = 0  # of the memory object

    @property
    def size(self) -> int:
        return -(-self.length * self.type.size // BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT

    def contents(self) -> bytes:
        rng = Random(self.seed)
        word = UINT if self.type.fields else self.type.scalar
        count = min(self.size // word.size, 1021)  # a prime, so that the repeats match no stride
        if self.filling in ("zero", "none"):
            pattern = bytes(word.size)
        elif word.is_float:
            numbers = [(rng.random() - 0.5) * 200 for _ in range(count)]
            if self.filling != "random":
                numbers = [round(number / 8) / 2 for number in numbers]
            pattern = struct.pack(f"<{count}{word.base[0]}", *numbers)
        elif self.filling == "random":
            pattern = rng.randbytes(count * word.size)
        else:
            extremes = [0, 1, -1, word.low, word.high, word.high // 2, word.high >> 14, 1 << word.bits // 2]
            pattern = pack(word, rng.choices(extremes if self.filling == "extreme" else range(20), k=count))
        return (pattern * (self.size // len(pattern) + 1))[:self.size]

    def __str__(self) -> str:
        shared = f", the buffer of {self.memory}" if self.memory != self.name else ""
        return f"{self.name}: {self.length} of {self.type}, {self.filling}{shared}"


Argument = Number | LocalSpace | Buffer


@dataclass(frozen=True)
class Launch:
    source: str
    options: str
    range: Range
    arguments: tuple[Argument, ...]

    def __str__(self) -> str:
        facts = [self.range, *([f"options {self.options}"] if self.options else []), *self.arguments]
        return "".join(f"// {fact}\n" for fact in facts) + self.source


def draw_offset(rng: Random, size: tuple[int, ...]) -> tuple[int, ...]:
    if rng.random() < 0.75:
        return (0,) * len(size)
    return tuple(rng.choice([0, rng.randint(1, 70), rng.randint(1, 70), (1 << 31) - rng.randint(0, n + 2),
                             (1 << 32) - rng.randint(0, n + 2)]) for n in size)


def draw_range(rng: Random, needs_groups: bool, may_be_uneven: bool, row_multiple: int) -> Range:
    dimensions = rng.choices([1, 2, 3], [6, 3, 1])[0]
    while True:
        power = rng.choice([8, 16, 32, 64, 64, 128, 256])
        width = rng.choices([power, rng.randint(4, 70), rng.randint(1, 3)], [60, 38, 2])[0]
        group = (width, *(rng.choice([1, 2, 2, 3, 4, 4, 8, 16]) for _ in range(dimensions - 1)))
        size = tuple(n * rng.choice([1, 1, 2, 2, 3, 5]) for n in group)
        if may_be_uneven and rng.random() < 0.5:
            size = tuple(n + rng.randrange(step) for n, step in zip(size, group))
        fits = math.prod(group) <= 256 and math.prod(size) <= 1536
        if fits and width % row_multiple == size[0] % row_multiple == 0:
            return Range(size, group if needs_groups or rng.random() < 0.7 else None, draw_offset(rng, size))


def draw_many_groups(rng: Random) -> Range:
    """A row of small groups, which is long enough for lanes on every thread."""
    dimensions = rng.choices([1, 2, 3], [5, 4, 1])[0]
    while True:
        group = (rng.choice([1, 1, 1, 2, 3, 4, 8, 16, 32, rng.randint(5, 40)]),
                 *(rng.choice([1, 1, 2, 3, 4, 8, 16]) for _ in range(dimensions - 1)))
        counts = (rng.choice([16, 64, rng.randint(12, 40), rng.randint(64, 150)]),
                  *(rng.choice([1, 1, 2, 3]) for _ in range(dimensions - 1)))
        size = tuple(n * count for n, count in zip(group, counts))
        if math.prod(size) <= 1536:
            return Range(size, group, draw_offset(rng, size))


def draw_tall_groups(rng: Random) -> Range:
    """Groups with more rows than any chunk has."""
    group = (rng.choice([8, 16, 16, 32, rng.randint(4, 30)]), rng.choice([8, 8, 6, 5]))
    size = tuple(n * rng.choice([1, 2]) for n in group)
    return Range(size, group, draw_offset(rng, size))


def draw_vast_range(rng: Random, cache_bytes: int) -> Range:
    """So many items that a word read and a word written by each exceed the cache."""
    width = rng.choice([0, 0, 1024, 1000, 2048 + 64])
    items = cache_bytes // 8 + rng.choice([256, 4096, rng.randint(1, 999)])
    size = (width, items // width + 1) if width else (items,)
    group = (64, 1)[:len(size)] if size[0] % 64 == 0 and rng.random() < 0.5 else None
    return Range(size, group, draw_offset(rng, size))
