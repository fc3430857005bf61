"""A recording made of video files that follow one another."""

import itertools
import math
from collections.abc import Iterator, Sequence

from lessonlens.lesson.info import Source
from lessonlens.lesson.settings import Region
from lessonlens.media.container import COPY_AGAIN
from lessonlens.media.files import fingerprint
from lessonlens.media.frame import Frame, Gap, View
from lessonlens.media.limits import check_duration
from lessonlens.media.recording import Recording
from lessonlens.media.sampling import pictures_at
from lessonlens.media.sound import Sound, read_sound
from lessonlens.media.ticks import Ticks
from lessonlens.media.video_file import VideoFile


class VideoRecording(Recording):
    def __init__(self, files: Sequence[VideoFile], exclude: tuple[Region, ...]) -> None:
        self.kind = "video"
        self._files = files
        self._starts_s = [0.0, *itertools.accumulate(file.timeline.duration_s for file in files[:-1])]
        self.sources = tuple(
            Source(
                path=file.path.resolve(),
                fingerprint=fingerprint(file.path),
                start_s=start_s,
                duration_s=file.timeline.duration_s,
            )
            for file, start_s in zip(files, self._starts_s, strict=True)
        )
        check_duration(files[-1].path, self.duration_s)
        self.frame_size = max((file.size for file in files), key=math.prod)
        self.has_sound = any(file.sound_indices for file in files)
        self.problems = tuple(
            f"{file.path} is incomplete: it stops at {file.timeline.cut_at_s:.1f} s "
            f"of {file.timeline.duration_s:.1f} s. {COPY_AGAIN}"
            for file in files
            if file.timeline.cut_at_s is not None
        )
        self._view = View(self.frame_size, exclude)

    def _frames(self, every_s: float, start_s: float, end_s: float) -> Iterator[Frame | Gap]:
        ticks = Ticks.across(start_s, end_s, every_s)
        for index, frame in enumerate(self._sample(ticks)):
            step_end_s = end_s if index == ticks.count - 1 else start_s + (index + 1) * every_s
            yield frame or Gap(start_s + index * every_s, step_end_s)

    def _frame_at(self, time_s: float) -> Frame | None:
        [frame] = self._sample(Ticks(time_s, 1.0, 1))
        return frame

    def _sample(self, ticks: Ticks) -> Iterator[Frame | None]:
        edges = [*(ticks.count_before(start_s) for start_s in self._starts_s), ticks.count]
        for file, start_s, (first, stop) in zip(self._files, self._starts_s, itertools.pairwise(edges), strict=True):
            if first < stop:
                own_ticks = Ticks(ticks.time_s(first) - start_s, ticks.every_s, stop - first)
                for index, picture in enumerate(pictures_at(file, own_ticks), first):
                    yield None if picture is None else Frame(ticks.time_s(index), picture, file.orientation, self._view)

    def _sound(self, start_s: float, end_s: float) -> Iterator[Sound]:
        for file, offset_s in zip(self._files, self._starts_s, strict=True):
            own_start_s, own_end_s = max(start_s - offset_s, 0), min(end_s - offset_s, file.timeline.duration_s)
            if own_start_s < own_end_s:
                for sound in read_sound(file, own_start_s, own_end_s):
                    yield Sound(sound.start_s + offset_s, sound.samples)
