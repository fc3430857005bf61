"""The frames of the room's heatmap, as the plain data that static/room.js draws."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.measures.students import StudentStatistics, camera_views
from lessonlens.report.labels import describe

_MOST_MARKS = 30_000  # over all frames; past it, a frame takes in several looks, which keeps the page small


def room_data(lesson: Lesson, students: pd.DataFrame, measured: StudentStatistics) -> dict[str, Any]:
    labels = describe("behaviour", measured.behaviours.shares)
    rows = students.assign(
        frame=pd.factorize(students["time_s"])[0] // math.ceil(len(students) / _MOST_MARKS),
        view=camera_views(students),
        behaviour=pd.Categorical(students["behaviour"], categories=list(labels)).codes,
    )
    # Seats of two views do not lie in one picture, so a frame that holds a cut shows the view before it.
    rows = rows[rows["view"] == rows.groupby("frame")["view"].transform("min")]
    times = rows.groupby("frame").agg(first=("time_s", "min"), last=("time_s", "max"), view=("view", "min"))
    marks = _marks(rows, with_score=measured.score is not None)
    return {
        "aspect": lesson.info.frame_size[0] / lesson.info.frame_size[1],
        "views": measured.views,
        "behaviours": [
            {"name": label.name, "colour": label.colour, "code": code}
            for label, code in zip(labels.values(), _short_codes(labels), strict=True)
        ],
        "frames": [
            {
                "first": round(first, 2),
                "last": round(last, 2),
                "view": int(view) + 1,
                "marks": frame.to_numpy().tolist(),
            }
            for (first, last, view), (_, frame) in zip(times.to_numpy(), marks.groupby(level=0), strict=True)
        ],
    }


def _marks(rows: pd.DataFrame, *, with_score: bool) -> pd.DataFrame:
    """By frame: seat, x, y and width in thousandths, commonest behaviour and, if wanted, mean score in hundredths."""
    keys = ["frame", "seat"]
    means = rows.groupby(keys).mean(numeric_only=True)
    tallies = rows.groupby([*keys, "behaviour"]).size().sort_values(kind="stable")
    marks = pd.DataFrame(
        {
            "x": 500 * (means["x1"] + means["x2"]),
            "y": 500 * (means["y1"] + means["y2"]),
            "width": 1000 * (means["x2"] - means["x1"]),
            "behaviour": tallies.reset_index("behaviour")["behaviour"].groupby(keys).last(),
        }
    )
    if with_score:
        marks["score"] = 100 * means["score"]
    return marks.round().astype(int).reset_index("seat")


def _short_codes(labels: Iterable[str]) -> list[str]:
    """Two letters for each label, or its number where those are taken."""
    codes: list[str] = []
    for label in labels:
        code = "?" if label == UNCERTAIN else label[:2].capitalize()
        codes.append(f"#{len(codes) + 1}" if code in codes else code)
    return codes
