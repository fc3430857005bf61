"""The teacher classes of two papers, derived from the facets: TBU-13 (TBRNet) and ACR-11."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, FACETS, NO, UNCERTAIN, YES
from lessonlens.measures.spans import lengths, ratio

OTHER = "other"
NOT_DERIVED = "facet missing"
Fit = Literal["direct", "approximate", "not measured"]


class Moment(NamedTuple):
    """What is known of the teacher at one time. None was not measured."""

    action: str | None
    place: str | None = None
    slides: str | None = None
    speech: str | None = None
    student_near: bool | None = None


class PaperClass(NamedTuple):
    name: str
    needs: tuple[str, ...] = ()
    approximate: bool = False


@dataclass(frozen=True)
class ClassTime:
    id: int | None  # None for the rows that make up the rest of the lesson
    name: str
    fit: Fit
    time_s: float | None
    share: float | None


TBU13 = (
    PaperClass("board writing"),
    PaperClass("erasing the blackboard"),
    PaperClass("operate multimedia"),
    PaperClass("multimedia teaching", ("place", "slides"), approximate=True),
    PaperClass("teacher bows"),
    PaperClass("displaying teaching aids"),
    PaperClass("lecture on the podium", ("place", "slides"), approximate=True),
    PaperClass("walking around on the podium", ("place",), approximate=True),
    PaperClass("interacting with students on the podium", ("place",)),
    PaperClass("lecture underneath the podium", ("place",)),
    PaperClass("walking around underneath the podium", ("place",), approximate=True),
    PaperClass("interact with students outside the podium", ("place",)),
    PaperClass("point to the blackboard", ("place", "slides"), approximate=True),
)
ACR11 = (
    PaperClass("Standing", ("slides",)),
    PaperClass("Writing", ("slides",)),
    PaperClass("Pointing", ("slides",)),
    PaperClass("Talking", ("slides",), approximate=True),
    PaperClass("Cleaning", ("slides",)),
    PaperClass("Delivering Presentation, Teacher Standing", ("slides",)),
    PaperClass("Presentation, Writing", ("slides",)),
    PaperClass("Delivering Presentation, Pointing on Board", ("slides",)),
    PaperClass("Presentation, Talking", ("slides",), approximate=True),
    PaperClass("Presentation, Cleaning", ("slides",)),
    PaperClass("Writing, Talking", ("student_near",), approximate=True),
)

_TBU_BY_ACTION = {"writing": 0, "erasing": 1, "operating": 2, "bowing": 4, "showing": 5}
_TBU_AT_FRONT = {"walking": 7, "interacting": 8}
_TBU_AMONG_DESKS = {"explaining": 9, "walking": 10, "interacting": 11}
_TBU_WITHOUT_SLIDES = {"explaining": 6, "pointing": 12}
_ACR_WITHOUT_SLIDES = {"explaining": 0, "walking": 0, "writing": 1, "pointing": 2, "interacting": 3, "erasing": 4}


def tbu13_class(moment: Moment) -> str:
    action = "explaining" if moment.action == "walking" and moment.speech == YES else moment.action
    if action not in ACTIONS:
        return _outside_scheme(action)
    if action in _TBU_BY_ACTION:
        return TBU13[_TBU_BY_ACTION[action]].name
    if moment.place == "among":
        return TBU13[_TBU_AMONG_DESKS[action]].name if action in _TBU_AMONG_DESKS else OTHER
    if moment.place != "front":
        return NOT_DERIVED
    if action in _TBU_AT_FRONT:
        return TBU13[_TBU_AT_FRONT[action]].name
    if moment.slides not in (YES, NO):
        return NOT_DERIVED
    return TBU13[3 if moment.slides == YES else _TBU_WITHOUT_SLIDES[action]].name


def acr11_class(moment: Moment) -> str:
    if moment.action not in ACTIONS:
        return _outside_scheme(moment.action)
    if moment.action == "writing" and moment.student_near:
        return ACR11[10].name
    if moment.slides not in (YES, NO):
        return NOT_DERIVED
    return ACR11[_ACR_WITHOUT_SLIDES.get(moment.action, 0) + (5 if moment.slides == YES else 0)].name


def _outside_scheme(action: str | None) -> str:
    return NOT_DERIVED if action is None else action if action in (ABSENT, UNCERTAIN) else OTHER


def paper_timeline(lesson: Lesson) -> pd.DataFrame:
    """The teacher's spans, cut where a student comes or goes, with the columns `tbu13` and `acr11`."""
    spans = _with_student_near(lesson)
    cells = spans[list(Moment._fields)].astype(object)
    moments = [Moment(*row) for row in cells.where(cells.notna(), None).to_numpy()]
    return spans.assign(tbu13=[tbu13_class(m) for m in moments], acr11=[acr11_class(m) for m in moments])


def _with_student_near(lesson: Lesson) -> pd.DataFrame:
    teacher, seen = lesson.teacher, lesson.positions.dropna(subset="student_near")
    times, near = seen["time_s"].to_numpy(), seen["student_near"].to_numpy(bool)
    changes = np.flatnonzero(near[1:] != near[:-1])
    starts = np.union1d(teacher["start_s"], (times[changes] + times[changes + 1]) / 2)
    ends = np.append(starts[1:], lesson.info.end_s)
    rows = rows_at(teacher, starts)
    nearest = pd.merge_asof(
        pd.DataFrame({"time_s": (starts + ends) / 2}),
        seen[["time_s", "student_near"]],
        on="time_s",
        direction="nearest",
    )
    spans = teacher.loc[rows, list(FACETS)].reset_index(drop=True)
    return spans.assign(start_s=starts, end_s=ends, student_near=nearest["student_near"])


def tbu13_times(timeline: pd.DataFrame) -> list[ClassTime]:
    return _class_times(timeline, "tbu13", TBU13)


def acr11_times(timeline: pd.DataFrame) -> list[ClassTime]:
    # Operating, showing and bowing have no class of their own, and blur the class that takes them in.
    blurred = set(timeline.loc[timeline["action"].isin(ACTIONS.keys() - _ACR_WITHOUT_SLIDES.keys()), "acr11"])
    return _class_times(timeline, "acr11", ACR11, blurred)


def _class_times(
    timeline: pd.DataFrame, scheme: str, classes: tuple[PaperClass, ...], blurred: Collection[str] = ()
) -> list[ClassTime]:
    seconds = lengths(timeline).groupby(timeline[scheme]).sum().to_dict()
    whole_s = sum(seconds.values())
    measured = set(timeline.columns[timeline.notna().any()])
    # A model with labels of its own may have had no way to answer with a built-in action.
    has_own_labels = not timeline["action"].dropna().isin([*ACTIONS, ABSENT, UNCERTAIN]).all()

    def row(index: int | None, name: str, fit: Fit) -> ClassTime:
        time_s = float(seconds.get(name, 0))
        return ClassTime(index, name, fit, time_s, ratio(time_s, whole_s))

    rows = []
    for index, (name, needs, approximate) in enumerate(classes):
        if name not in seconds and (has_own_labels or not measured.issuperset(("action", *needs))):
            rows.append(ClassTime(index, name, "not measured", None, None))
        else:
            rows.append(row(index, name, "approximate" if approximate or name in blurred else "direct"))
    rest = [ABSENT, UNCERTAIN, *(name for name in (OTHER, NOT_DERIVED) if name in seconds)]
    return rows + [row(None, name, "direct") for name in rest]
