import numpy as np
import pytest

from lessonlens.perception.people import People
from lessonlens.recognition.behaviour import with_context, with_seat_history, with_shared_task
from lessonlens.recognition.posture import HEAD_DROP, MEASURES

LABELS = ("listening", "reading", "writing", "standing")


def stature(box, head_drop=0.35):
    """Of one more student, in the middle row of three."""
    rows = [(120, 44), (150, 50), (186, 56)]
    seated = [[60.0 * at, top, 60 * at + width, top + width] for top, width in rows for at in (0, 1, 2, 4, 5, 6)]
    described = np.zeros((19, 4 + MEASURES))
    described[:, HEAD_DROP] = [*[0.35] * 18, head_drop]
    return with_context(described, People(np.array([*seated, box]), np.ones(19)), (640, 360), 4)[-1, -1]


def test_stature_comes_from_standing_and_not_from_legs_in_an_aisle_or_a_raised_hand():
    assert stature([178, 60, 232, 200]) > 2
    assert stature([180, 152, 230, 200]) < 0.5
    assert stature([175, 155, 240, 290]) < 1
    assert stature([180, 80, 230, 200], head_drop=0.75) < stature([180, 80, 230, 200]) - 0.7


def test_a_doubtful_student_writes_with_the_class_and_a_clear_one_need_not():
    writer, doubtful, reader = [0.1, 0.15, 0.75, 0], [0.2, 0.45, 0.35, 0], [0.1, 0.89, 0.01, 0]
    before = np.array([doubtful, reader, *[writer] * 10])
    after = with_shared_task(before, LABELS)
    assert after.argmax(axis=1)[:2].tolist() == [2, 1]
    assert after[:, 1:3].sum(axis=1) == pytest.approx(before[:, 1:3].sum(axis=1))
    assert (after[:, 0] == before[:, 0]).all()


def test_one_student_alone_and_labels_of_other_models_are_left_as_they_are():
    alone = np.array([[0, 0.7, 0.3, 0]])
    assert with_shared_task(alone, LABELS) == pytest.approx(alone)
    assert (with_shared_task(alone, ("a", "reading", "c", "d")) == alone).all()


def test_someone_who_never_leaves_their_height_does_not_stand_once_that_is_known():
    seats = np.repeat([0, 1, 2], [10, 10, 3])
    boxes = np.tile([0.0, 100, 50, 160], (len(seats), 1))
    boxes[14:16, 1] = 60
    seemingly = np.tile([0.2, 0.05, 0.05, 0.7], (len(seats), 1))
    weighed = with_seat_history(seemingly, LABELS, seats, boxes)
    assert np.flatnonzero(weighed.argmax(axis=1) == 3).tolist() == [14, 15, 20, 21, 22]
    assert weighed.sum(axis=1) == pytest.approx(1)
