"""The learning-state score in bands and segments, after Liu (2026)."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import ROUNDING, look_gaps
from lessonlens.lesson.scores import with_scores as with_scores
from lessonlens.lesson.settings import Settings

BANDS = ("passive", "neutral", "active")
BAND_EDGE = 0.3
_SHORTEST_SEGMENT_S = 10.0


def bands(scores: NDArray[np.float64]) -> NDArray[np.str_]:
    """The band of each score; exactly -0.3 and 0.3 are neutral."""
    edge = BAND_EDGE + ROUNDING
    return np.select([scores < -edge, scores > edge], [BANDS[0], BANDS[2]], BANDS[1])


def segment_length_s(settings: Settings) -> float:
    return max(_SHORTEST_SEGMENT_S, 2 * settings.student_every_s)


def segment_scores(lesson: Lesson) -> pd.DataFrame:
    """`start_s`, `seat` and `score` for each segment in which a seat was seen. Looks that show a change weigh more."""
    students, probabilities, settings = lesson.students, lesson.behaviour_probabilities, lesson.info.settings
    if students is None or probabilities is None or "score" not in students:
        raise ValueError("segment scores need a lesson that has been through with_scores")
    gap_s, unbroken = look_gaps(students, settings)
    change = probabilities.groupby(students["seat"]).diff().abs().to_numpy().sum(axis=1)
    # A seat's first look, or its first after a break, stands for one interval and shows no change.
    weight = np.where(unbroken, gap_s * np.exp(settings.scoring.change_emphasis * change), settings.student_every_s)
    length_s, start_s = segment_length_s(settings), lesson.info.start_s
    starts = start_s + (students["time_s"] - start_s + ROUNDING) // length_s * length_s
    terms = pd.DataFrame({"weight": weight, "weighted": weight * students["score"]})
    sums = terms.groupby([starts.rename("start_s"), students["seat"]]).sum(min_count=1)
    return (sums["weighted"] / sums["weight"]).dropna().rename("score").reset_index()
