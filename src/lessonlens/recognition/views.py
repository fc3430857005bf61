"""The windows of a picture that the encoder is shown."""

import numpy as np

from lessonlens.perception.people import centres, sizes

# Sides of the square around a person, in lengths of the person's box.
TIGHT, MEDIUM, WIDE = 1.15, 1.45, 1.9


def around(box: np.ndarray, scale: float) -> np.ndarray:
    half = scale * sizes(box).max() / 2
    return np.concatenate([centres(box) - half, centres(box) + half])


def whole(picture: np.ndarray) -> np.ndarray:
    return np.array([0, 0, picture.shape[1], picture.shape[0]], float)
