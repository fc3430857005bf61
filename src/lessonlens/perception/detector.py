"""Find people with a pretrained detector."""

import numpy as np

from lessonlens.lesson.boxes import overlaps, sizes
from lessonlens.perception.people import People, distinct
from lessonlens.perception.pictures import resized
from lessonlens.perception.runtime import open_graph
from lessonlens.perception.store import prepared

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
STRIDE = 32


class Detector:
    def __init__(self, model: str = DEFAULT_DETECTOR, device: str = "cpu") -> None:
        ready = prepared("detector", model)
        self.ref = ready.ref
        self._graph = open_graph("detector", ready, device)

    def people(
        self, picture: np.ndarray, *, pixels: int, window: np.ndarray | None = None, min_score: float = 0.5
    ) -> People:
        """The people in `picture`, or in a `window` of it, looked at with about this many `pixels`."""
        height, width = picture.shape[:2]
        whole = np.array([0, 0, width, height])
        x1, y1, x2, y2 = whole if window is None else np.clip(window, 0, [width, height] * 2).round().astype(int)
        size = np.array([x2 - x1, y2 - y1])
        scaled = np.maximum((size * np.sqrt(pixels / size.prod()) / STRIDE).round().astype(int), 1) * STRIDE
        scores, shapes, *_ = (out[0] for out in self._graph(resized(picture[y1:y2, x1:x2], *scaled)[None]))
        corners = np.hstack([shapes[:, :2] - shapes[:, 2:] / 2, shapes[:, :2] + shapes[:, 2:] / 2]).clip(0, 1)
        found = People(corners * np.tile(size, 2) + [x1, y1, x1, y1], scores)
        found = found[(scores >= min_score) & (sizes(found.boxes).min(axis=1) >= 2)]
        return found[distinct(found.scores, overlaps(found.boxes, found.boxes) > 0.7)]
