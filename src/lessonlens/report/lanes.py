"""The lanes of the two timelines, as the plain data that static/lanes.js draws."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.measures.learning_state import BAND_EDGE
from lessonlens.measures.looks import look_spans
from lessonlens.measures.spans import bouts
from lessonlens.measures.statistics import Statistics
from lessonlens.measures.students import StudentStatistics, hands_up
from lessonlens.report.labels import describe

Lane = dict[str, Any]
FACET_TITLES = {"action": "Action", "place": "Place", "slides": "Slides", "speech": "Speech"}
_SHARE_COLOUR = "#41566b"  # one for all behaviours, as colours in these lanes stand for the teacher's actions
_MOST_BARS = 360  # about one for every two pixels


def teacher_lanes(lesson: Lesson, statistics: Statistics) -> list[Lane]:
    return [
        _facet_lane(lesson, statistics, facet) | {"title": title, "split": facet == "action"}
        for facet, title in FACET_TITLES.items()
    ]


def class_lanes(lesson: Lesson, statistics: Statistics) -> list[Lane]:
    students, measured = lesson.students, statistics.students
    if students is None or measured is None or measured.looks == 1:
        return []
    lanes = [_facet_lane(lesson, statistics, "action") | {"title": "Teacher"}, *_bar_lanes(lesson, students, measured)]
    if measured.score:
        steps = [(segment.start_s, segment.end_s, segment.mean) for segment in measured.score.segments]
        lanes.append({"kind": "curve", "title": "Class score", "edge": BAND_EDGE, "steps": np.round(steps, 2).tolist()})
    return lanes


def _facet_lane(lesson: Lesson, statistics: Statistics, facet: str) -> Lane:
    runs = bouts(lesson.teacher, facet)
    times = runs[["start_s", "end_s"]].to_numpy().round(2)
    series = [
        {"name": label.name, "colour": label.colour, "steps": times[runs["label"] == key].tolist()}
        for key, label in describe(facet, statistics.teacher[facet].labels).items()
    ]
    lane = {"kind": "spans", "series": series, "gaps": bool(runs["label"].isna().any())}
    if "confirmed" in lesson.teacher:
        confirmed = lesson.teacher[lesson.teacher["confirmed"].str.contains(facet)]
        lane["confirmed"] = confirmed[["start_s", "end_s"]].to_numpy().round(2).tolist()
    return lane


def _bar_lanes(lesson: Lesson, students: pd.DataFrame, measured: StudentStatistics) -> list[Lane]:
    at_once = students.groupby("time_s").size()
    times = at_once.index.to_numpy()
    looks = look_spans(times, lesson.info)
    breaks = looks["start_s"] > looks["end_s"].shift()
    bar = np.arange(len(times)) // math.ceil(len(times) / _MOST_BARS) + np.cumsum(breaks.to_numpy())
    bars = looks.groupby(bar).agg({"start_s": "min", "end_s": "max"})
    counts = students.groupby(["time_s", "behaviour"]).size().unstack(fill_value=0).groupby(bar).sum()
    percentages = 100 * counts.div(counts.sum(axis=1), axis=0)

    lanes = [
        _bar_lane(label.name, _SHARE_COLOUR, bars.assign(value=percentages[key]), top=100, unit="%")
        for key, label in describe("behaviour", measured.behaviours.shares).items()
    ]
    seen = bars.assign(value=at_once.groupby(bar).max())
    lanes.append(_bar_lane("Students seen", "#a9bccd", seen, top=measured.most_at_once))
    if measured.raised_hands and measured.raised_hands.raises:
        hands = bars.assign(value=hands_up(students).reindex(times, fill_value=0).groupby(bar).max())
        lanes.append(_bar_lane("Hands up", "#a8551f", hands, top=measured.raised_hands.most_at_once))
    return lanes


def _bar_lane(title: str, colour: str, bars: pd.DataFrame, *, top: int, unit: str = "") -> Lane:
    steps = bars.to_numpy("float64").round(2).tolist()
    return {"kind": "bars", "title": title, "colour": colour, "top": top, "unit": unit, "steps": steps}
