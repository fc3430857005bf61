"""Where in the picture the teacher stood. Each camera shot is taken alone, as its picture shows another place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Spot:
    x: float  # the centre of a grid cell, in fractions of the frame
    y: float
    share: float  # of the shot


@dataclass(frozen=True)
class Shot:
    first_s: float
    last_s: float
    share: float  # of the time that the teacher was in view
    thirds: list[float]  # shares in the left, middle and right of the picture
    spots: list[Spot]


def longest_shots(positions: pd.DataFrame, *, most: int, grid: tuple[int, int]) -> list[Shot]:
    """Up to `most` shots in time order, with the centres of the teacher's boxes counted on a (columns, rows) grid."""
    longest = positions["shot"].value_counts().index[:most]
    return [_shot(positions[positions["shot"] == shot], len(positions), grid) for shot in sorted(longest)]


def _shot(boxes: pd.DataFrame, n_positions: int, grid: tuple[int, int]) -> Shot:
    x, y = ((boxes["x1"] + boxes["x2"]) / 2).clip(0, 1), ((boxes["y1"] + boxes["y2"]) / 2).clip(0, 1)
    shares = np.histogram2d(x, y, bins=grid, range=[(0, 1), (0, 1)])[0] / len(boxes)
    return Shot(
        first_s=float(boxes["time_s"].min()),
        last_s=float(boxes["time_s"].max()),
        share=len(boxes) / n_positions,
        thirds=(np.histogram(x, bins=3, range=(0, 1))[0] / len(boxes)).tolist(),
        spots=[Spot((i + 0.5) / grid[0], (j + 0.5) / grid[1], shares[i, j]) for i, j in np.argwhere(shares)],
    )
