"""A recording made of photos: a single one, or a time-lapse."""

import bisect
import itertools
import math
import statistics
from collections.abc import Iterator, Sequence

from lessonlens.lesson.info import Source
from lessonlens.lesson.settings import Region
from lessonlens.media.files import fingerprint
from lessonlens.media.frame import Frame, Gap, View
from lessonlens.media.limits import MAX_DURATION_S, check_duration
from lessonlens.media.photo_file import PhotoFile, damaged_photo
from lessonlens.media.recording import Recording


class PhotoRecording(Recording):
    def __init__(self, photos: Sequence[PhotoFile], exclude: tuple[Region, ...], every_s: float) -> None:
        if len(photos) == 1:
            if photos[0].load() is None:
                raise damaged_photo(photos[0].path)
            self.kind, edges_s = "photo", [0.0, 0.0]
        else:
            self.kind = "time-lapse"
            edges_s = _capture_edges(photos) or [index * every_s for index in range(len(photos) + 1)]
        check_duration(photos[-1].path, edges_s[-1])
        self.sources = tuple(
            Source(
                path=photo.path.resolve(), fingerprint=fingerprint(photo.path), start_s=start, duration_s=end - start
            )
            for photo, (start, end) in zip(photos, itertools.pairwise(edges_s), strict=True)
        )
        self.frame_size = max((photo.size for photo in photos), key=math.prod)
        self._photos = photos
        self._edges_s = edges_s
        self._view = View(self.frame_size, exclude)

    def _frames(self, every_s: float, start_s: float, end_s: float) -> Iterator[Frame | Gap]:
        taken_in_range = [index for index, time_s in enumerate(self._edges_s[:-1]) if start_s <= time_s < end_s]
        for index in taken_in_range or [self._index_at(start_s)]:
            time_s = min(max(self._edges_s[index], start_s), end_s)
            yield self._frame(index, time_s) or Gap(time_s, min(self._edges_s[index + 1], end_s))

    def _frame_at(self, time_s: float) -> Frame | None:
        return self._frame(self._index_at(time_s), time_s)

    def _index_at(self, time_s: float) -> int:
        return bisect.bisect_right(self._edges_s, time_s, hi=len(self._photos)) - 1

    def _frame(self, index: int, time_s: float) -> Frame | None:
        picture = self._photos[index].load()
        return None if picture is None else Frame(time_s, picture, self._photos[index].orientation, self._view)


def _capture_edges(photos: Sequence[PhotoFile]) -> list[float] | None:
    """When each photo was taken and when the last one ends, if their capture times can be those of one lesson."""
    taken = [photo.taken for photo in photos if photo.taken]
    if len(taken) < len(photos):
        return None
    times_s = [(time - taken[0]).total_seconds() for time in taken]
    steps_s = [later - earlier for earlier, later in itertools.pairwise(times_s)]
    end_s = times_s[-1] + statistics.median(steps_s)
    return [*times_s, end_s] if min(steps_s) > 0 and end_s <= MAX_DURATION_S else None
