"""One sampled frame, with where the camera was pointing."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from lessonlens.lesson.boxes import areas
from lessonlens.media import Frame

PICTURE_SIDE = 1920  # the teacher's crops are cut from a picture of at most this size
THUMBNAIL_SIDE = 480
NOTICEABLE = 11  # grey levels: more than sensor noise and compression leave in a blurred thumbnail


@dataclass(frozen=True, eq=False)
class Glimpse:
    """What is cheap to remember of a moment. Boxes are in pixels of a picture of `size`."""

    time_s: float
    size: tuple[int, int]
    thumbnail: np.ndarray
    take: int  # rises at each cut
    shot: int  # rises at each cut, and whenever the camera has moved far
    to_take: np.ndarray  # (3, 3): from this thumbnail to the first one of the take

    def anchored(self, boxes: np.ndarray) -> np.ndarray:
        """Where the boxes would be had the camera not moved since the take began."""
        return self._transformed(boxes, self.to_take)

    def placed(self, anchored: np.ndarray) -> np.ndarray:
        """The inverse of `anchored`."""
        return self._transformed(anchored, np.linalg.inv(self.to_take))

    def aligned(self, earlier: Glimpse) -> np.ndarray:
        """An earlier thumbnail as the camera would show it now, filled up from this one."""
        before, warp = self.thumbnail.copy(), (np.linalg.inv(self.to_take) @ earlier.to_take)[:2]
        return cv2.warpAffine(earlier.thumbnail, warp, before.shape[::-1], before, borderMode=cv2.BORDER_TRANSPARENT)

    def changes_since(self, earlier: Glimpse) -> np.ndarray:
        """Which thumbnail pixels have changed, apart from what the camera's movement explains."""
        if np.array_equal(self.to_take, earlier.to_take):
            return np.asarray(cv2.absdiff(self.thumbnail, earlier.thumbnail) > NOTICEABLE)
        before = self.aligned(earlier)
        # The match is only good to a pixel, so a pixel may take any of its neighbours' values.
        near = np.ones((3, 3), np.uint8)
        brighter = cv2.subtract(self.thumbnail, cv2.dilate(before, near))
        darker = cv2.subtract(cv2.erode(before, near), self.thumbnail)
        return np.asarray(np.maximum(brighter, darker) > NOTICEABLE)

    def changed_share(self, changes: np.ndarray, box: np.ndarray, within: np.ndarray | None = None) -> float:
        """The changed area inside `within` (by default the box), as a share of the box's area."""
        changed = np.count_nonzero(changes[self.pixels_of(box if within is None else within)])
        return float(changed / max(areas(box) * self._shrink**2, 1))

    def pixels_of(self, box: np.ndarray) -> tuple[slice, slice]:
        x1, y1, x2, y2 = (box * self._shrink).round().clip(0).astype(int)
        return slice(y1, y2), slice(x1, x2)

    @property
    def _shrink(self) -> float:
        return float(self.thumbnail.shape[1] / self.size[0])

    def _transformed(self, boxes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
        corners = boxes.reshape(-1, 2, 2)
        centre = corners.mean(axis=1, keepdims=True)
        zoom = np.hypot(*matrix[:2, 0])
        moved = centre @ matrix[:2, :2].T + matrix[:2, 2] / self._shrink
        return np.asarray(moved + (corners - centre) * zoom).reshape(boxes.shape)


@dataclass(frozen=True, eq=False)
class Moment(Glimpse):
    frame: Frame

    @cached_property
    def picture(self) -> np.ndarray:
        return self.frame.rgb(PICTURE_SIDE)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Once a moment has been watched only its glimpse is read, so a checkpoint leaves the pixels out.
        return Glimpse, tuple(vars(self.glimpse()).values())

    def glimpse(self) -> Glimpse:
        return Glimpse(self.time_s, self.size, self.thumbnail, self.take, self.shot, self.to_take)


def picture_size(frame_size: tuple[int, int]) -> tuple[int, int]:
    shrink = min(1.0, PICTURE_SIDE / max(frame_size))
    return max(1, round(frame_size[0] * shrink)), max(1, round(frame_size[1] * shrink))
