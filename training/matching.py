"""Pair labelled students with the people who were found."""

import numpy as np
import pandas as pd

from lessonlens.lesson.boxes import centres, overlaps, sizes

MIN_OVERLAP = 0.3  # a labelled box covers the upper body, and a found one the whole person


def match(labelled: pd.DataFrame, found: np.ndarray) -> dict[int, int]:
    """From positions in `labelled` to rows of `found`, best pairs first. All boxes are in fractions of the frame."""
    boxes = labelled[["x1", "y1", "x2", "y2"]].to_numpy()
    points = centres(boxes)[:, None]
    inside = ((found[:, :2] <= points) & (points <= found[:, 2:])).all(axis=2)
    heads = found[:, :2] + sizes(found) * [0.5, 0.2]
    overlap = overlaps(boxes, found)
    by_head, by_body = inside / (1e-6 + np.linalg.norm(points - heads, axis=2)), overlap * (overlap >= MIN_OVERLAP)
    fit = np.where((labelled.kind == "head").to_numpy()[:, None], by_head, by_body)
    matches: dict[int, int] = {}
    while fit.any():
        row, column = np.unravel_index(fit.argmax(), fit.shape)
        matches[int(row)] = int(column)
        fit[row], fit[:, column] = 0, 0
    return matches
