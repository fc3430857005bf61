"""A lesson: what was seen in one recording."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd

from lessonlens.lesson import tables
from lessonlens.lesson.info import LessonInfo

TEACHER_COLUMNS = tuple(tables.TEACHER_TYPES)
POSITION_COLUMNS = ("time_s", "shot", *tables.BOX)  # `student_near` may be added
STUDENT_COLUMNS = ("time_s", "seat", *tables.BOX, "behaviour", "confidence")  # `score` may be added


@dataclass(frozen=True, eq=False)
class Lesson:
    """The tables of one lesson. A cell that could not be measured is missing, never 0 or "no".

    `teacher` covers `info.start_s` to `info.end_s` without gaps; a photo is one row from 0 to 0.
    `positions` holds the teacher's box about once a second while in view, in fractions of the upright frame.
    Its `shot` rises whenever the camera cuts or has moved, so boxes of different shots are not comparable.
    Its `student_near` says that a student stands close beside the teacher.
    `students` has a row per seat and look, in time order; the rows of one look share their `time_s`. It is None when
    students were not analysed, and empty when no class is in view.
    `behaviour_probabilities` has the same rows and a column per behaviour, so that scores can be computed again.
    Once a person has confirmed something, its table has a `confirmed` column: in `teacher` the facets that they
    confirmed, separated by spaces, or "none"; in `students` "yes" or "no".

    Tables that break these rules raise a ValueError.
    """

    info: LessonInfo
    teacher: pd.DataFrame
    positions: pd.DataFrame
    students: pd.DataFrame | None = None
    behaviour_probabilities: pd.DataFrame | None = None
    folder: Path | None = None

    def __post_init__(self) -> None:
        checked = {
            "teacher": tables.checked_teacher(self.teacher, self.info),
            "positions": tables.checked_positions(self.positions, self.info),
        }
        if self.students is not None:
            checked["students"] = tables.checked_students(self.students, self.info)
        if (probabilities := self.behaviour_probabilities) is not None:
            checked["behaviour_probabilities"] = tables.checked_probabilities(probabilities, self.students)
        for name, table in checked.items():
            object.__setattr__(self, name, table)

    def with_info(self, **changes: object) -> Self:
        """A copy with some fields of `info` replaced."""
        return replace(self, info=LessonInfo.model_validate({**dict(self.info), **changes}))
