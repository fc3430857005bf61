"""Cut a sample's frames out of its recording, the same way in training and in use."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from lessonlens.errors import RecordingError
from lessonlens.learning.samples import Sample
from lessonlens.lesson.boxes import centres, sizes
from lessonlens.lesson.settings import Frozen
from lessonlens.media import Frame
from lessonlens.perception.pictures import cropped
from lessonlens.recognition.moment import PICTURE_SIDE
from lessonlens.recognition.views import MEDIUM, around, upper_body

Side = Annotated[int, Field(ge=16)]
Margins = Annotated[
    tuple[PositiveFloat, ...], Field(min_length=1), BeforeValidator(lambda given: np.ravel(given).tolist())
]


class Sampling(Frozen):
    window_s: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 3.0
    frames: PositiveInt = 4
    # The side of the square around a person, in lengths of their box. Successive frames take these in turn.
    margins: Margins = (MEDIUM,)
    upper_body: bool = False  # the square is around the head, arms and desk, however far down the box reaches
    size: tuple[Side, Side] = (120, 180)  # height and width, for the networks that read pixels


class ClipCutter:
    """It keeps the frames last read, which all the students of one look share."""

    def __init__(self, sampling: Sampling) -> None:
        self._sampling = sampling
        self._stretch: object = None
        self._pictures: list[np.ndarray] = []

    def cut(self, sample: Sample, size: tuple[int, int], *, stretched: bool) -> np.ndarray:
        """RGB crops (frames, height, width, 3). Raises `RecordingError` if no frame can be decoded.

        A whole frame is either `stretched` to `size`, as encoders saw pictures in their training, or fitted and padded.
        """
        margins, (height, width) = self._sampling.margins, size
        side, crops = max(size), []
        top, left = (side - height) // 2, (side - width) // 2
        for index, picture in enumerate(self._read(sample)):
            window = np.array([0, 0, *picture.shape[1::-1]], float)
            if sample.box is not None:
                box = np.multiply(sample.box, np.tile(window[2:], 2))
                window = (upper_body if self._sampling.upper_body else around)(box, margins[index % len(margins)])
            if not stretched:
                half = (sizes(window) / [width, height]).max() * side / 2
                window = np.concatenate([centres(window) - half, centres(window) + half])
            crops.append(cropped(picture, window, side)[top : top + height, left : left + width])
        clip = np.stack(crops)[:, :, :: -1 if sample.mirrored else 1]
        return np.ascontiguousarray(clip if sample.disturbance is None else sample.disturbance.applied_to(clip))

    def _read(self, sample: Sample) -> list[np.ndarray]:
        stretch = sample.footage, sample.start_s, sample.end_s
        if stretch != self._stretch:
            frames = frames_of(sample, self._sampling.frames)
            pictures = {frame: frame.rgb(PICTURE_SIDE) for frame in set(frames)}
            self._stretch, self._pictures = stretch, [pictures[frame] for frame in frames]
        return self._pictures


def frame_times(sample: Sample, count: int) -> np.ndarray:
    """The middles of `count` equal parts of the sample, in seconds from its start."""
    return (np.arange(count) + 0.5) * (sample.end_s - sample.start_s) / count


def frames_of(sample: Sample, count: int) -> Sequence[Frame]:
    """The frames on show at `frame_times`. A damaged one is replaced by the nearest that is whole."""
    recording, length_s = sample.footage.recording, sample.end_s - sample.start_s
    if not length_s:
        return [recording.frame_at(sample.start_s)] * count
    read = recording.frames(every_s=length_s / count, start_s=sample.start_s, end_s=sample.end_s)
    frames = [frame for frame in read if isinstance(frame, Frame)]
    if not frames:
        raise RecordingError(f"{sample.footage.path} has no picture from {sample.start_s:g} to {sample.end_s:g} s.")
    times_s = np.array([frame.time_s - sample.start_s for frame in frames])
    return [frames[np.abs(times_s - time_s).argmin()] for time_s in frame_times(sample, count)]
