"""S-T analysis: the lesson sampled at a fixed step as teacher-led (T) or student activity (S)."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import NO, YES
from lessonlens.measures.spans import label_at, ratio

UNKNOWN = "?"
PRACTICE_RT, LECTURE_RT, DIALOGUE_CH = 0.3, 0.7, 0.4
LessonType = Literal["practice", "lecture", "dialogue", "mixed"]
_TEACHER_LED = ("writing", "erasing", "pointing", "operating", "showing", "bowing")


@dataclass(frozen=True)
class STAnalysis:
    step_s: float
    samples: str  # T, S or ? for each step
    n: int  # without the unknown ones
    unknown: int
    rt: float | None
    ch: float | None
    type: LessonType | None


def st_analysis(samples: str, step_s: float) -> STAnalysis:
    n = len(samples) - samples.count(UNKNOWN)
    switches = sum(pair in (("T", "S"), ("S", "T")) for pair in pairwise(samples))
    rt, ch = ratio(samples.count("T"), n), ratio(switches, n)
    kind = None if rt is None or ch is None else _lesson_type(rt, ch)
    return STAnalysis(step_s, samples, n, len(samples) - n, rt, ch, kind)


def lesson_st(lesson: Lesson, step_s: float | None = None) -> STAnalysis:
    """An estimate, as the facets do not tell who speaks. Each step is sampled at its middle."""
    step_s = step_s or lesson.info.settings.st_step_s
    times = pd.Series(np.arange(lesson.info.start_s + step_s / 2, lesson.info.end_s, step_s))
    facets = (label_at(lesson.teacher, facet, times) for facet in ("action", "place", "speech"))
    return st_analysis("".join(map(_sample, *facets, strict=True)), step_s)


def _sample(action: object, place: object, speech: object) -> str:
    if action in _TEACHER_LED:
        return "T"
    if action == "interacting" or (action == "walking" and place == "among"):
        return "S"
    if action in ("explaining", "walking") and speech == NO:
        return "S"
    if action == "explaining" or (action == "walking" and place == "front" and speech == YES):
        return "T"
    return UNKNOWN


def _lesson_type(rt: float, ch: float) -> LessonType:
    # The regions overlap, so the order matters.
    if rt <= PRACTICE_RT:
        return "practice"
    if rt >= LECTURE_RT:
        return "lecture"
    return "dialogue" if ch >= DIALOGUE_CH else "mixed"
