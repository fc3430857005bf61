"""This lesson's accuracy, from a person's answers at random moments."""

import math
from collections.abc import Iterator

import numpy as np

from lessonlens.lesson.confirmed import Anchors, Confirmed
from lessonlens.lesson.corrections import Corrections, SpotAnswer
from lessonlens.lesson.info import SpotCheck
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import BEHAVIOUR, FACETS

NEAR_S = 2.0  # a teacher this close to a moment that was learned from is much the same picture
_Z = 1.959964


def spot_checks(
    guessed: Lesson, anchors: Anchors, corrections: Corrections, learned_from: Confirmed, removed_seats: set[int]
) -> Iterator[SpotCheck]:
    """Compare the answers with the model's guesses, never with corrections. `uncertain` counts as wrong."""

    def guess_for(answer: SpotAnswer) -> object:
        if answer.facet != BEHAVIOUR:
            learned = is_near(learned_from, answer.facet, answer.time_s)
            row = rows_at(guessed.teacher, np.array([answer.time_s]))[0]
            analysed = guessed.info.start_s <= answer.time_s <= guessed.info.end_s
            return guessed.teacher[answer.facet].iloc[row] if analysed and not learned else None
        row = anchors.row_of(answer.time_s, answer.box, 1.0) if answer.box else None
        if guessed.students is None or row is None or row in learned_from.behaviours:
            return None
        return None if anchors.seats[row] in removed_seats else guessed.students[BEHAVIOUR].iloc[row]

    answers = {(answer.facet, answer.time_s, answer.box): answer for answer in corrections.edits(SpotAnswer)}
    for facet in (*FACETS, BEHAVIOUR):
        pairs = [(answer.label, guess_for(answer)) for answer in answers.values() if answer.facet == facet]
        agreed = [label == guess for label, guess in pairs if label is not None and isinstance(guess, str)]
        if n := len(agreed):
            yield SpotCheck(
                facet=facet,
                n=n,
                right=sum(agreed),
                accuracy=round(sum(agreed) / n, 4),
                interval=wilson_interval(sum(agreed), n),
                not_counted=len(pairs) - n,
            )


def is_near(confirmed: Confirmed, facet: str, time_s: float) -> bool:
    return any(span.start_s - NEAR_S < time_s < span.end_s + NEAR_S for span in confirmed.spans[facet])


def wilson_interval(right: int, n: int) -> tuple[float, float]:
    centre = (right + _Z**2 / 2) / (n + _Z**2)
    half = _Z * math.sqrt(right * (n - right) / n + _Z**2 / 4) / (n + _Z**2)
    return abs(round(centre - half, 4)), round(centre + half, 4)
