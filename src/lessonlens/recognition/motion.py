"""The actions that a still cannot show: walking, and erasing as against writing."""

import numpy as np
from scipy.ndimage import percentile_filter
from scipy.special import expit

from lessonlens.lesson.boxes import sizes

WALKING_PACE, PACE_SPREAD = 0.22, 0.035  # body heights per second; 0.22 is about 0.4 m/s
WRITING_STIR = 0.45  # the most that a writer's surroundings usually change in half a second, in areas of their box
ERASING_PER_STIR = 6.0


def pace(times: np.ndarray, boxes: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The speed at times `at` of a person with these `boxes`, in their own heights per second."""
    if len(times) < 2:
        return np.zeros(len(at))
    width, height = sizes(boxes).T
    # A desk may hide the legs, and an arm may widen the box; a body is a little over three narrow widths tall.
    body = np.maximum(percentile_filter(height, 50, size=7), 3.2 * percentile_filter(width, 15, size=15))
    before, after = (np.clip(at + shift, times[0], times[-1]) for shift in (-0.75, 0.75))
    start, end = (np.column_stack([np.interp(when, times, side) for side in boxes.T]) for when in (before, after))
    moved = (end - start) / np.interp(at, times, body)[:, None]
    # A gesture moves one edge of the box; a step moves the opposite one the same way.
    sideways, down = _agreed(moved[:, 0], moved[:, 2]), _agreed(moved[:, 1], moved[:, 3])
    grown = np.log(sizes(end) / sizes(start))
    nearer = _agreed(grown[:, 0], grown[:, 1]) * (np.abs(moved[:, 3]) > np.abs(moved[:, 1]))
    return np.asarray(np.sqrt(sideways**2 + down**2 + (2 * nearer) ** 2) / np.maximum(after - before, 1.0))


def with_motion(poses: np.ndarray, labels: tuple[str, ...], paces: np.ndarray, stirs: np.ndarray) -> np.ndarray:
    """Probabilities of `labels` and then of walking, from those that single frames gave."""
    poses = poses.copy()
    writing, erasing = labels.index("writing"), labels.index("erasing")
    at_board = poses[:, writing] + poses[:, erasing]
    sweeps = (stirs - WRITING_STIR).clip(-0.3, 0.5) * (paces < WALKING_PACE / 2)
    log_odds = np.log(poses[:, erasing] + 1e-9) - np.log(poses[:, writing] + 1e-9) + ERASING_PER_STIR * sweeps
    poses[:, erasing], poses[:, writing] = at_board * expit(log_odds), at_board * expit(-log_odds)
    # Someone who points or shows a thing while stepping aside is still doing that; only a brisk walk overrules it.
    needed = np.where(np.array(labels) == "explaining", WALKING_PACE, 1.6 * WALKING_PACE)
    walking = poses * 0.9 * expit((paces[:, None] - needed) / PACE_SPREAD)
    return np.column_stack([poses - walking, walking.sum(axis=1)])


def _agreed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(first * second > 0, np.minimum(np.abs(first), np.abs(second)), 0)
