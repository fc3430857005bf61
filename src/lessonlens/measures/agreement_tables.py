"""Percent agreement, Cohen's kappa and Gwet's AC1 from a table of two coders' answers, and the pairing of events."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lessonlens.measures.spans import ratio


@dataclass(frozen=True)
class Coefficients:
    percent: float  # from 0 to 1
    kappa: float | None  # undefined when both coders always give one and the same answer
    ac1: float


@dataclass(frozen=True)
class EventMatch:
    in_a: int
    in_b: int
    paired: int

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.paired, self.in_a + self.in_b)

    def __add__(self, other: EventMatch) -> EventMatch:
        return EventMatch(self.in_a + other.in_a, self.in_b + other.in_b, self.paired + other.paired)


def coefficients(table: ArrayLike) -> Coefficients:
    """`table[i][j]` counts the units that A gave answer i and B answer j."""
    counts = np.asarray(table, dtype=float)
    n = counts.sum()
    by_a, by_b, observed = counts.sum(axis=1) / n, counts.sum(axis=0) / n, float(np.trace(counts) / n)
    mean = (by_a + by_b) / 2
    cohen = float(by_a @ by_b)
    gwet = float(mean @ (1 - mean)) / max(len(counts) - 1, 1)
    return Coefficients(observed, ratio(observed - cohen, 1 - cohen), (observed - gwet) / (1 - gwet))


def yes_no_table(a: NDArray[np.bool_], b: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.array([[np.count_nonzero(x & y) for y in (b, ~b)] for x in (a, ~a)])


def match_events(starts_a: list[float], starts_b: list[float], tolerance_s: float) -> EventMatch:
    """Pair events one to one by their starts, which are in order. Taking the earliest first pairs the most."""
    paired = i = j = 0
    while i < len(starts_a) and j < len(starts_b):
        apart = round(starts_a[i] - starts_b[j], 6)
        paired += abs(apart) <= tolerance_s
        i, j = i + (apart <= tolerance_s), j + (-apart <= tolerance_s)
    return EventMatch(len(starts_a), len(starts_b), paired)
