"""Small pictures of samples, for a person to judge a category by."""

import cv2

from lessonlens.discovery.result import Excerpt
from lessonlens.errors import RecordingError
from lessonlens.learning.clips import ClipCutter, Sampling
from lessonlens.learning.samples import Footage, Sample
from lessonlens.media import open_recording

PERSON_SIZE, FRAME_SIZE = (176, 176), (168, 224)
TYPICAL, BORDERLINE = 8, 4  # pictures per category in the report


def picture_of(excerpt: Excerpt, sampling: Sampling) -> bytes:
    """The middle frame as a JPEG, with the excluded regions blanked. Raises `RecordingError` if there is none."""
    footage = Footage(open_recording([excerpt.path], exclude=excerpt.exclude), excerpt.exclude)
    if footage.fingerprint != excerpt.fingerprint:
        raise RecordingError(f"{excerpt.path} has changed. Run `lessonlens discover` again.")
    middle_s = (excerpt.start_s + excerpt.end_s) / 2
    cutter = ClipCutter(sampling.model_copy(update={"frames": 1}))
    size = PERSON_SIZE if excerpt.box else FRAME_SIZE
    picture = cutter.cut(Sample(footage, middle_s, middle_s, excerpt.box), size, stretched=False)[0]
    return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
