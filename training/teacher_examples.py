"""Run the pretrained models over the labelled teachers, to get the examples for each head."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.progress import track

from lessonlens.lesson.boxes import overlap, sizes
from lessonlens.lesson.vocabulary import ABSENT, NO, YES
from lessonlens.media import open_recording
from lessonlens.perception.people import People
from lessonlens.recognition.candidates import SURVEY_PIXELS, person_at, shortlist
from lessonlens.recognition.models import Models
from lessonlens.recognition.prominence import prominence
from lessonlens.recognition.views import TIGHT, WIDE, around, scene
from training.fitting import Examples, collect
from training.mock_slides import pictured

Example = tuple[str, np.ndarray, str]  # the head, the features, the label


def teacher_examples(data: Path, moments: pd.DataFrame, models: Models) -> dict[str, Examples]:
    rng = np.random.default_rng(0)
    rows = []
    for file, in_file in track(moments.groupby("file"), "Looking at the teachers"):
        recording = open_recording([data / str(file)])
        for step, moment in enumerate(in_file.itertuples()):
            picture = recording.frame_at(moment.time_s).rgb(1920)
            # Within a clip, only the action changes fast enough to need every moment.
            examples = _examples(picture, moment, models, rng, action_only=step % 6 > 0)
            rows += [(*example, moment.group, file) for example in examples]
    return collect(rows)


def _examples(
    picture: np.ndarray, moment: Any, models: Models, rng: np.random.Generator, *, action_only: bool
) -> Iterator[Example]:
    embed = models.encoder.embed
    people = models.detector.people(picture, pixels=SURVEY_PIXELS)
    teacher = _teacher(people, picture, moment)
    if not action_only and moment.slides:
        yield "slides", embed(picture, scene(picture)).mean(axis=0), moment.slides
    if teacher is None and moment.action != ABSENT:
        return
    if not action_only:
        yield from who_examples(picture, people, teacher, models)
    if teacher is None:
        return
    box = people.boxes[teacher]
    windows = [around(box, scale) for scale in (TIGHT, WIDE)]
    flips = [bool(rng.integers(2))] if moment.end else [False, True]
    # The head reads photos with the whole encoder, and video with the quick one.
    ways = product(flips, [True] if moment.end else [False, True])
    for view in np.concatenate([embed(picture, windows, mirrored=flip, quick=quick) for flip, quick in ways]):
        yield "action", view, moment.action.replace("walking", "explaining")
        yield "place", view, moment.place
    if not action_only:
        yield "depicted", embed(picture, [around(box, WIDE)])[0], NO
        for _ in range(1 if moment.end else 2):
            mock, mock_box = pictured(picture, box, rng)
            yield "depicted", embed(mock, [around(mock_box, WIDE)])[0], YES


def _teacher(people: People, picture: np.ndarray, moment: Any) -> int | None:
    if moment.action == ABSENT:
        return None
    if moment.end:  # the clips give no point, and their teacher is always the largest figure
        return int((sizes(people.boxes)[:, 1] * people.scores).argmax())
    return person_at(people, moment.x * picture.shape[1], moment.y * picture.shape[0])


def who_examples(picture: np.ndarray, people: People, teacher: int | None, models: Models) -> Iterator[Example]:
    cues = prominence(people, (picture.shape[1], picture.shape[0]))
    is_teacher = np.zeros(len(people), bool) if teacher is None else overlap(people.boxes, people.boxes[teacher]) > 0.55
    labels = np.where(is_teacher, YES, NO)
    yield from (("prominent", row, label) for row, label in zip(cues, labels, strict=True))
    rows = sorted({*shortlist(people, cues, models.heads["prominent"]), *np.flatnonzero(is_teacher)})
    embeddings = models.encoder.embed(picture, [around(box, TIGHT) for box in people.boxes[rows]])
    yield from (
        ("teacher", np.append(seen, cues[row]), labels[row]) for row, seen in zip(rows, embeddings, strict=True)
    )
