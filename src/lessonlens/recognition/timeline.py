"""Join the sights of the teacher into the tables of a lesson."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lessonlens.lesson.result import POSITION_COLUMNS, TEACHER_COLUMNS
from lessonlens.lesson.vocabulary import ABSENT, FACETS, UNCERTAIN
from lessonlens.recognition.heads import Heads
from lessonlens.recognition.motion import pace, with_motion
from lessonlens.recognition.sights import Sight
from lessonlens.recognition.smoothing import runs, steady

ALONE = 0.1  # how much less likely `interacting` is with nobody within reach
LONGEST_HIDDEN = 4  # steps: a teacher who is lost for 2 s was hidden or missed, and has not left
MIN_CONFIDENCE = 0.35  # below this the likeliest action is wrong about twice as often as right


def teacher_table(
    sights: Sequence[Sight], edges: np.ndarray, speech: np.ndarray | None, heads: Heads, *, moving: bool
) -> pd.DataFrame:
    """Label the step between each two `edges`, and merge equal neighbours. A step without a sight is uncertain."""
    labels = np.full((len(edges) - 1, len(FACETS)), "", dtype=object)
    labels[:, 0], labels[:, 3] = UNCERTAIN, "" if speech is None else speech
    confidence = np.full(len(labels), np.nan)
    steps = (np.searchsorted(edges, [sight.time_s for sight in sights], side="right") - 1).clip(0, len(labels) - 1)
    unbroken = (
        runs(steps - np.arange(len(steps))) if moving and sights else [slice(i, i + 1) for i in range(len(steps))]
    )
    for part in unbroken:
        labels[steps[part], :3], confidence[steps[part]] = _label(sights[part], heads, moving=moving)
    rows = [
        (edges[run.start], edges[run.stop], *labels[run.start], confidence[run].mean())
        for run in _spans(labels, confidence)
    ]
    table = pd.DataFrame(rows, columns=list(TEACHER_COLUMNS))
    return table.mask(table == "").round({"confidence": 3})


def position_table(sights: Sequence[Sight], size: tuple[int, int], *, students: bool) -> pd.DataFrame:
    """The first box of each second."""
    by_second = {int(sight.time_s): sight for sight in reversed(sights) if sight.box is not None}
    rows = [
        (
            sight.time_s,
            sight.shot,
            *(np.divide(sight.box, size * 2)).clip(0, 1).round(4),
            sight.beside if students else None,
        )
        for sight in reversed(by_second.values())
        if sight.box is not None
    ]
    return pd.DataFrame(rows, columns=[*POSITION_COLUMNS, "student_near"])


def _spans(labels: np.ndarray, confidence: np.ndarray) -> list[slice]:
    """Runs of equal labels. Doubt (which has a confidence) and damage (which has none) stay apart."""
    return runs(np.column_stack([labels, np.isnan(confidence)]))


def _label(sights: Sequence[Sight], heads: Heads, *, moving: bool) -> tuple[np.ndarray, np.ndarray]:
    """Action, place and slides (steps, 3), and the confidence in the action, for consecutive sights."""
    labels, confidence = np.full((len(sights), 3), "", dtype=object), np.zeros(len(sights))
    labels[:, 2] = np.array(heads["slides"].labels)[steady(_filled(sights, "slides"))]
    present = _filled(sights, "present")[:, 0]
    in_view = _in_view(sights)
    for run in runs(in_view):
        if not in_view[run.start]:
            labels[run, 0], confidence[run] = ABSENT, (1 - present[run]).clip(0.5)
            continue
        seen = sights[run]
        if all(sight.action is None for sight in seen):
            labels[run, 0] = UNCERTAIN
            continue
        labels[run, 1] = np.array(heads["place"].labels)[steady(_filled(seen, "place"))]
        names, actions = heads["action"].labels, _filled(seen, "action")
        actions[:, names.index("interacting")] *= ALONE + (1 - ALONE) * _filled(seen, "within_reach")[:, 0]
        actions /= actions.sum(axis=1, keepdims=True)
        if moving:
            stirs = (
                _filled(seen, "stir")[:, 0] if any(sight.stir is not None for sight in seen) else np.zeros(len(seen))
            )
            names, actions = (*names, "walking"), with_motion(actions, names, _paces(seen), stirs)
        chosen = steady(actions)
        likelihood = actions[np.arange(len(chosen)), chosen]
        for bout in runs(chosen):
            sure = likelihood[bout].mean() >= MIN_CONFIDENCE
            labels[run, 0][bout] = names[chosen[bout.start]] if sure else UNCERTAIN
        confidence[run] = likelihood if moving else likelihood * (0.5 + present[run] / 2)
    return labels, confidence


def _in_view(sights: Sequence[Sight]) -> np.ndarray:
    found = _filled(sights, "in_view")[:, 0]
    in_view = steady(np.column_stack([1 - found, found])).astype(bool)
    for run in runs(in_view)[1:-1]:
        if run.stop - run.start <= LONGEST_HIDDEN and sights[run.start - 1].take == sights[run.stop].take:
            in_view[run] = True
    return in_view


def _filled(sights: Sequence[Sight], field: str) -> np.ndarray:
    """A field of every sight as (steps, values), interpolated where it was not examined."""
    known = [step for step, sight in enumerate(sights) if getattr(sight, field) is not None]
    values = np.array([getattr(sights[step], field) for step in known], float).reshape(len(known), -1)
    return np.column_stack([np.interp(np.arange(len(sights)), known, column) for column in values.T])


def _paces(sights: Sequence[Sight]) -> np.ndarray:
    paces = []
    for take in runs(np.array([sight.take for sight in sights])):
        times = np.array([sight.time_s for sight in sights[take]])
        boxes = [sight.anchored for sight in sights[take]]
        found = [box is not None for box in boxes]
        paces.append(pace(times[found], np.array([box for box in boxes if box is not None]), times))
    return np.concatenate(paces)
