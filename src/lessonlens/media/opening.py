"""From the files of a recording to a `Recording`."""

import math
from collections.abc import Sequence
from pathlib import Path

from lessonlens.errors import RecordingError, UsageError
from lessonlens.lesson.settings import Region
from lessonlens.media.photo_file import PhotoFile, probe_photo
from lessonlens.media.photos import PhotoRecording
from lessonlens.media.recording import Recording
from lessonlens.media.video import VideoRecording
from lessonlens.media.video_file import VideoFile, probe_video

DEFAULT_PHOTO_EVERY_S = 15.0


def open_recording(
    paths: Sequence[Path], *, exclude: Sequence[Region] = (), photo_every_s: float | None = None
) -> Recording:
    """Open a video, a photo, videos that follow one another, or the photos of a time-lapse.

    `photo_every_s` spaces photos that lack capture times. Raises `RecordingError` for a file that cannot be analysed.
    """
    if not paths:
        raise UsageError("a recording needs at least one file")
    if photo_every_s is not None and not 0 < photo_every_s < math.inf:
        raise UsageError(f"the time between photos must be above 0 s, not {photo_every_s}")
    files = [probe_photo(path) or probe_video(path) for path in paths]
    photos = [file for file in files if isinstance(file, PhotoFile)]
    videos = [file for file in files if isinstance(file, VideoFile)]
    if photos and videos:
        raise RecordingError(
            f"{photos[0].path} is a photo and {videos[0].path} is a video, so they cannot be joined. "
            "Join only videos or only photos."
        )
    if videos:
        return VideoRecording(videos, tuple(exclude))
    return PhotoRecording(photos, tuple(exclude), photo_every_s or DEFAULT_PHOTO_EVERY_S)
