"""What the rest of lessonlens sees of a recording, whatever its files are."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Literal

from lessonlens.errors import RecordingError, UsageError
from lessonlens.lesson.info import Source
from lessonlens.media.frame import Frame, Gap
from lessonlens.media.sound import Sound


class Recording(ABC):
    """One timeline from 0 to `duration_s`. It holds no file open, and several threads may read it at once."""

    kind: Literal["video", "photo", "time-lapse"]
    sources: tuple[Source, ...]
    frame_size: tuple[int, int]
    has_sound: bool = False
    # A line for each file that ends before its header says. What is there can be read; the rest is a `Gap`.
    problems: tuple[str, ...] = ()

    @property
    def duration_s(self) -> float:
        return self.sources[-1].start_s + self.sources[-1].duration_s

    def frames(self, *, every_s: float, start_s: float = 0.0, end_s: float | None = None) -> Iterator[Frame | Gap]:
        """Yield the frame on show at each tick `start_s + (k + 0.5) * every_s`, and a `Gap` for ticks without one.

        A gap covers the whole steps of the ticks that it replaces. Photos come once each, at their own times.
        """
        if not 0 < every_s < math.inf:
            raise UsageError(f"the time between frames must be above 0 s, not {every_s}")
        end_s = self._end_of_range(start_s, end_s)
        return _join_gaps(self._frames(every_s, start_s, end_s))

    def part(self, start_s: float, end_s: float | None) -> tuple[float, float]:
        """The start and end of what the recording has of a range. Raises `RecordingError` if it has none of it."""
        return start_s, self._end_of_range(start_s, end_s)

    def frame_at(self, time_s: float) -> Frame:
        """Return the frame on show at a time, or raise `RecordingError` if there is none."""
        frame = self._frame_at(time_s) if 0 <= time_s <= self.duration_s else None
        if frame is None:
            raise RecordingError(
                f"{self.sources[0].path} has no picture at {time_s:g} s of its {self.duration_s:.1f} s. "
                "Choose another moment."
            )
        return frame

    def sound(self, *, start_s: float = 0.0, end_s: float | None = None) -> Iterator[Sound]:
        """Yield the sound in order, in blocks of up to 20 s. Time without a sound track is left out."""
        return self._sound(start_s, self._end_of_range(start_s, end_s))

    @abstractmethod
    def _frames(self, every_s: float, start_s: float, end_s: float) -> Iterator[Frame | Gap]: ...

    @abstractmethod
    def _frame_at(self, time_s: float) -> Frame | None: ...

    def _sound(self, start_s: float, end_s: float) -> Iterator[Sound]:
        return iter(())

    def _end_of_range(self, start_s: float, end_s: float | None) -> float:
        if not 0 <= start_s <= (math.inf if end_s is None else end_s):
            raise UsageError(f"a range needs 0 <= start <= end, not {start_s} to {end_s}")
        if start_s >= self.duration_s > 0:
            raise RecordingError(
                f"{self.sources[0].path} ends at {self.duration_s:.1f} s, before the start at {start_s:g} s. "
                "Choose an earlier start (--from)."
            )
        return self.duration_s if end_s is None else min(end_s, self.duration_s)


def _join_gaps(items: Iterable[Frame | Gap]) -> Iterator[Frame | Gap]:
    gap = None
    for item in items:
        if isinstance(item, Gap):
            gap = Gap(gap.start_s, item.end_s) if gap else item
            continue
        if gap:
            yield gap
            gap = None
        yield item
    if gap:
        yield gap
