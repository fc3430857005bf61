"""What was seen of the teacher at one moment."""

from dataclasses import dataclass

import numpy as np


@dataclass(slots=True)
class Sight:
    """Only some moments are examined. A field that is None was not, and is filled in from its neighbours later."""

    time_s: float
    take: int
    shot: int
    present: float | None = None  # the probability that the teacher is in view
    box: np.ndarray | None = None  # in pixels; None when not in view
    anchored: np.ndarray | None = None  # the box with the camera's movement taken out
    within_reach: bool | None = None  # of somebody else
    beside: bool | None = None  # somebody stands next to the teacher
    stir: float | None = None  # the share of the upper body that changed since the moment before
    action: np.ndarray | None = None  # probabilities, as the heads order them
    place: np.ndarray | None = None
    slides: np.ndarray | None = None

    @property
    def in_view(self) -> bool | None:
        return None if self.present is None else self.box is not None
