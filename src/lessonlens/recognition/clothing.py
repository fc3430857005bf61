"""The colours that a person wears: enough to find them again in one recording, and useless beyond it."""

import cv2
import numpy as np

from lessonlens.lesson.boxes import sizes
from lessonlens.perception.pictures import cropped

CHEST = np.array([0.25, 0.15, 0.75, 0.6])  # of the box


def colours(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    """A unit vector. Its dot product with another is 1 for the same colours and 0 for none in common."""
    chest = cropped(picture, np.tile(box[:2], 2) + CHEST * np.tile(sizes(box), 2), 24)
    lab = cv2.cvtColor(chest, cv2.COLOR_RGB2Lab).reshape(-1, 3)
    counts, _ = np.histogramdd(lab.clip([0, 84, 84], [255, 171, 171]), (8, 11, 11), [(0, 256), (84, 172), (84, 172)])
    # Spread over neighbouring bins, as light differs across a room.
    for axis in range(3):
        padded = np.pad(counts, [(int(axis == each),) * 2 for each in range(3)])
        counts = np.lib.stride_tricks.sliding_window_view(padded, 3, axis) @ [0.15, 0.7, 0.15]
    return np.asarray(np.sqrt(counts / counts.sum()).ravel())
