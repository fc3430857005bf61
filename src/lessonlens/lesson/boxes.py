"""The geometry of boxes: arrays that end in x1, y1, x2, y2."""

import numpy as np


def sizes(boxes: np.ndarray) -> np.ndarray:
    return np.asarray(boxes[..., 2:] - boxes[..., :2])


def centres(boxes: np.ndarray) -> np.ndarray:
    return np.asarray((boxes[..., 2:] + boxes[..., :2]) / 2)


def areas(boxes: np.ndarray) -> np.ndarray:
    return np.asarray(sizes(boxes).prod(axis=-1))


def intersection(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area shared by boxes that broadcast together."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    return np.asarray(sides.clip(0).prod(axis=-1))


def overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union of boxes that broadcast together."""
    shared = intersection(first, second)
    return np.asarray(shared / np.maximum(areas(first) + areas(second) - shared, 1e-12))


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The `overlap` of each of `first` (n, 4) with each of `second` (m, 4), as (n, m)."""
    return overlap(first[:, None], second)
