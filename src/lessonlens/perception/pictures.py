"""Cut and scale pictures for the models."""

import cv2
import numpy as np


def resized(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    shrinks = width < picture.shape[1]
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def cropped(picture: np.ndarray, window: np.ndarray, side: int) -> np.ndarray:
    """The part of `picture` in `window` (x1, y1, x2, y2) as a square of `side`; black beyond the picture's edge."""
    height, width = picture.shape[:2]
    scale = side / np.maximum(window[2:] - window[:2], 1)
    x1, y1, x2, y2 = np.clip(window, 0, [width, height] * 2).round().astype(int)
    left, top, right, bottom = ((np.array([[x1, y1], [x2, y2]]) - window[:2]) * scale).round().clip(0, side).flat
    crop = np.zeros((side, side, 3), np.uint8)
    if x2 > x1 and y2 > y1 and right > left and bottom > top:
        part = resized(picture[y1:y2, x1:x2], int(right - left), int(bottom - top))
        crop[int(top) : int(bottom), int(left) : int(right)] = part
    return crop
