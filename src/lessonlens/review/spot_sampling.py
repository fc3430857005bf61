"""Choose the moments of a spot check, at random from all that the person has not confirmed."""

import zlib
from collections.abc import Iterator
from itertools import islice

import numpy as np

from lessonlens.lesson.corrections import SpotAnswer
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.spot_check import is_near
from lessonlens.lesson.vocabulary import BEHAVIOUR
from lessonlens.review.workspace import Snapshot

_DRAWS = 2000


def spot_samples(snapshot: Snapshot, facet: str, count: int) -> list[dict[str, float]]:
    """The next samples, each a `time` and for a student a `row`. Their order is fixed, so none can be drawn again."""
    rng = np.random.default_rng(zlib.crc32(f"{snapshot.guessed.info.sources[0].fingerprint} {facet}".encode()))
    answers = [answer for answer in snapshot.corrections.edits(SpotAnswer) if answer.facet == facet]
    samples = _looks(snapshot, answers, rng) if facet == BEHAVIOUR else _moments(snapshot, facet, answers, rng)
    return list(islice(samples, count))


def _looks(snapshot: Snapshot, answers: list[SpotAnswer], rng: np.random.Generator) -> Iterator[dict[str, float]]:
    anchors, confirmed = snapshot.analysis.anchors, snapshot.confirmed
    known = {anchors.row_of(answer.time_s, answer.box, 1.0) for answer in answers} | confirmed.behaviours.keys()
    for row in rng.permutation(len(anchors.times)).tolist():
        if row not in known and anchors.seats[row] not in confirmed.removed_seats:
            yield {"time": anchors.times[row], "row": row}


def _moments(
    snapshot: Snapshot, facet: str, answers: list[SpotAnswer], rng: np.random.Generator
) -> Iterator[dict[str, float]]:
    info, teacher = snapshot.guessed.info, snapshot.guessed.teacher
    times = rng.uniform(info.start_s, info.end_s, _DRAWS).round(3)
    measured = teacher[facet].notna().to_numpy()[rows_at(teacher, times)]
    answered = {answer.time_s for answer in answers}
    for time_s in dict.fromkeys(times[measured].tolist()):
        if time_s not in answered and not is_near(snapshot.confirmed, facet, time_s):
            yield {"time": time_s}
