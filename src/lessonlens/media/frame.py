"""One moment of a recording: a picture that is converted on demand, or a stretch without one."""

import math
from dataclasses import dataclass

import av
import numpy as np

from lessonlens.lesson.settings import Region
from lessonlens.media.pixels import Orientation, Pixels, to_pixels


@dataclass(frozen=True)
class Gap:
    """A stretch where the picture is damaged or missing."""

    start_s: float
    end_s: float


@dataclass(frozen=True)
class View:
    """What all frames of a recording share, even when its files or streams change size."""

    size: tuple[int, int]
    exclude: tuple[Region, ...]


class Frame:
    """An upright picture with square pixels and the excluded regions blanked. Any thread may use it, at any time."""

    def __init__(self, time_s: float, picture: av.VideoFrame, orientation: Orientation, view: View) -> None:
        self.time_s = time_s
        self.size = view.size
        self._picture = picture
        self._orientation = orientation
        self._exclude = view.exclude

    def rgb(self, max_side: int | None = None) -> Pixels:
        """Return a new array (height, width, 3), shrunk so that neither side passes `max_side`."""
        return self._convert(max_side, gray=False)

    def gray(self, max_side: int) -> Pixels:
        """Return a new array (height, width) of brightness from 0 to 255, shrunk like `rgb`."""
        return self._convert(max_side, gray=True)

    def _convert(self, max_side: int | None, *, gray: bool) -> Pixels:
        scale = 1.0 if max_side is None else min(1.0, max_side / max(self.size))
        size = max(1, round(self.size[0] * scale)), max(1, round(self.size[1] * scale))
        stored = to_pixels(self._picture, self._orientation.turn_size(size), gray=gray)
        pixels = np.array(self._orientation.turn(stored), order="C")
        self._blank(pixels)
        return pixels

    def _blank(self, pixels: Pixels) -> None:
        height, width = pixels.shape[:2]
        source_width, source_height = self._orientation.turn_size((self._picture.width, self._picture.height))
        # Scaling spreads a pixel over its neighbours, and colour is shared by up to four, so the blank reaches further.
        reach = 12 if self._picture.interlaced_frame else 6
        margin_x, margin_y = 2 + reach * width / source_width, 2 + reach * height / source_height
        for region in self._exclude:
            rows = slice(max(0, math.floor(region.y1 * height - margin_y)), math.ceil(region.y2 * height + margin_y))
            columns = slice(max(0, math.floor(region.x1 * width - margin_x)), math.ceil(region.x2 * width + margin_x))
            pixels[rows, columns] = 0
