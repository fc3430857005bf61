"""How a student holds their head and arms. The image-text encoder names things well, but sees posture poorly."""

from collections.abc import Sequence

import numpy as np

from lessonlens.perception.backbone import Backbone
from lessonlens.perception.pictures import cropped

DEFAULT_BACKBONE = "facebook/dinov2-small"
PARTS = 3  # the head, the arms and the whole


class Posture:
    def __init__(self, model: str, device: str = "cpu") -> None:
        self._backbone = Backbone(model, device)
        self.ref = self._backbone.ref
        self.width = PARTS * self._backbone.widths[0]

    def embed(self, picture: np.ndarray, windows: Sequence[np.ndarray]) -> np.ndarray:
        """A row per window, each of which shows a student from the top of the head to the desk."""
        return np.array([self._parts(cropped(picture, window, self._backbone.side)) for window in windows]).reshape(
            -1, self.width
        )

    def _parts(self, crop: np.ndarray) -> np.ndarray:
        whole, *_, patches = (output[0] for output in self._backbone.describe(crop[None]))
        patches = patches / np.linalg.norm(patches, axis=-1, keepdims=True)
        cells = len(patches)
        head = patches[cells // 12 : 7 * cells // 12, cells // 4 : -(cells // 4)]
        arms = patches[7 * cells // 12 :, cells // 12 : cells - cells // 12]
        return np.concatenate([head.mean(axis=(0, 1)), arms.mean(axis=(0, 1)), 0.7 * whole])
