"""From a picture as it was stored to ordinary pixels: size, colours, fields and orientation."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Self, cast

import av
import cv2
import numpy as np
import numpy.typing as npt
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from lessonlens.media.hdr import is_hdr, tone_map

Pixels = npt.NDArray[np.uint8]


@dataclass(frozen=True)
class Orientation:
    """The steps that make a stored picture upright, in this order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Self:
        matrix = picture.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        # The stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def turn_size(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self.transpose else size

    def turn(self, pixels: Pixels) -> Pixels:
        if self.transpose:
            pixels = pixels.swapaxes(0, 1)
        return pixels[:: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]


def to_pixels(picture: av.VideoFrame, size: tuple[int, int], *, gray: bool) -> Pixels:
    """Scale a picture, still as it was stored, to full-range RGB or brightness."""
    if picture.interlaced_frame:
        picture = _top_field(picture)
    if not is_hdr(picture):
        return _scale(picture, size, "gray" if gray else "rgb24")
    rgb = tone_map(_scale(picture, size, "rgb24"), picture.color_trc)
    return cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)) if gray else rgb


def _scale(picture: av.VideoFrame, size: tuple[int, int], format: str) -> Pixels:
    scaler = _scaler(threading.get_ident(), size, format)
    scaled = scaler.reformat(picture, *size, format, interpolation="AREA", dst_color_range="JPEG", threads=1)
    return cast(Pixels, scaled.to_ndarray())


def _top_field(picture: av.VideoFrame) -> av.VideoFrame:
    """Keep every second row: one moment, with neither combs nor ghosts, and no need of the frames around it."""
    field = av.VideoFrame(picture.width, (picture.height + 1) // 2, picture.format.name)
    for name in ("colorspace", "color_range", "color_trc", "color_primaries"):
        setattr(field, name, getattr(picture, name))
    for source, target in zip(picture.planes, field.planes, strict=True):
        shared = min(source.line_size, target.line_size)
        _rows(target)[:, :shared] = _rows(source)[::2, :shared]
    return field


def _rows(plane: VideoPlane) -> Pixels:
    return np.asarray(plane, np.uint8).reshape(plane.height, -1)


@lru_cache(maxsize=16)
def _scaler(thread: int, size: tuple[int, int], format: str) -> VideoReformatter:
    """A scaler is slow to set up for a new size, and two threads cannot share one."""
    return VideoReformatter()
