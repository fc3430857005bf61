"""Find the people whom the user pointed at with --teacher-at."""

from dataclasses import dataclass

import numpy as np

from lessonlens.errors import RecordingError
from lessonlens.lesson.settings import TeacherHint
from lessonlens.media import Recording
from lessonlens.perception.detector import Detector
from lessonlens.recognition.candidates import SURVEY_PIXELS, person_at
from lessonlens.recognition.clothing import colours
from lessonlens.recognition.moment import PICTURE_SIDE


@dataclass(frozen=True)
class PointedAt:
    time_s: float
    box: np.ndarray
    clothes: np.ndarray


def shows_someone(hint: TeacherHint, recording: Recording, detector: Detector) -> bool:
    try:
        resolve_hint(hint, recording, detector)
    except RecordingError:
        return False
    return True


def resolve_hint(hint: TeacherHint, recording: Recording, detector: Detector) -> PointedAt:
    picture = recording.frame_at(hint.time_s).rgb(PICTURE_SIDE)
    point = np.array([hint.x, hint.y]) * picture.shape[1::-1]
    close_up = np.concatenate([point - max(picture.shape) / 6, point + max(picture.shape) / 6])
    for window in (None, close_up):
        people = detector.people(picture, pixels=SURVEY_PIXELS, window=window, min_score=0.3)
        if (row := person_at(people, *point)) is not None:
            return PointedAt(hint.time_s, people.boxes[row], colours(picture, people.boxes[row]))
    raise RecordingError(
        f"{recording.sources[0].path} shows nobody at {hint.x:g},{hint.y:g} at {hint.time_s:g} s. "
        "Point --teacher-at at the teacher's head or chest, in fractions of the frame from its top left."
    )
