"""What the class did. A share is of all student-looks: one seat at one time counts once."""

from dataclasses import dataclass

import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import continues_run
from lessonlens.measures.learning_state import BANDS, bands, segment_length_s, segment_scores
from lessonlens.measures.spans import label_at

RAISING_HAND = "raising_hand"


@dataclass(frozen=True)
class BehaviourShares:
    student_looks: int
    shares: dict[str, float]  # of those that occur, largest first


@dataclass(frozen=True)
class RaisedHands:
    raises: int  # a hand that stays up from look to look counts once
    most_at_once: int


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    mean: float  # over the seats seen in it


@dataclass(frozen=True)
class ClassScore:
    mean: float
    bands: dict[str, float]
    segment_s: float
    segments: list[Segment]


@dataclass(frozen=True)
class StudentStatistics:
    looks: int
    most_at_once: int
    usual_at_once: int
    seats: int  # numbers given out, which exceeds the class when there are several views
    views: int
    behaviours: BehaviourShares
    by_teacher_action: dict[str, BehaviourShares]
    raised_hands: RaisedHands | None  # None when the model has no such behaviour
    score: ClassScore | None


def student_statistics(lesson: Lesson) -> StudentStatistics | None:
    """None when students were not analysed or no class is in view."""
    students = lesson.students
    if students is None or students.empty:
        return None
    at_once = students.groupby("time_s").size()
    during = students["behaviour"].groupby(label_at(lesson.teacher, "action", students["time_s"]))
    by_action = {str(action): _shares(behaviours) for action, behaviours in during}
    return StudentStatistics(
        looks=len(at_once),
        most_at_once=int(at_once.max()),
        usual_at_once=round(at_once.median()),
        seats=students["seat"].nunique(),
        views=camera_views(students).nunique(),
        behaviours=_shares(students["behaviour"]),
        by_teacher_action=dict(sorted(by_action.items(), key=lambda item: -item[1].student_looks)),
        raised_hands=_raised_hands(lesson, students),
        score=_class_score(lesson, students),
    )


def camera_views(students: pd.DataFrame) -> pd.Series[int]:
    """Each row's view, from 0. A new view begins where every earlier seat has ended, as at a camera cut."""
    seats = students.groupby("seat")["time_s"].agg(["min", "max"]).sort_values("min")
    begins = seats["min"] > seats["max"].cummax().shift()
    return students["seat"].map(begins.cumsum())


def hands_up(students: pd.DataFrame) -> pd.Series[int]:
    """The number of raised hands at each look that has any, by time."""
    return students[students["behaviour"] == RAISING_HAND].groupby("time_s").size()


def _shares(behaviours: pd.Series[str]) -> BehaviourShares:
    shares = behaviours.value_counts(normalize=True)
    return BehaviourShares(len(behaviours), {str(label): float(share) for label, share in shares.items()})


def _raised_hands(lesson: Lesson, students: pd.DataFrame) -> RaisedHands | None:
    up, probabilities = (students["behaviour"] == RAISING_HAND).to_numpy(), lesson.behaviour_probabilities
    if not up.any() and (probabilities is None or RAISING_HAND not in probabilities):
        return None
    raises = up & ~continues_run(students, up.astype(int), lesson.info.settings)
    return RaisedHands(raises=int(raises.sum()), most_at_once=int(max(hands_up(students), default=0)))


def _class_score(lesson: Lesson, students: pd.DataFrame) -> ClassScore | None:
    if "score" not in students or students["score"].isna().all():
        return None
    scores, length_s = students["score"].dropna().to_numpy(), segment_length_s(lesson.info.settings)
    in_band = bands(scores)
    means = segment_scores(lesson).groupby("start_s")["score"].mean()
    return ClassScore(
        mean=float(scores.mean()),
        bands={band: float((in_band == band).mean()) for band in BANDS},
        segment_s=length_s,
        segments=[
            Segment(start_s, min(start_s + length_s, lesson.info.end_s), mean)
            for start_s, mean in zip(means.index.tolist(), means.tolist(), strict=True)
        ],
    )
