"""How each person stands out from the others, by their boxes alone. A teacher is usually the one on their feet."""

import numpy as np

from lessonlens.lesson.boxes import areas, centres, intersection, sizes
from lessonlens.perception.people import People

CUES = (
    "highest", "people_higher", "tallest", "people_taller", "rise_above_neighbours", "height_over_neighbours",
    "clearance", "space_around", "slimness", "covered", "detector_score", "crowd", "height", "top", "cut_off",
    "off_centre", "likeness_to_a_peer",
)  # fmt: skip


def prominence(people: People, frame_size: tuple[int, int]) -> np.ndarray:
    """A row of `CUES` per person. None depends on the picture's resolution."""
    boxes, count = people.boxes, len(people)
    if not count:
        return np.zeros((0, len(CUES)))
    width, height = sizes(boxes).T
    top, extent = boxes[:, 1], np.sqrt(areas(boxes))
    sure = people.scores >= min(0.7, people.scores.max())
    others = sure & ~np.eye(count, dtype=bool)
    heads = np.column_stack([centres(boxes)[:, 0], top])
    distance = np.linalg.norm(heads - heads[:, None], axis=2) / extent[:, None]
    nearness = others / (distance + 0.5) ** 3
    nearness /= np.maximum(nearness.sum(axis=1, keepdims=True), 1e-9)
    below = top - top[:, None]
    higher, taller = (others & (below < 0)).sum(axis=1), (others & (height > height[:, None])).sum(axis=1)
    cues = {
        "highest": higher == 0,
        "people_higher": np.log1p(higher),
        "tallest": taller == 0,
        "people_taller": np.log1p(taller),
        "rise_above_neighbours": ((nearness * below).sum(axis=1) / extent).clip(-2, 2),
        "height_over_neighbours": (nearness * np.log(height[:, None] / height)).sum(axis=1).clip(-1.5, 1.5),
        "clearance": np.where(others, below / height[:, None], 1).min(axis=1).clip(-1, 0.5),
        "space_around": np.log(np.where(others, distance, 4).min(axis=1).clip(0.1, 4)),
        "slimness": np.log(height / width),
        "covered": (intersection(boxes[:, None], boxes) * others).max(axis=1) / areas(boxes),
        "detector_score": np.log(people.scores / (1.001 - people.scores)),
        "crowd": np.full(count, np.log(sure.sum())),
        "height": np.log(height / frame_size[1]),
        "top": top / frame_size[1],
        "cut_off": boxes[:, 3] > 0.98 * frame_size[1],
        "likeness_to_a_peer": (
            others * np.exp(-8 * (np.abs(below) + np.abs(height - height[:, None])) / (height + height[:, None]))
        ).max(axis=1),
        "off_centre": np.abs(heads[:, 0] / frame_size[0] - 0.5),
    }
    return np.column_stack([cues[name] for name in CUES])
