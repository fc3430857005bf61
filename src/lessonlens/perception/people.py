"""The people found in one picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class People:
    """Parallel arrays with a row per person. An empty room has no rows."""

    boxes: np.ndarray  # (n, 4): x1, y1, x2, y2 in pixels
    scores: np.ndarray  # (n,): the detector's probability that this is a person

    def __post_init__(self) -> None:
        if self.boxes.shape != (len(self.scores), 4):
            raise ValueError(f"{len(self.scores)} people need as many boxes, got {self.boxes.shape}")

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | list[int] | slice) -> Self:
        return type(self)(self.boxes[rows], self.scores[rows])

    @classmethod
    def joined(cls, groups: Sequence[People]) -> Self:
        return cls(
            np.concatenate([group.boxes for group in groups]),
            np.concatenate([group.scores for group in groups]),
        )


def distinct(scores: np.ndarray, same: np.ndarray) -> list[int]:
    """The rows left, best first, once each that is the `same` (n, n) as a better one is dropped."""
    kept: list[int] = []
    for row in np.argsort(-scores, kind="stable"):
        if not same[row, kept].any():
            kept.append(int(row))
    return kept
