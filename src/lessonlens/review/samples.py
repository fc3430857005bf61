"""The moments of a lesson that the model can learn from and guess again, each with the feature that was kept of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lessonlens.lesson.boxes import overlap, overlaps
from lessonlens.lesson.confirmed import SAME_PERSON
from lessonlens.lesson.kept import Features
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import BOX

TEACHER, STUDENT = "teacher", "student"
SAME_MOMENT_S = 1.1
# The teacher is described again only after moving, so an older feature holds while the box stays where it was.
UNMOVED_OVERLAP, UNMOVED_FOR_S = 0.7, 120.0
_FIRST_FRAME_S = 0.25  # into the second that a teacher's box stands for


@dataclass(frozen=True, eq=False)
class Samples:
    """Rows of the lesson's `positions` for the teacher, or of its `students`."""

    subject: str
    table: pd.DataFrame
    records: np.ndarray  # as `Features.read` gives them
    record_of: np.ndarray  # by row; -1 where there is none

    @property
    def rows(self) -> np.ndarray:
        """Those that have a feature."""
        return np.flatnonzero(self.record_of >= 0)

    def embeddings(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self.records["embedding"][self.record_of[rows]], np.float32)


def find_samples(lesson: Lesson, features: Features, subject: str) -> Samples:
    no_rows = lesson.positions[:0]
    table = lesson.positions if subject == TEACHER else no_rows if lesson.students is None else lesson.students
    records = features.read(subject)
    order = np.argsort(records["time_s"], kind="stable")
    kept = np.array(records["time_s"])[order], np.array(records["box"])[order]
    wanted = table["time_s"].to_numpy(), table[list(BOX)].to_numpy("float32")
    found = np.full(len(table), -1)
    if len(records):
        moving_teacher = subject == TEACHER and lesson.info.kind == "video"
        found = _nearest_in_time(*wanted, *kept) if moving_teacher else _in_same_look(*wanted, *kept)
    return Samples(subject, table, records, np.append(order, -1)[found])


def _nearest_in_time(times: np.ndarray, boxes: np.ndarray, kept_s: np.ndarray, kept: np.ndarray) -> np.ndarray:
    before = (np.searchsorted(kept_s, times + 1e-3) - 1).clip(0)
    after = np.minimum(before + 1, len(kept_s) - 1)
    nearest = np.where(np.abs(kept_s[after] - times) < np.abs(kept_s[before] - times), after, before)
    unmoved = (overlap(boxes, kept[before]) > UNMOVED_OVERLAP) & (np.abs(times - kept_s[before]) < UNMOVED_FOR_S)
    return np.where(np.abs(kept_s[nearest] - times) < SAME_MOMENT_S, nearest, np.where(unmoved, before, -1))


def _in_same_look(times: np.ndarray, boxes: np.ndarray, kept_s: np.ndarray, kept: np.ndarray) -> np.ndarray:
    found = np.full(len(times), -1)
    for time_s in np.unique(times):
        rows, records = (slice(*np.searchsorted(among, [time_s - 0.01, time_s + 0.01])) for among in (times, kept_s))
        if len(kept[records]):
            shared = overlaps(boxes[rows], kept[records])
            found[rows] = np.where(shared.max(axis=1) >= SAME_PERSON, records.start + shared.argmax(axis=1), -1)
    return found


def teacher_spans(lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
    """The start and end of the time that each row of `positions` stands for."""
    info, times = lesson.info, lesson.positions["time_s"].to_numpy()
    if info.kind == "video":
        starts, ends = times - _FIRST_FRAME_S, times - _FIRST_FRAME_S + 1
    else:
        edges = np.array([*(source.start_s for source in info.sources), info.end_s])
        starts, ends = times, edges[np.searchsorted(edges[:-1], times + 1e-3)]
    ends = np.minimum(ends, np.append(starts[1:], info.end_s)[: len(starts)])
    return starts.clip(info.start_s).round(3), ends.round(3)
