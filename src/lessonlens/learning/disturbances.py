"""The four disturbances of the dual-branch paper's robustness table. The paper gives no strengths; these are ours."""

import math
from typing import NamedTuple

import cv2
import numpy as np

STRENGTHS = {
    "lighting": (0.2, 0.4, 0.6),  # the change in gain, up or down
    "pose": (5.0, 15.0, 25.0),  # degrees of rotation and shear
    "occlusion": (0.1, 0.25, 0.4),  # the share of the crop that is covered
    "blur": (1.0, 2.0, 4.0),  # the Gaussian's sigma, for a crop of 224 pixels
}


class Disturbance(NamedTuple):
    kind: str
    strength: float
    seed: int

    def applied_to(self, clip: np.ndarray) -> np.ndarray:
        """Disturb every frame of (frames, height, width, 3) in the same way."""
        rng, (height, width) = np.random.default_rng(self.seed), clip.shape[1:3]
        signed = self.strength * rng.choice([-1, 1], 2)
        if self.kind == "lighting":
            return np.asarray((clip * (1 + signed[0])).round().clip(0, 255).astype(np.uint8))
        if self.kind == "blur":
            return np.stack([cv2.GaussianBlur(frame, (0, 0), self.strength * width / 224) for frame in clip])
        if self.kind == "pose":
            slant = math.tan(math.radians(signed[1]))
            shear = np.array([[1, slant, -slant * height / 2], [0, 1, 0], [0, 0, 1]])
            warp = cv2.getRotationMatrix2D((width / 2, height / 2), signed[0], 1) @ shear
            return np.stack([cv2.warpAffine(frame, warp, (width, height)) for frame in clip])
        rows, columns = (round(side * math.sqrt(self.strength)) for side in (height, width))
        top, left = rng.integers(height - rows + 1), rng.integers(width - columns + 1)
        covered = clip.copy()
        covered[:, top : top + rows, left : left + columns] = 128
        return covered
