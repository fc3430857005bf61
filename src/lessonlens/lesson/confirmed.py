"""Where a person's corrections fall in one analysis: which spans of time, and which rows of `students`."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from lessonlens.lesson.boxes import overlap
from lessonlens.lesson.corrections import Box, Corrections, SeatLabel, SeatRemoval, SpanLabel, Split
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import BOX, TOLERANCE
from lessonlens.lesson.vocabulary import FACETS

SAME_PERSON = 0.4  # overlap of two boxes, as intersection over union


class Span(NamedTuple):
    start_s: float
    end_s: float
    label: str


@dataclass
class Confirmed:
    spans: dict[str, list[Span]] = field(default_factory=lambda: {facet: [] for facet in FACETS})  # in order, apart
    splits: dict[str, list[float]] = field(default_factory=lambda: {facet: [] for facet in FACETS})
    behaviours: dict[int, str] = field(default_factory=dict)  # by row of `students`
    removed_seats: set[int] = field(default_factory=set)
    unplaced: int = 0  # corrections of seats at which this analysis found nobody

    def labels_at(self, facet: str, times: np.ndarray) -> np.ndarray:
        """The confirmed label at each time, or None."""
        spans = self.spans[facet]
        index = np.searchsorted([span.start_s for span in spans], times, side="right") - 1
        inside = times < np.array([*(span.end_s for span in spans), -np.inf])[index]
        return np.array([*(span.label for span in spans), None], object)[np.where(inside, index, -1)]


class Anchors:
    """Places corrections in one analysis, and remembers what it has looked up."""

    def __init__(self, lesson: Lesson) -> None:
        students = lesson.students
        columns = np.zeros((0, 6)) if students is None else students[["time_s", "seat", *BOX]].to_numpy("float64")
        self.times, self.seats, self.boxes = columns[:, 0], columns[:, 1].astype(int), columns[:, 2:]
        self.every_s = lesson.info.settings.student_every_s
        self.row_of = cache(self._row_of)

    def _row_of(self, time_s: float, box: Box, within_s: float) -> int | None:
        """The row of the student who has about this box, in the nearest look that shows them."""
        first, stop = np.searchsorted(self.times, [time_s - within_s - TOLERANCE, time_s + within_s + TOLERANCE])
        shared = overlap(self.boxes[first:stop], np.array(box))
        order = np.lexsort([-shared, np.abs(self.times[first:stop] - time_s)])
        return next((int(first + row) for row in order[shared[order] >= SAME_PERSON]), None)

    def confirmed(self, corrections: Corrections) -> Confirmed:
        found = Confirmed()
        for edit in corrections.edits(SpanLabel):
            _paint(found.spans[edit.facet], edit)
        found.splits = _splits(corrections)
        for label in corrections.edits(SeatLabel):
            # A look stands for the time around it, so a label goes to the nearest look of another analysis.
            row = self.row_of(label.time_s, label.box, self.every_s / 2)
            if row is None:
                found.unplaced += 1
            elif label.label is None:
                found.behaviours.pop(row, None)
            else:
                found.behaviours[row] = label.label
        for removal in corrections.edits(SeatRemoval):
            # A false seat comes and goes, so it is also sought in the looks beside this one.
            row = self.row_of(removal.time_s, removal.box, 2.5 * self.every_s)
            if row is None:
                found.unplaced += 1
            elif removal.removed:
                found.removed_seats.add(int(self.seats[row]))
            else:
                found.removed_seats.discard(int(self.seats[row]))
        return found


def _paint(spans: list[Span], edit: SpanLabel) -> None:
    start_s, end_s = round(edit.start_s, 3), round(edit.end_s, 3)
    first = bisect_right(spans, start_s, key=lambda span: span.end_s)
    stop = bisect_left(spans, end_s, key=lambda span: span.start_s)
    covered: Sequence[Span] = spans[first:stop]
    pieces = [
        *(Span(span.start_s, start_s, span.label) for span in covered[:1]),
        *([] if edit.label is None else [Span(start_s, end_s, edit.label)]),
        *(Span(end_s, span.end_s, span.label) for span in covered[-1:]),
    ]
    spans[first:stop] = [piece for piece in pieces if piece.end_s > piece.start_s]


def _splits(corrections: Corrections) -> dict[str, list[float]]:
    """A label over both sides of a split joins them again."""
    splits: dict[str, list[float]] = {facet: [] for facet in FACETS}
    edit: SpanLabel | Split
    for edit in corrections.edits(SpanLabel, Split):  # type: ignore[assignment]
        times = splits[edit.facet]
        if edit.kind == "split":
            times.insert(bisect_left(times, edit.time_s), edit.time_s)
        else:
            del times[bisect_right(times, edit.start_s) : bisect_left(times, edit.end_s)]
    return splits
