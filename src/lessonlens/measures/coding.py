"""A coding: what one coder, a person or lessonlens, marked in one recording. Every reader gives this type."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import pandas as pd

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, ACTIONS, BEHAVIOURS, FACETS, NO, PLACES, UNCERTAIN, YES
from lessonlens.measures.copus import Copus
from lessonlens.measures.looks import look_spans
from lessonlens.measures.spans import bouts

STUDENTS = "students"  # the facet that holds the commonest behaviour in each look
VOCABULARIES = {
    "action": (*ACTIONS, ABSENT, UNCERTAIN),
    "place": tuple(PLACES),
    "slides": (YES, NO),
    "speech": (YES, NO),
    STUDENTS: (*BEHAVIOURS, UNCERTAIN),
}


class Event(NamedTuple):
    """One code over [start, end), in seconds from the recording's start. A point event ends where it starts."""

    start_s: float
    end_s: float
    label: str
    facet: str = ""  # a tier, a category or a column
    subject: str = ""
    modifier: str = ""


class LinkedFile(NamedTuple):
    """One file of the recording, and where it starts on the coding's timeline: None if the coding does not say."""

    path: Path
    start_s: float | None = 0.0


@dataclass(frozen=True, eq=False)
class Coding:
    name: str  # of the observation, task or sheet, where a file holds several
    events: tuple[Event, ...]
    recordings: tuple[LinkedFile, ...] = ()
    exhaustive: bool = False  # a gap was not coded; otherwise it may mean that nothing happened
    sheet: Copus | None = None  # of a COPUS sheet, whose events are its marks and so lack its blanks
    lesson: Lesson | None = None  # of lessonlens's own coding
    warnings: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for event in self.events:
            if not -math.inf < event.start_s <= event.end_s < math.inf:
                raise ValueError(f"{event.label!r} cannot last from {event.start_s:g} s to {event.end_s:g} s")

    def by_facet(self) -> dict[str, list[Event]]:
        facets: dict[str, list[Event]] = {}
        for event in self.events:
            facets.setdefault(event.facet, []).append(event)
        return facets

    def with_events(self, events: Iterable[Event]) -> Self:
        return replace(self, events=tuple(events))

    def extent(self) -> tuple[float, float]:
        """From the first start to the last end. There must be an event."""
        return min(event.start_s for event in self.events), max(event.end_s for event in self.events)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.events), columns=list(Event._fields))


def label_key(name: str) -> str:
    """The same for "Raising hand" and "raising_hand "."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def lesson_coding(lesson: Lesson) -> Coding:
    """A lesson's bouts, with each facet's in time order. What was not measured is a gap."""
    events = [event for facet in FACETS for event in _bout_events(lesson.teacher, facet)]
    recordings = tuple(LinkedFile(source.path, source.start_s) for source in lesson.info.sources)
    return Coding(lesson.info.name, (*events, *_class_events(lesson)), recordings, exhaustive=True, lesson=lesson)


def coding_schemes(coding: Coding) -> dict[str, list[str]]:
    """The labels to offer a person who edits each facet: those in use and, unless they are all foreign, ours."""
    schemes = {}
    for facet, events in coding.by_facet().items():
        used, ours = dict.fromkeys(event.label for event in events), VOCABULARIES.get(facet, ())
        answers = used.keys() - {ABSENT, UNCERTAIN}
        schemes[facet] = list(dict.fromkeys([*(() if answers and answers.isdisjoint(ours) else ours), *used]))
    return schemes


def _bout_events(spans: pd.DataFrame, facet: str) -> Iterator[Event]:
    for start_s, end_s, label in bouts(spans, facet).dropna().itertuples(index=False):
        yield Event(start_s, end_s, label, facet)


def _class_events(lesson: Lesson) -> list[Event]:
    if lesson.students is None or lesson.students.empty:
        return []
    commonest = lesson.students.groupby(["time_s", "behaviour"]).size().unstack(fill_value=0).idxmax(axis="columns")
    spans = look_spans(commonest.index.to_numpy(), lesson.info).assign(label=commonest)
    return joined(Event(start_s, end_s, label, STUDENTS) for start_s, end_s, label in spans.itertuples(index=False))


def joined(events: Iterable[Event]) -> list[Event]:
    """One facet's events in time order, with neighbours that touch and agree made one."""
    result: list[Event] = []
    for event in sorted(events):
        if result and result[-1].label == event.label and result[-1].end_s >= event.start_s:
            result[-1] = result[-1]._replace(end_s=max(event.end_s, result[-1].end_s))
        else:
            result.append(event)
    return result
