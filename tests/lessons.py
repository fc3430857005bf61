"""Made-up lessons for tests: exact ones from a few rows, and plausible ones of any length from a seed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from lessonlens.lesson.info import Accuracy, LabelScore, LessonInfo, ModelRef, Source
from lessonlens.lesson.result import POSITION_COLUMNS, STUDENT_COLUMNS, TEACHER_COLUMNS, Lesson
from lessonlens.lesson.vocabulary import ACTIONS, BEHAVIOURS, PLACES
from lessonlens.measures.learning_state import with_scores

ACCURACY = (
    Accuracy(
        facet="action",
        data="test clips",
        medium="video",
        groups=6,
        n=400,
        accuracy=0.86,
        labels={"explaining": LabelScore(n=300, f1=0.91), "pointing": LabelScore(n=92, f1=0.78)}
        | {"walking": LabelScore(n=8, f1=0.5)},
    ),
    Accuracy(
        facet="action",
        data="test photos",
        medium="photos",
        groups=12,
        n=300,
        accuracy=0.89,
        labels={"explaining": LabelScore(n=200, f1=0.9), "writing": LabelScore(n=100, f1=0.88)},
    ),
    Accuracy(facet="place", data="test photos", medium="photos", groups=12, n=300, accuracy=0.95, labels={}),
    Accuracy(
        facet="behaviour",
        data="test rooms",
        medium="photos",
        groups=2,
        n=900,
        accuracy=0.73,
        labels={"listening": LabelScore(n=700, f1=0.8), "writing": LabelScore(n=200, f1=0.6)},
    ),
)


def lesson_of(spans: Iterable[Sequence], *, name="lesson", fingerprint="f1", positions=None, **info) -> Lesson:
    """From rows of (seconds, action, place, slides, speech); facets left off the end are front, no, yes."""
    rows, time_s = [], info.pop("start_s", 0.0)
    for length_s, *facets in spans:
        rows.append((time_s, time_s + length_s, *facets, *("", "front", "no", "yes")[len(facets) :], 0.9))
        time_s += length_s
    source = Source(path=Path(f"/videos/{name}.mp4"), fingerprint=fingerprint, start_s=0, duration_s=time_s)
    defaults = {"kind": "video" if time_s else "photo", "sources": (source,), "frame_size": (1280, 720)}
    return Lesson(
        info=LessonInfo(name=name, start_s=rows[0][0], end_s=time_s, **defaults | info),
        teacher=pd.DataFrame(rows, columns=TEACHER_COLUMNS),
        positions=pd.DataFrame(columns=POSITION_COLUMNS) if positions is None else positions,
    )


def with_looks(lesson: Lesson, looks: Iterable[tuple[float, int, str]], behaviours=tuple(BEHAVIOURS)) -> Lesson:
    """Add students from rows of (time, seat, behaviour). Each has probability 1; `uncertain` spreads it evenly."""
    looks = sorted(looks)
    rows = [(t, seat, seat % 10 / 10, 0.5, seat % 10 / 10 + 0.08, 0.7, label, 1.0) for t, seat, label in looks]
    p = [[1 / len(behaviours) if label == "uncertain" else b == label for b in behaviours] for *_, label in looks]
    students, probabilities = pd.DataFrame(rows, columns=STUDENT_COLUMNS), pd.DataFrame(p, columns=behaviours)
    return with_scores(replace(lesson, students=students, behaviour_probabilities=probabilities))


def plausible_lesson(duration_s: float, *, seed=0, sound=True, shots=1, **info) -> Lesson:
    """A teacher who lectures at the front and now and then goes round the desks."""
    rng = np.random.default_rng(seed)
    at_front = {"explaining": 0.4, "writing": 0.17, "pointing": 0.2, "walking": 0.08, "operating": 0.04}
    at_front |= {"erasing": 0.03, "uncertain": 0.06, "absent": 0.02}
    among = {"interacting": 0.55, "walking": 0.3, "explaining": 0.1, "uncertain": 0.05}
    spans, boxes, time_s, x = [], [], 0.0, 0.4
    while time_s < duration_s:
        phase = int(time_s / min(duration_s, 2700) * 5) % 5
        place, chances = ("among", among) if phase == 3 else ("front", at_front)
        action = str(rng.choice(list(chances), p=list(chances.values())))
        mean_s = (20 if action in ("explaining", "interacting", "writing") else 4) * min(1, duration_s / 400)
        length_s = min(round(2 + rng.exponential(mean_s), 1), duration_s - time_s)
        speech = ("yes" if rng.random() < 0.8 else "no") if sound else None
        spans.append((length_s, action, None if action == "absent" else place, "yes" if phase < 2 else "no", speech))
        for t in np.arange(np.ceil(time_s), time_s + length_s) if action != "absent" else ():
            x = np.clip(x + rng.normal(0, 0.06 if action == "walking" else 0.008) + (0.4 - x) * 0.004, 0.06, 0.94)
            y = (0.55 if place == "among" else 0.3) + rng.normal(0, 0.015)
            boxes.append((t, int(t / duration_s * shots), x - 0.05, y - 0.14, x + 0.05, y + 0.14))
        time_s += length_s
    models = {"encoder": ModelRef(id="example/encoder", revision="0123456789abcdef")}
    positions = pd.DataFrame(boxes, columns=POSITION_COLUMNS)
    return lesson_of(spans, positions=positions, **{"accuracy": ACCURACY, "models": models} | info)


def with_class(lesson: Lesson, seats=24, *, cuts: Sequence[float] = (), seed=0) -> Lesson:
    """Add rows of students who mostly keep to what they are doing. Each cut starts new seat numbers."""
    rng, info = np.random.default_rng(seed), lesson.info
    times = np.arange(info.start_s, max(info.end_s, 1e-3), info.settings.student_every_s)
    per_row = int(np.ceil(np.sqrt(seats * 1.6)))
    depth = (np.arange(seats) // per_row + 0.5) / np.ceil(seats / per_row)
    x = 0.5 + ((np.arange(seats) % per_row + 0.5) / per_row - 0.5) * (0.65 + 0.3 * depth) + rng.normal(0, 0.004, seats)
    y, half = 0.35 + 0.55 * depth, (0.22 + 0.14 * depth) / per_row
    boxes = np.clip(np.column_stack([x - half, y - 2 * half, x + half, y + 2 * half]), 0, 1)
    moods = np.array([[60, 8, 8, 3, 2, 1, 10, 6, 1], [12, 22, 50, 2, 2, 1, 4, 6, 1]], dtype=float)
    state, chosen = np.zeros(seats, int), []
    for t in times:
        mood = moods[int(int(t / max(min(info.end_s, 2700), 1) * 5) % 5 in (2, 3))]
        changes = rng.random(seats) < (0.3 if chosen else 1)
        state = np.where(changes, rng.choice(len(mood), seats, p=mood / mood.sum()), state)
        chosen.append(state)
    top = np.concatenate(chosen)
    confidence = rng.uniform(0.35, 1, len(top))
    p = np.where(np.eye(len(BEHAVIOURS))[top] == 1, confidence[:, None], (1 - confidence[:, None]) / 8)
    students = pd.DataFrame(np.tile(boxes, (len(times), 1)), columns=["x1", "y1", "x2", "y2"]).assign(
        time_s=np.repeat(times, seats),
        seat=(np.searchsorted(cuts, times, side="right")[:, None] * seats + np.arange(1, seats + 1)).ravel(),
        behaviour=np.where(confidence < 0.4, "uncertain", np.array(list(BEHAVIOURS))[top]),
        confidence=confidence,
    )
    seen = rng.random(len(top)) < 0.95
    probabilities = pd.DataFrame(p[seen], columns=list(BEHAVIOURS))
    return with_scores(replace(lesson, students=students[seen], behaviour_probabilities=probabilities))


# Any printable text is a label, and these are the ones that readers tend to mangle.
AWKWARD_LABELS = ["NA", "None", "nan", "007", "=SUM(A1)", "<b>", "</script>", 'a,"b"', "板书", " padded "]


def timelines(actions=None):
    """A Hypothesis strategy for lessons with any run of facets, missing ones included."""
    actions = st.sampled_from([*ACTIONS, "absent", "uncertain"]) if actions is None else actions
    yes_no = st.sampled_from(["yes", "no", None])
    length_s = st.integers(1, 10**6).map(lambda ms: ms / 1000)
    span = st.tuples(length_s, actions, st.sampled_from([*PLACES, None]), yes_no, yes_no)
    return st.builds(lesson_of, st.lists(span, min_size=1, max_size=12), start_s=st.sampled_from([0.0, 61.5]))
