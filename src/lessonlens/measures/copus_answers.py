"""Lay any coding on the intervals of a COPUS sheet."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.agreement import Answers
from lessonlens.measures.coding import Coding, Event
from lessonlens.measures.copus import CODES, Code, Copus, Interval, Mark, codes_called
from lessonlens.measures.copus_rules import derived_marks, lesson_copus
from lessonlens.measures.naming import in_our_facets
from lessonlens.measures.slices import Slicing

COPUS = "COPUS"


def copus_answers(a: Coding, b: Coding, intervals: Sequence[Interval], slicing: Slicing) -> Answers:
    start_s, end_s = slicing.period(-math.inf, math.inf)
    intervals = [each for each in intervals if start_s <= (each.start_s + each.end_s) / 2 < end_s]
    marks_a, marks_b = (
        np.array([code.marks for code in _on_intervals(coding, intervals).codes], dtype=float) for coding in (a, b)
    )
    starts_s, ends_s = np.array([(each.start_s, each.end_s) for each in intervals]).reshape(-1, 2).T
    shared = ~np.isnan(marks_a + marks_b)
    coded_s = sum(_coded_s(coding, intervals, marks) for coding, marks in ((a, marks_a), (b, marks_b)))
    one_coder_s = max(0.0, coded_s - 2 * float((ends_s - starts_s) @ shared.any(axis=0)))
    names = [f"{code.actor} {code.name}" for code in CODES]
    return Answers(COPUS, names, starts_s, ends_s, marks_a == 1, marks_b == 1, shared, one_coder_s, intervals=True)


def _coded_s(coding: Coding, intervals: Sequence[Interval], marks: np.ndarray) -> float:
    if coding.sheet:
        return sum(each.end_s - each.start_s for each in coding.sheet.intervals)
    return float(np.dot([each.end_s - each.start_s for each in intervals], ~np.isnan(marks).all(axis=0)))


def _on_intervals(coding: Coding, intervals: Sequence[Interval]) -> Copus:
    if coding.lesson is not None:
        return lesson_copus(coding.lesson, intervals)
    if coding.sheet is not None:
        rows = {round(each.start_s): row for row, each in enumerate(coding.sheet.intervals)}
        found = [rows.get(round(each.start_s)) for each in intervals]
        marks = {
            Code(c.actor, c.code): [None if row is None else c.marks[row] for row in found] for c in coding.sheet.codes
        }
        return Copus.of(intervals, marks)
    return Copus.of(intervals, derived_marks(_timeline(in_our_facets(coding)), intervals) | _marked(coding, intervals))


def _marked(coding: Coding, intervals: Sequence[Interval]) -> dict[Code, list[Mark]]:
    """The marks of a coder who timed COPUS's own codes: whatever happened at any moment of an interval."""
    events: dict[Code, list[Event]] = {}
    for event in coding.events:
        codes = codes_called(event.label)
        if len(codes) > 1:
            codes = [code for word in event.facet.split() for code in codes_called(word + event.label)]
        if len(codes) == 1:
            events.setdefault(codes[0], []).append(event)
    first_s, last_s = coding.extent()

    def mark(starts: np.ndarray, ends: np.ndarray, interval: Interval) -> Mark:
        if ((starts < interval.end_s) & ((ends > interval.start_s) | (starts >= interval.start_s))).any():
            return 1
        return 0 if first_s < interval.end_s and interval.start_s < last_s else None

    times = {code: np.array([event[:2] for event in found]).T for code, found in events.items()}
    return {code: [mark(starts, ends, each) for each in intervals] for code, (starts, ends) in times.items()}


def _timeline(coding: Coding) -> pd.DataFrame:
    edges = np.unique([time for event in coding.events for time in event[:2]])
    edges = np.append(edges, edges[-1] + 1)  # so that a single moment makes a row too
    columns = {facet: np.full(len(edges) - 1, None) for facet in FACETS}
    for event in coding.events:
        if event.facet in columns:
            columns[event.facet][slice(*np.searchsorted(edges, event[:2]))] = event.label
    return pd.DataFrame({"start_s": edges[:-1], "end_s": edges[1:], **columns})
