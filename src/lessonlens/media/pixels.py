"""From a picture as it was stored to ordinary pixels: size, colours, fields and orientation."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Self, cast

import av
import numpy as np
import numpy.typing as npt
from av.video.reformatter import VideoReformatter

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
    converted = _scaler(threading.get_ident(), size, gray).reformat(
        picture, *size, "gray" if gray else "rgb24", interpolation="AREA", dst_color_range="JPEG", threads=1
    )
    return cast(Pixels, converted.to_ndarray())


@lru_cache(maxsize=16)
def _scaler(thread: int, size: tuple[int, int], gray: bool) -> VideoReformatter:
    """A scaler is slow to set up for a new size, and two threads cannot share one."""
    return VideoReformatter()
