"""The random views of a sample that STNA learns to treat alike."""

import json
import zlib
from dataclasses import replace

import numpy as np

from lessonlens.learning.disturbances import Disturbance
from lessonlens.learning.samples import Sample
from lessonlens.perception.pictures import cropped

SMALLEST_CROP = {"person": 0.85, "frame": 0.6}  # of the side; a person's crop has no hands to spare
JITTER = 0.4


class CropAndJitter(Disturbance):
    """`strength` is the most that the crop's side may lose."""

    def applied_to(self, clip: np.ndarray) -> np.ndarray:
        """One draw serves every frame, so that motion is kept."""
        rng, side = np.random.default_rng(self.seed), clip.shape[1]
        kept = side * (1 - self.strength * rng.random())
        corner = rng.uniform(0, side - kept, 2)
        pixels = np.stack([cropped(frame, np.concatenate([corner, corner + kept]), side) for frame in clip])
        brightness, contrast, saturation = rng.uniform(1 - JITTER, 1 + JITTER, 3).tolist()
        # Turning the colours round changes clothes and walls, and leaves poses as they are.
        colours = np.roll(np.eye(3), rng.integers(3), axis=0)
        mixing = brightness * contrast * (saturation * colours + (1 - saturation) / 3)
        jittered = pixels @ mixing.astype(np.float32) + brightness * (1 - contrast) * float(pixels.mean())
        return np.asarray(jittered.clip(0, 255).astype(np.uint8))


def view_of(sample: Sample, number: int) -> Sample:
    """A random part of the sample's time, cropped, jittered and perhaps mirrored.

    The draw depends on the sample and `number` alone, so every run finds the view's features in the cache.
    """
    rng = np.random.default_rng([zlib.crc32(json.dumps(sample.key).encode()), number])
    length_s = (sample.end_s - sample.start_s) * 2 / 3
    start_s = sample.start_s + rng.random() * length_s / 2
    change = CropAndJitter("view", 1 - SMALLEST_CROP["person" if sample.box else "frame"], int(rng.integers(2**31)))
    return replace(sample, start_s=start_s, end_s=start_s + length_s, mirrored=rng.random() < 0.5, disturbance=change)
