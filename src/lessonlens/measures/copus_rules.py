"""The four COPUS codes that the facets can show. The others depend on what is said or asked for, and stay blank."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import TOLERANCE
from lessonlens.lesson.vocabulary import ACTIONS, BEHAVIOURS, NO, PLACES, YES
from lessonlens.measures.copus import INSTRUCTOR, INTERVAL_S, STUDENT, Code, Copus, Interval, Mark
from lessonlens.measures.looks import look_spans
from lessonlens.measures.spans import runs

Flags = NDArray[np.bool_]
Times = NDArray[np.float64]


@dataclass(frozen=True)
class Rule:
    actor: str
    code: str
    meaning: str
    fit: Literal["derived", "approximate", "weak proxy"]
    condition: str
    least_s: float
    unbroken: bool = False

    def __str__(self) -> str:
        return f"{self.condition}, for {self.least_s:g} s {'unbroken' if self.unbroken else 'in all'}"


RULES = (
    Rule(STUDENT, "L", "listening", "approximate", "Lec holds and most students listen or write", 10),
    Rule(
        INSTRUCTOR,
        "Lec",
        "lecturing",
        "approximate",
        "speech while the teacher explains, points, writes or shows at the front",
        10,
    ),
    Rule(INSTRUCTOR, "RtW", "writing in real time", "derived", "the teacher writes on the board", 4, unbroken=True),
    Rule(INSTRUCTOR, "MG", "moving and guiding", "weak proxy", "the teacher walks or interacts among the desks", 10),
)


def lesson_copus(lesson: Lesson, intervals: Sequence[Interval] | None = None) -> Copus:
    """COPUS for a lesson, by default in intervals from the start of the part that was analysed."""
    if intervals is None:
        starts = (lesson.info.start_s + np.arange(0, round(lesson.info.duration_s, 3), INTERVAL_S)).tolist()
        intervals = [Interval.of(start_s, min(start_s + INTERVAL_S, lesson.info.end_s)) for start_s in starts]
    return Copus.of(intervals, derived_marks(lesson.teacher, intervals, _receiving(lesson)))


def derived_marks(
    teacher: pd.DataFrame, intervals: Sequence[Interval], looks: pd.DataFrame | None = None
) -> dict[Code, list[Mark]]:
    """`teacher` has no gaps. `looks` are spans with `receiving`: whether most students listen or write."""
    edges = np.append(teacher["start_s"].to_numpy(), teacher["end_s"].iloc[-1])
    if looks is not None:
        edges = np.union1d(edges, looks[["start_s", "end_s"]].to_numpy().clip(edges[0], edges[-1]))
    middles = (edges[:-1] + edges[1:]) / 2
    rows = rows_at(teacher, middles)

    def has(facet: str, *labels: str) -> Flags:
        return np.asarray(teacher[facet].isin(labels).to_numpy()[rows])

    seen = receiving = np.zeros(len(middles), bool)
    if looks is not None and len(looks):
        look = np.searchsorted(looks["start_s"].to_numpy(), middles, side="right") - 1
        seen = (look >= 0) & (middles < looks["end_s"].to_numpy()[look])
        receiving = seen & looks["receiving"].to_numpy()[look]

    # A label of the user's own may mean anything, so its time shows nothing either way.
    acts = has("action", *ACTIONS)
    placed = acts & has("place", *PLACES)
    heard = placed & has("speech", YES, NO)
    lectures = (
        has("action", "explaining", "pointing", "writing", "showing") & has("place", "front") & has("speech", YES)
    )
    measured_and_met = {
        "L": (heard & seen, lectures & receiving),
        "Lec": (heard, lectures),
        "RtW": (acts, has("action", "writing")),
        "MG": (placed, has("action", "walking", "interacting") & has("place", "among")),
    }
    bounds = np.array([(interval.start_s, interval.end_s) for interval in intervals]).reshape(-1, 2)
    return {Code(rule.actor, rule.code): _marks(rule, edges, *measured_and_met[rule.code], bounds) for rule in RULES}


def _receiving(lesson: Lesson) -> pd.DataFrame | None:
    if lesson.students is None or lesson.students.empty:
        return None
    behaviours = lesson.students["behaviour"]
    flags = pd.DataFrame({"known": behaviours.isin(BEHAVIOURS), "receiving": behaviours.isin(["listening", "writing"])})
    shares = flags.groupby(lesson.students["time_s"]).mean()
    looks = look_spans(shares.index.to_numpy(), lesson.info)
    return looks.assign(receiving=shares["receiving"] > shares["known"] / 2)[shares["known"] >= 0.5]


def _marks(rule: Rule, edges: Times, measured: Flags, met: Flags, bounds: Times) -> list[Mark]:
    evidence_s = (_longest_within if rule.unbroken else _total_within)(edges, met, bounds)
    measured_s = _total_within(edges, measured, bounds)
    # With less time than the rule asks for, a 0 would be certain whatever happened.
    usable = measured_s + TOLERANCE >= np.maximum((bounds[:, 1] - bounds[:, 0]) / 2, rule.least_s)
    marks = evidence_s + TOLERANCE >= rule.least_s
    return [int(mark) if is_usable else None for mark, is_usable in zip(marks, usable, strict=True)]


def _total_within(edges: Times, flags: Flags, bounds: Times) -> Times:
    so_far = np.interp(bounds, edges, np.append(0, np.cumsum(np.diff(edges) * flags)))
    return np.asarray(so_far[:, 1] - so_far[:, 0])


def _longest_within(edges: Times, flags: Flags, bounds: Times) -> Times:
    starts, ends = edges[runs(flags)].T
    overlaps = np.minimum(ends, bounds[:, 1:]) - np.maximum(starts, bounds[:, :1])
    return np.asarray(overlaps.max(axis=1, initial=0))
