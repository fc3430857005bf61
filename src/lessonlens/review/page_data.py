"""What the page is sent: the model's guesses once, and the small state of the corrections after every change."""

import numpy as np
import pandas as pd

from lessonlens.lesson.corrected import review_of
from lessonlens.lesson.corrections import Relearning
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import BOX
from lessonlens.lesson.vocabulary import BEHAVIOUR, FACETS
from lessonlens.measures.spans import bouts
from lessonlens.report.lanes import FACET_TITLES
from lessonlens.review.codes import codes
from lessonlens.review.workspace import Snapshot

BOX_UNITS = 10_000  # whole numbers are quicker to write and to read


def guesses_data(snapshot: Snapshot) -> dict[str, object]:
    lesson, info = snapshot.guessed, snapshot.guessed.info
    return {
        "id": _guesses_id(snapshot),
        "name": info.name,
        "kind": info.kind,
        "range": [info.start_s, info.end_s if info.duration_s else 1],  # a photo is shown as one second
        "aspect": info.frame_size[0] / info.frame_size[1],
        "lookEvery": info.settings.student_every_s,
        "titles": FACET_TITLES,
        "spans": {facet: _spans(lesson, facet) for facet in FACETS},
        "boxUnits": BOX_UNITS,
        "teacher": _boxes(lesson.positions) | {"shots": lesson.positions["shot"].tolist()},
        "students": None if lesson.students is None or lesson.students.empty else _students(lesson.students),
    }


def state_data(snapshot: Snapshot) -> dict[str, object]:
    analysis, corrections, confirmed = snapshot.analysis, snapshot.corrections, snapshot.confirmed
    review = review_of(snapshot.guessed, analysis.anchors, corrections, confirmed, snapshot.relearning)
    hints = corrections.teacher_hints()
    return {
        "revision": corrections.revision,
        "guesses": _guesses_id(snapshot),
        "spans": confirmed.spans,
        "splits": confirmed.splits,
        "behaviours": list(confirmed.behaviours.items()),
        "removedSeats": sorted(confirmed.removed_seats),
        "codes": {facet: codes(facet, labels, corrections) for facet, labels in analysis.labels.items()},
        "undo": corrections.done[-1].title if corrections.done else None,
        "redo": corrections.undone[-1].title if corrections.undone else None,
        "hints": [hint.model_dump() for hint in hints],
        "hintsFollowed": hints == snapshot.guessed.info.pointed_at,
        "relearningLapsed": snapshot.relearning is None and any(corrections.edits(Relearning)),
        "review": review.model_dump(),
    }


def _guesses_id(snapshot: Snapshot) -> str:
    return f"{snapshot.analysis.id}-{snapshot.relearning.guesses if snapshot.relearning else ''}"


def _spans(lesson: Lesson, facet: str) -> list[tuple[float, float, str | None]]:
    runs = bouts(lesson.teacher, facet).round(3)
    labels = [label if isinstance(label, str) else None for label in runs["label"]]
    return list(zip(runs["start_s"], runs["end_s"] if lesson.info.duration_s else [1], labels, strict=True))


def _boxes(table: pd.DataFrame) -> dict[str, object]:
    """The boxes of the look at `times[i]` are the rows from `firsts[i]` to `firsts[i + 1]`."""
    times, firsts = np.unique(table["time_s"], return_index=True)
    boxes = (table[list(BOX)].to_numpy("float64") * BOX_UNITS).round().astype(int)
    return {"times": times.tolist(), "firsts": [*firsts.tolist(), len(table)], "boxes": boxes.ravel().tolist()}


def _students(students: pd.DataFrame) -> dict[str, object]:
    guesses, labels = pd.factorize(students[BEHAVIOUR])
    return _boxes(students) | {"seats": students["seat"].tolist(), "guesses": guesses.tolist(), "labels": list(labels)}
