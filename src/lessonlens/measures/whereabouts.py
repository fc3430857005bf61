"""Where in the picture the teacher stood. Each camera shot is taken alone, as its picture shows another place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.measures.spans import label_at


@dataclass(frozen=True)
class Spot:
    x: float  # the centre of a grid cell, in fractions of the frame
    y: float
    place: str
    share: float  # of the shot


@dataclass(frozen=True)
class Shot:
    first_s: float
    last_s: float
    share: float  # of the time that the teacher was in view
    thirds: list[float]  # shares in the left, middle and right of the picture
    spots: list[Spot]  # largest first


def longest_shots(lesson: Lesson, *, most: int, grid: tuple[int, int]) -> list[Shot]:
    """Up to `most` shots in time order, with the centres of the teacher's boxes counted on a (columns, rows) grid."""
    places = label_at(lesson.teacher, "place", lesson.positions["time_s"])
    positions = lesson.positions.assign(place=places.fillna(UNCERTAIN))
    longest = positions["shot"].value_counts().index[:most]
    return [_shot(positions[positions["shot"] == shot], len(positions), grid) for shot in sorted(longest)]


def _shot(boxes: pd.DataFrame, n_positions: int, grid: tuple[int, int]) -> Shot:
    x, y = ((boxes["x1"] + boxes["x2"]) / 2).clip(0, 1), ((boxes["y1"] + boxes["y2"]) / 2).clip(0, 1)
    cells = pd.DataFrame({"x": _cell_centres(x, grid[0]), "y": _cell_centres(y, grid[1]), "place": boxes["place"]})
    shares = cells.value_counts(normalize=True).reset_index()
    return Shot(
        first_s=float(boxes["time_s"].min()),
        last_s=float(boxes["time_s"].max()),
        share=len(boxes) / n_positions,
        thirds=(np.histogram(x, bins=3, range=(0, 1))[0] / len(boxes)).tolist(),
        spots=[Spot(*row) for row in shares.itertuples(index=False)],
    )


def _cell_centres(fractions: pd.Series[float], n_cells: int) -> pd.Series[float]:
    return ((fractions * n_cells // 1).clip(upper=n_cells - 1) + 0.5) / n_cells
