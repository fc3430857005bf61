"""The windows of a picture that the encoder is shown."""

import numpy as np

from lessonlens.lesson.boxes import centres, sizes

# Sides of the square around a person, in lengths of the person's box.
TIGHT, MEDIUM, WIDE = 1.15, 1.45, 1.9
# Sides of the square around a student, in spans of their upper body.
CLOSE, WITH_DESK = 1.05, 1.55


def around(box: np.ndarray, scale: float) -> np.ndarray:
    half = scale * sizes(box).max() / 2
    return np.concatenate([centres(box) - half, centres(box) + half])


def upper_body(box: np.ndarray, scale: float) -> np.ndarray:
    """A student's head, arms and desk, whether or not the box reaches down to the feet."""
    width, height = sizes(box)
    span = np.clip(np.sqrt(width * height), 0.9 * width, 1.35 * width)
    centre = np.array([centres(box)[0], box[1] + (0.25 + 0.16 * scale) * span])
    return np.concatenate([centre - scale * span / 2, centre + scale * span / 2])


def scene(picture: np.ndarray) -> list[np.ndarray]:
    """The picture's upper parts, where a small screen shows better, and the whole. The first tells most."""
    fractions = np.array([(0, 0, 1, 0.62), (0, 0, 0.6, 0.7), (0.4, 0, 1, 0.7), (0, 0, 1, 1)])
    return list(fractions * (picture.shape[1::-1] * 2))
