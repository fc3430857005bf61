import numpy as np
import pytest

from lessonlens.perception.people import People
from lessonlens.recognition.behaviour import BOX_CUES, CONTEXT, with_context
from lessonlens.recognition.posture import LANDMARKS, MEASURES, PITCH, YAW, read_posture

CELLS = 12


def posture(*, right=0, down=0, shift=0, neighbour=False):
    """A square of hair with a face in it, which looks `right` and `down` by some cells. Patches are their likeness."""
    likeness = np.zeros((CELLS, CELLS, len(LANDMARKS)), np.float32)
    likeness[2:7, 3:8, LANDMARKS.index("back_of_head")] = 0.5
    likeness[4 + down, 5 + right, LANDMARKS.index("nose")] = 0.7
    likeness[3 + down, 5 + right, LANDMARKS.index("forehead")] = 0.7
    likeness = np.roll(likeness, shift, axis=1)
    if neighbour:
        likeness[:2, -1, : LANDMARKS.index("ear")] = 0.7
    likeness = likeness.reshape(CELLS**2, -1)
    return read_posture(likeness, likeness)


def test_yaw_and_pitch_follow_the_face_within_the_head():
    assert posture(right=-2)[YAW] < -0.08 and posture(right=2)[YAW] > 0.08
    assert posture(down=2)[PITCH] > posture()[PITCH] + 0.08


@pytest.mark.parametrize("change", [{"shift": 2}, {"neighbour": True}])
def test_a_head_is_not_turned_by_its_place_in_the_crop_or_by_a_neighbour(change):
    assert posture(**change)[YAW] == pytest.approx(posture()[YAW], abs=0.03)


def test_a_crop_without_any_landmark_still_gives_numbers():
    nothing = np.zeros((CELLS**2, len(LANDMARKS)), np.float32)
    assert np.isfinite(read_posture(nothing, nothing)).all()


def context(yaws, boxes=None):
    boxes = np.array([[50.0 * at, 100, 50 * at + 40, 160] for at in range(len(yaws))]) if boxes is None else boxes
    described = np.zeros((len(yaws), 4 + MEASURES))
    described[:, YAW] = yaws
    return with_context(described, People(boxes, np.ones(len(boxes))), (640, 360), 4)[:, -CONTEXT:][:, len(BOX_CUES) :]


def test_a_head_is_turned_compared_with_the_class_and_not_with_the_camera():
    yaws = np.array([0, 0, 0, 0.1, 0, 0, 0])
    assert context(yaws)[:, 1:3].argmax(axis=0).tolist() == [3, 3]
    assert np.allclose(context(yaws - 0.1), context(yaws))
    assert np.allclose(context([0.1]), 0)


def test_someone_who_stands_is_larger_than_the_others_whose_heads_are_as_high():
    rows = [(60, 20), (120, 35), (200, 60)]
    seated = [[100.0 * at, top, 100 * at + width, top + width] for top, width in rows for at in range(4)]
    larger = context(np.zeros(13), np.array([*seated, [250, 70, 310, 260]]))[:, 0]
    assert larger[-1] > 0.5 > 0.3 > larger[:-1].max()
