"""A lesson: what was seen in one recording."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lessonlens.lesson.info import LessonInfo

TEACHER_COLUMNS = ("start_s", "end_s", "action", "place", "slides", "speech", "confidence")
POSITION_COLUMNS = ("time_s", "shot", "x1", "y1", "x2", "y2")


@dataclass(frozen=True, eq=False)
class Lesson:
    """The tables of one lesson. A cell that could not be measured is missing, never 0 or "no".

    `teacher` covers `info.start_s` to `info.end_s` without gaps; a photo is one row from 0 to 0.
    `positions` holds the teacher's box about once a second while in view, in fractions of the upright frame.
    Its `shot` rises whenever the camera cuts or has moved, so boxes of different shots are not comparable.
    """

    info: LessonInfo
    teacher: pd.DataFrame
    positions: pd.DataFrame
    folder: Path | None = None
