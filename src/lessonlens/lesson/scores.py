"""The `score` column: an index of visible behaviour from -1 to 1, after Liu (2026), equation 5."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Settings

ROUNDING = 1e-6  # probabilities are single precision, and times are differences of floats
_SHORTEST_BREAK_S = 10.0


def with_scores(lesson: Lesson) -> Lesson:
    """The lesson with a `score` for each row of `students`, unless its settings switch the score off."""
    students, probabilities, settings = lesson.students, lesson.behaviour_probabilities, lesson.info.settings
    if students is None or not settings.score:
        return lesson
    scores = np.nan if probabilities is None else look_scores(students, probabilities, settings)
    return replace(lesson, students=students.assign(score=scores))


def look_scores(students: pd.DataFrame, probabilities: pd.DataFrame, settings: Settings) -> NDArray[np.float64]:
    """A score per row. Missing when none of the model's behaviours has a weight."""
    scoring, p = settings.scoring, probabilities.to_numpy("float64")
    if not len(p) or scoring.weights.keys().isdisjoint(probabilities.columns):
        return np.full(len(p), np.nan)
    weights = np.array([scoring.weights.get(behaviour, 0.0) for behaviour in probabilities.columns])
    top = p.argmax(axis=1)
    held_s = _held_s(students, top, settings)
    consistency = np.where(held_s >= scoring.consistency_after_s - ROUNDING, scoring.consistency_factor, 1.0)
    falling = np.interp(held_s, [scoring.duration_from_s, scoring.duration_to_s], [1.0, scoring.duration_factor])
    duration = np.where(probabilities.columns.to_numpy()[top] == "writing", falling, 1.0)
    # Only the top behaviour has a run, so the factors of all others are 1.
    adjustment = weights[top] * p.max(axis=1) * (consistency * duration - 1)
    return np.asarray(np.clip(p @ weights + adjustment, -1, 1))


def continues_run(students: pd.DataFrame, codes: NDArray[np.intp], settings: Settings) -> NDArray[np.bool_]:
    """Whether each row has the same code as its seat's previous look, with no break between the two."""
    _, unbroken = look_gaps(students, settings)
    return (unbroken & (pd.Series(codes).groupby(students["seat"]).diff() == 0)).to_numpy()


def look_gaps(students: pd.DataFrame, settings: Settings) -> tuple[pd.Series[float], pd.Series[bool]]:
    """The time since each seat's previous look, and whether that is short enough to count as unbroken."""
    gap_s = students.groupby("seat")["time_s"].diff()
    return gap_s, gap_s <= max(_SHORTEST_BREAK_S, 2.5 * settings.student_every_s) + ROUNDING


def _held_s(students: pd.DataFrame, top: NDArray[np.intp], settings: Settings) -> NDArray[np.float64]:
    """For how long each row's top behaviour has held at its seat."""
    continues = continues_run(students, top, settings)
    run_start_s = students["time_s"].mask(continues).groupby(students["seat"]).ffill()
    return (students["time_s"] - run_start_s).to_numpy("float64")
