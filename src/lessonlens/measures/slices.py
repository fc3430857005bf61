"""Lay two coders' events on the same slices of time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lessonlens.lesson.vocabulary import FACETS, NO, YES
from lessonlens.measures.agreement import Answers, Flags
from lessonlens.measures.coding import VOCABULARIES, Coding, Event

Gaps = Literal["auto", "skip", "count"]


@dataclass(frozen=True)
class Slicing:
    slice_s: float = 1.0
    gaps: Gaps = "auto"  # whether time between a coder's events was not coded, or is the answer "no code"
    start_s: float | None = None  # the period that was observed, if the user says
    end_s: float | None = None

    def period(self, start_s: float, end_s: float) -> tuple[float, float]:
        return start_s if self.start_s is None else self.start_s, end_s if self.end_s is None else self.end_s

    def numbers(self, a: Coding, b: Coding) -> range:
        """Slice n starts at n * slice_s."""
        extents = [*a.extent(), *b.extent()]
        start_s, end_s = self.period(min(extents), max(extents))
        return range(math.floor(start_s / self.slice_s), math.floor(end_s / self.slice_s) + 1)


def sliced_answers(
    name: str, sides: Sequence[tuple[Coding, list[Event]]], slicing: Slicing
) -> tuple[Answers, set[Gaps]]:
    """Each side is a coding and its events of one facet. Also tells what became of the gaps between them."""
    numbers = slicing.numbers(sides[0][0], sides[1][0])
    edges = np.round(np.arange(numbers.start, numbers.stop + 1) * slicing.slice_s, 6)
    middles = np.round(edges[:-1] + slicing.slice_s / 2, 6)
    used = {event.label for _, events in sides for event in events}
    ours = VOCABULARIES.get(name, ())
    codes = [*(code for code in ours if code in used or code == NO), *sorted(used.difference(ours))]
    marked = [_marked(events, codes, edges, middles) for _, events in sides]
    sparse = name not in FACETS and (
        len(used) == 1
        or any(flags.sum(axis=0).max(initial=0) > 1 for flags in marked)
        or any(event.start_s == event.end_s for _, events in sides for event in events)
    )
    covered, skipped, treated = [], [], set[Gaps]()
    for (coding, events), flags in zip(sides, marked, strict=True):
        coded = flags.any(axis=0)
        only_yes = NO in ours and all(event.label == YES for event in events)
        by_default = (sparse or only_yes) and not coding.exhaustive
        gaps = _between(middles, *slicing.period(*coding.extent())) & ~coded & (coding.lesson is None)
        counts = by_default if slicing.gaps == "auto" else slicing.gaps == "count"
        skipped.append(gaps & (not counts and not coding.exhaustive))
        if counts and gaps.any():
            coded = coded | gaps
            treated.add("count")
            if only_yes:
                flags[codes.index(NO)] = gaps
        covered.append(coded & _between(middles, *slicing.period(-math.inf, math.inf)))
    if (skipped[0] & covered[1] | skipped[1] & covered[0]).any():
        treated.add("skip")
    shared = np.broadcast_to(covered[0] & covered[1], marked[0].shape)
    one_coder_s = float((covered[0] ^ covered[1]).sum() * slicing.slice_s)
    return Answers(name, codes, edges[:-1], edges[1:], marked[0], marked[1], shared, one_coder_s), treated


def _between(times: NDArray[np.float64], start_s: float, end_s: float) -> Flags:
    return (start_s <= times) & (times < end_s)


def _marked(
    events: Sequence[Event], codes: Sequence[str], edges: NDArray[np.float64], middles: NDArray[np.float64]
) -> Flags:
    """(codes, slices). A state marks the slices whose middle it holds, and a point the slice that holds it."""
    flags, rows = np.zeros((len(codes), len(middles)), bool), {code: row for row, code in enumerate(codes)}
    times = np.round([event[:2] for event in events], 3)  # most formats keep no more
    spans = np.searchsorted(middles, times)
    points = times[:, 0] == times[:, 1]
    spans[points] = (np.searchsorted(edges, times[points], side="right") - [1, 0]).clip(0)
    for event, (first, stop) in zip(events, spans.tolist(), strict=True):
        flags[rows[event.label], first:stop] = True
    return flags
