"""What a network is shown: a stretch of a recording, and a place in its picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lessonlens.learning.disturbances import Disturbance
from lessonlens.lesson.settings import Region
from lessonlens.media import Recording

Subject = Literal["teacher", "student", "frame"]
Box = tuple[float, float, float, float]  # x1, y1, x2, y2 in fractions of the upright frame

SHORTEST_S = 1.0  # a briefer action does not name its chunk


@dataclass(frozen=True, eq=False)
class Footage:
    recording: Recording
    exclude: tuple[Region, ...] = ()  # what `recording` was opened with

    @property
    def path(self) -> Path:
        return self.recording.sources[0].path

    @property
    def fingerprint(self) -> str:
        return "+".join(source.fingerprint for source in self.recording.sources)

    @property
    def is_video(self) -> bool:
        return self.recording.kind == "video"

    def window_around(self, time_s: float, window_s: float) -> tuple[float, float]:
        """The stretch that stands for one moment; in a photo, just that moment."""
        if not self.is_video:
            return time_s, time_s
        start_s = max(min(time_s - window_s / 2, self.recording.duration_s - window_s), 0)
        return start_s, min(start_s + window_s, self.recording.duration_s)


@dataclass(frozen=True)
class Sample:
    footage: Footage
    start_s: float
    end_s: float  # the same as the start for a still
    box: Box | None = None  # None is the whole frame
    mirrored: bool = False
    disturbance: Disturbance | None = None

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    @property
    def height(self) -> float:
        """How high in the frame the box's centre is: 0 at the bottom, 1 at the top."""
        return 0.5 if self.box is None else 1 - (self.box[1] + self.box[3]) / 2

    @property
    def key(self) -> Sequence[object]:
        """Everything that decides what this sample shows."""
        where = [round(float(value), 5) for value in (self.start_s, self.end_s, *(self.box or ()))]
        blanked = [region.model_dump() for region in self.footage.exclude]
        return self.footage.fingerprint, blanked, where, self.mirrored, self.disturbance


@dataclass(frozen=True)
class Example:
    sample: Sample
    labels: tuple[str, ...]  # any of them is right; none for footage that nobody labelled
    group: str | None = None  # the teacher or room, if known
    rating: float | None = None  # a person's learning-state score, from -1 to 1

    @property
    def recording(self) -> str:
        return self.sample.footage.fingerprint


def windows_in(start_s: float, end_s: float, window_s: float) -> list[tuple[float, float]]:
    """As many whole windows as fit into a span, evenly spread; the span itself if it is shorter than one."""
    count = max(int((end_s - start_s) / window_s + 1e-6), 1)
    share_s = (end_s - start_s) / count
    slack_s = max(share_s - window_s, 0) / 2
    return [(start_s + index * share_s + slack_s, start_s + (index + 1) * share_s - slack_s) for index in range(count)]
