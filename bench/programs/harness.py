"""What the programs' workloads share."""
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy

Times = Iterator[tuple[str, float]]  # Seconds, by workload.
Array = Any
RANDOM = numpy.random.default_rng(7)


def shortest(work: Callable[[], object], budget: float = 0.3) -> float:
    """The first call, which compiles, does not count."""
    work()
    spans: list[float] = []
    while len(spans) < 3 or sum(spans) < budget:
        before = time.perf_counter()
        work()
        spans.append(time.perf_counter() - before)
    return min(spans)


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(complaint)


def require_close(workload: str, found: Array, expected: Array, tolerance: float) -> None:
    """The tolerance is for the size of the error over that of the result."""
    error = numpy.linalg.norm(numpy.ravel(found * 1.0 - expected)) / numpy.linalg.norm(numpy.ravel(expected))
    require(error <= tolerance, f"{workload} is wrong by {error:.2g}")


def draw_card(width: int, height: int) -> Array:
    """Rings, ramps and grain, as RGB from 0 to 1."""
    across, down = numpy.meshgrid(numpy.linspace(0, 1, width), numpy.linspace(0, 1, height))
    rings = 0.5 + 0.4 * numpy.sin(90 * numpy.hypot(across - 0.4, down - 0.6))
    card = numpy.dstack([rings, 0.1 + 0.8 * across, 0.1 + 0.8 * rings * down])
    return (card + RANDOM.uniform(-0.04, 0.04, card.shape)).astype(numpy.float32)
