"""Read the labelled sets."""

from pathlib import Path

import numpy as np
import pandas as pd

from lessonlens.lesson.vocabulary import FACETS

STEP_S = 0.5
SERIES = ("student-rooms", "hall-camera")
STUDENT_SETS = (*SERIES, "student-photos", "hall-heads")
# These three teachers were filmed in one room, so they always fall on one side of a split.
SAME_ROOM = {"teacher-video/D": "teacher-video/B", "teacher-video/E": "teacher-video/B"}


def read_truth(data: Path, name: str) -> pd.DataFrame:
    truth = pd.read_csv(data / name / "truth.csv")
    return _with_groups(truth.assign(file=name + "/" + truth.file))


def teacher_moments(data: Path) -> pd.DataFrame:
    """A row per labelled photo and per half second of labelled video."""
    # Where the teacher is in photos of the student sets, whose cameras face the class. Model-labelled.
    extra = _with_groups(pd.read_csv(Path(__file__).with_name("teachers.csv")))
    spans = pd.concat([read_truth(data, "teacher-photos"), read_truth(data, "teacher-video"), extra], ignore_index=True)
    moments = spans.loc[spans.index.repeat(((spans.end - spans.start) / STEP_S).round().clip(lower=1))]
    steps = moments.groupby(level=0).cumcount()
    times = (moments.start + (steps + 0.5) * STEP_S).where(moments.end > 0, 0.0)
    return moments.assign(time_s=times).fillna(dict.fromkeys(FACETS[:3], "")).reset_index(drop=True)


def student_truth(data: Path) -> pd.DataFrame:
    """A row per labelled student. `accepted` widens a label to all that a fit should accept, or is empty."""
    sets = pd.concat([read_truth(data, name) for name in STUDENT_SETS]).fillna({"behaviour": ""})
    # Neighbouring frames of the two long series are near copies, so every second one is used.
    frame = sets.groupby("set").file.transform(lambda files: pd.factorize(files, sort=True)[0])
    sets = sets[(frame % 2 == 0) | ~sets.set.isin(SERIES)]
    # The series have no label for a chin on a hand, and count it as listening.
    accepted = np.where(sets.set.isin(SERIES) & (sets.behaviour == "listening"), "listening|chin_on_hand", "")
    # The hall labels a phone where one shows. Offered that label for every bowed head, a fit would take it.
    accepted = np.where(sets.behaviour == "reading|writing|sleeping|phone", "reading|writing", accepted)
    # Students of many more rooms, in the photos of the other sets. Model-labelled, and never scored.
    extra = _with_groups(pd.read_csv(Path(__file__).with_name("students.csv")))
    return pd.concat(
        [sets.assign(accepted=accepted, scored=True), extra.assign(accepted="", scored=False)], ignore_index=True
    )


def _with_groups(truth: pd.DataFrame) -> pd.DataFrame:
    """Make the groups' names unique. Two sets share the `gNN` rooms, and two share the halls of one university."""
    sets = truth.file.str.partition("/")[0]
    shared = truth.group.str.fullmatch(r"g\d+|hall")
    return truth.assign(set=sets, group=truth.group.where(shared, sets + "/" + truth.group).replace(SAME_ROOM))
