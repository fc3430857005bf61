from contextlib import ExitStack
from dataclasses import replace

import httpx2
import pytest
from lessons import lesson_of, with_looks
from reviews import filmed, positions_for, save_with_features, served

SPANS = [(10, "explaining"), (10, "writing"), (10, "explaining"), (10, "pointing"), (10, "explaining"), (10, "writing")]


def classroom(spans, behaviour_of):
    lesson = lesson_of(spans, positions=positions_for(60))
    return with_looks(
        lesson, [(time_s, seat, behaviour_of(seat)) for time_s in (0, 15, 30, 45) for seat in range(1, 9)]
    )


@pytest.fixture
def lesson(tmp_path):
    """A minute in which the model is unsure of everything."""
    lesson = filmed(classroom(SPANS, lambda _: "listening"), tmp_path / "lesson.mp4")
    unsure = 0.5 * lesson.behaviour_probabilities + 0.5 / 9
    return replace(lesson, teacher=lesson.teacher.assign(confidence=0.6), behaviour_probabilities=unsure)


@pytest.fixture
def folder(lesson, tmp_path):
    """In truth the model's writing is erasing, and the even seats are reading."""
    spans = [(length_s, action.replace("writing", "erasing")) for length_s, action in SPANS]
    truth = classroom(spans, lambda seat: "listening" if seat % 2 else "reading")
    return save_with_features(lesson, tmp_path / "out", truth)


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(served(folder))


@pytest.fixture
def connect(serve):
    with ExitStack() as clients:
        yield lambda folder: clients.enter_context(httpx2.Client(base_url=serve(folder), trust_env=False, timeout=60))
