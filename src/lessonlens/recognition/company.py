"""A person's box, and whether anyone is with them."""

from dataclasses import dataclass

import numpy as np

from lessonlens.lesson.boxes import overlap, sizes
from lessonlens.perception.people import People

WITHIN_REACH = 0.05  # closeness; every labelled exchange with a student has at least 0.1
BESIDE = 0.5


@dataclass(frozen=True)
class Found:
    box: np.ndarray
    within_reach: bool = False  # of somebody, seated or not
    beside: bool = False  # somebody stands next to them


def with_company(people: People, box: np.ndarray) -> Found:
    others = people.boxes[(people.scores > 0.5) & (overlap(people.boxes, box) < 0.55)]
    width, height = sizes(box)
    apart = np.linalg.norm(np.maximum(others[:, :2] - box[2:], box[:2] - others[:, 2:]).clip(0), axis=1) / width
    below = (others[:, 1] - box[1]) / height
    # Someone much nearer to the camera, or far behind, only seems close: their size gives them away.
    unlike = np.log(sizes(others)[:, 0] / (0.85 * width)) / 0.6
    closeness = np.exp(-((apart / 0.4) ** 2) - unlike**2 - ((below - 0.45).clip(0) / 0.25) ** 2)
    standing = (np.abs(below) < 0.35) & (np.abs(others[:, 3] - box[3]) < 0.25 * height) & (apart < 0.5)
    return Found(box, bool((closeness > WITHIN_REACH).any()), bool((standing & (closeness > BESIDE)).any()))
