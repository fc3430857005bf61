"""What the page may see of a lesson's recording. Excluded regions are blanked here, never merely covered there."""

from functools import cached_property
from pathlib import Path
from typing import Literal

import cv2

from lessonlens.errors import RecordingError
from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.kept import playable_copy
from lessonlens.media import Recording, open_recording
from lessonlens.media.container import format_of, open_container
from lessonlens.review.relocating import is_in_place

STILL_SIDE = 1920
# What every current browser plays: by container, its media type and codecs.
_PLAYABLE = {"mov": ("video/mp4", {"h264", "aac", "mp3"}), "matroska": ("video/webm", {"vp8", "vp9", "opus", "vorbis"})}
_IN_STEP_S = 0.1


class Footage:
    def __init__(self, folder: Path, info: LessonInfo) -> None:
        self.info, self.copy = info, playable_copy(folder, info)
        self._found = {source.path for source in info.sources if is_in_place(source)}

    @property
    def missing(self) -> Path | None:
        """A file of the recording that was not there when the review began, or has gone since."""
        paths = (source.path for source in self.info.sources)
        return next((path for path in paths if path not in self._found or not path.exists()), None)

    @cached_property
    def recording(self) -> Recording:
        if self.missing:
            raise RecordingError(
                f"{self.missing} has moved or changed. Start the review again with --recording and its new path."
            )
        paths, settings = [source.path for source in self.info.sources], self.info.settings
        return open_recording(paths, exclude=settings.exclude, photo_every_s=settings.student_every_s)

    @property
    def state(self) -> Literal["copy", "missing", "stills", "original", "unplayable"]:
        if self.copy.exists():
            return "copy"
        if self.missing:
            return "missing"
        return "stills" if self.info.kind != "video" else "original" if self._original_type else "unplayable"

    def video(self) -> tuple[Path, str] | None:
        """The file for the browser to play, and its media type."""
        if self.state == "original" and self._original_type:
            return self.info.sources[0].path, self._original_type
        return (self.copy, "video/mp4") if self.state == "copy" else None

    def still(self, time_s: float) -> bytes:
        picture = self.recording.frame_at(min(time_s, self.recording.duration_s)).rgb(STILL_SIDE)
        return cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()

    @cached_property
    def _original_type(self) -> str | None:
        """The recording's media type, if a browser may have all of it and would show what the models saw."""
        if self.info.settings.exclude or len(self.info.sources) > 1:
            return None
        with open_container(self.info.sources[0].path) as container:
            media_type, codecs = _PLAYABLE.get(format_of(container), (None, set()))
            videos, sounds = container.streams.video, container.streams.audio
            plain = (
                len(videos) == 1
                and len(sounds) <= 1
                and all(s.codec_context and s.codec_context.codec.canonical_name in codecs for s in (*videos, *sounds))
                and videos[0].codec_context.pix_fmt in ("yuv420p", "yuvj420p")
                and abs((videos[0].start_time or 0) * float(videos[0].time_base or 0)) <= _IN_STEP_S
                and container.duration is not None  # without one, a browser cannot seek
            )
        return media_type if plain else None
