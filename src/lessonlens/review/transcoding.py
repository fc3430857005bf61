"""Make a copy of a recording that every browser plays, from the same blanked frames that the models saw."""

import heapq
import uuid
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from lessonlens.lesson.placement import SCRATCH_PREFIX, explaining_write_errors
from lessonlens.media import SAMPLE_RATE, Frame, Recording
from lessonlens.review.jobs import Progress

FPS = 10
SIDE = 1280
_H264 = {"preset": "superfast", "crf": "27", "g": str(2 * FPS), "bf": "0"}  # close key frames make seeking quick
_SCRATCH = f"{SCRATCH_PREFIX}playable-"


def write_playable_copy(recording: Recording, start_s: float, end_s: float, path: Path, progress: Progress) -> None:
    """The copy's time 0 is the recording's `start_s`. A damaged stretch is black."""
    scratch = path.with_name(f"{_SCRATCH}{uuid.uuid4().hex}")
    scale = min(1, SIDE / max(recording.frame_size))
    with explaining_write_errors(path.parent):
        for abandoned in path.parent.glob(f"{_SCRATCH}*"):
            abandoned.unlink()
        try:
            with av.open(f"file:{scratch}", "w", format="mp4") as container:
                video = container.add_stream("libx264", FPS, _H264, pix_fmt="yuv420p")
                size = video.codec_context
                size.width, size.height = (max(2, round(side * scale / 2) * 2) for side in recording.frame_size)
                sound = container.add_stream("aac", SAMPLE_RATE, layout="mono") if recording.has_sound else None
                pictures, sounds = _pictures(recording, start_s, end_s), _sounds(recording, start_s, end_s)
                for frame in heapq.merge(pictures, sounds, key=lambda frame: frame.time or 0):
                    if isinstance(frame, av.VideoFrame):
                        container.mux(video.encode(frame))
                        progress(frame.time or 0, end_s - start_s)
                    elif sound:
                        container.mux(sound.encode(frame))
                container.mux([*video.encode(), *(sound.encode() if sound else ())])
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def _pictures(recording: Recording, start_s: float, end_s: float) -> Iterator[av.VideoFrame | av.AudioFrame]:
    black = np.zeros((16, 16, 3), np.uint8)
    number = 0
    for item in recording.frames(every_s=1 / FPS, start_s=start_s, end_s=end_s):
        shown = [item.rgb(SIDE)] if isinstance(item, Frame) else [black] * round((item.end_s - item.start_s) * FPS)
        for pixels in shown:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, FPS)
            number += 1
            yield frame


def _sounds(recording: Recording, start_s: float, end_s: float) -> Iterator[av.VideoFrame | av.AudioFrame]:
    """The sound, with silence wherever there is none: players close up a hole, and then run out of step."""
    done = 0
    for sound in recording.sound(start_s=start_s, end_s=end_s):
        silence = round((sound.start_s - start_s) * SAMPLE_RATE) - done
        seconds = (np.zeros(min(SAMPLE_RATE, left), np.float32) for left in range(silence, 0, -SAMPLE_RATE))
        for samples in (*seconds, sound.samples):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), "fltp", "mono")
            frame.sample_rate, frame.pts, frame.time_base = SAMPLE_RATE, done, Fraction(1, SAMPLE_RATE)
            done += len(samples)
            yield frame
