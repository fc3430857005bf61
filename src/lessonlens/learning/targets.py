"""What is known about each example, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lessonlens.learning.samples import Example


@dataclass(frozen=True)
class Targets:
    allowed: np.ndarray  # (n, labels): true for the right label, or for each that will do
    recordings: np.ndarray  # (n,): a number per recording
    groups: np.ndarray  # (n,): a number per teacher or room; a recording of no known group is its own
    ratings: np.ndarray  # (n,): NaN where nobody gave one

    @classmethod
    def of(cls, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        recordings = _numbered([example.recording for example in examples])
        named = _numbered([example.group or example.recording for example in examples])
        # Two groups that share a recording cannot be kept apart, so they are one.
        links = coo_array((np.ones(len(named)), (named, len(named) + recordings)), shape=(2 * len(named),) * 2)
        return cls(
            np.array([[label in example.labels for label in labels] for example in examples]),
            recordings,
            connected_components(links, directed=False)[1][named],
            np.array([example.rating for example in examples], np.float32),
        )

    def __len__(self) -> int:
        return len(self.allowed)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.allowed[rows], self.recordings[rows], self.groups[rows], self.ratings[rows])

    def evidence(self, tempering: float) -> np.ndarray:
        """How much each example counts, given the others with its group and label."""
        kinds = self.groups * self.allowed.shape[1] + self.allowed.argmax(axis=1)
        _, kind, counts = np.unique(kinds, return_inverse=True, return_counts=True)
        return np.asarray(counts[kind] ** -float(tempering), np.float32)


def _numbered(names: list[str]) -> np.ndarray:
    return pd.factorize(np.array(names, object))[0]
