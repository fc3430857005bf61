"""The largest inputs that are accepted. All lie well above real lessons."""

from pathlib import Path

from lessonlens.errors import RecordingError

MAX_HOURS = 24
MAX_DURATION_S = MAX_HOURS * 3600
MAX_FRAME_SIDE = 8192
MAX_PHOTO_MEGAPIXELS = 80


def check_duration(path: Path, duration_s: float) -> None:
    if duration_s > MAX_DURATION_S:
        raise RecordingError(f"{path} runs past the limit of {MAX_HOURS} hours. Cut the recording into lessons.")


def check_frame_size(path: Path, size: tuple[int, int]) -> None:
    if max(size) > MAX_FRAME_SIDE:
        raise RecordingError(
            f"{path} has frames of {size[0]} x {size[1]} pixels, past the limit of {MAX_FRAME_SIDE} a side. "
            "Export it at 4K or smaller."
        )
