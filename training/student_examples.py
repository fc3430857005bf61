"""Run the pretrained models over the labelled students, as an analysis would."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from rich.progress import track

from lessonlens.lesson.boxes import sizes
from lessonlens.lesson.vocabulary import NO
from lessonlens.media import open_recording
from lessonlens.perception.people import People
from lessonlens.perception.pictures import cropped
from lessonlens.recognition.behaviour import CONTEXT, with_context
from lessonlens.recognition.crowd import find_everyone, same_person
from lessonlens.recognition.describing import describe_students
from lessonlens.recognition.models import Models
from lessonlens.recognition.seats import NEW_SEAT_SCORE
from lessonlens.recognition.views import WIDE, around
from training.fitting import Examples, collect
from training.matching import match
from training.teacher_examples import Example, who_examples

DISTANT_PER_PHOTO = 5


def student_examples(data: Path, truth: pd.DataFrame, models: Models) -> dict[str, Examples]:
    rng = np.random.default_rng(0)
    rows = []
    for file, labelled in track(truth[truth.behaviour != ""].groupby("file"), "Looking at the students"):
        picture = open_recording([data / str(file)]).frame_at(0).rgb()
        rows += [(*example, labelled.group.iloc[0], file) for example in _examples(picture, labelled, models, rng)]
    return collect(rows)


def _examples(
    picture: np.ndarray, labelled: pd.DataFrame, models: Models, rng: np.random.Generator
) -> Iterator[Example]:
    size = picture.shape[1], picture.shape[0]
    people = find_everyone(models.detector, picture)
    people = people[people.scores >= NEW_SEAT_SCORE]
    matches = match(labelled, people.boxes / (size * 2))
    if not matches:
        return
    rows, labels = list(matches.values()), labelled.behaviour.iloc[list(matches)]
    features = with_context(describe_students(models, picture, people.boxes), people, size, models.encoder.width)[rows]
    accepted = [wider or label for wider, label in zip(labelled.accepted.iloc[list(matches)], labels, strict=True)]
    yield from (("behaviour", row, label) for row, label in zip(features, accepted, strict=True))
    for index in np.random.default_rng(len(people)).permutation(len(rows))[:DISTANT_PER_PHOTO]:
        distant = describe_students(models, *_from_afar(picture, people.boxes[rows[index]]))
        distant = np.append(distant, features[index, -CONTEXT:])
        yield "behaviour", distant, accepted[index]
        yield "distance", distant - features[index], accepted[index]
    seated = [row for row, label in zip(rows, labels, strict=True) if label != "standing"]
    if seated:
        box = people.boxes[rng.choice(seated)]
        yield "depicted", models.encoder.embed(picture, [around(box, WIDE)])[0], NO
    if len(seated) > 1:
        yield from _close_up_examples(picture, people[seated], models, rng)


def _from_afar(picture: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A student as a poor camera shows the back row, and their box. Otherwise blur is learned as a behaviour."""
    rng = np.random.default_rng(box.astype(int).clip(0))
    window = around(box, 2.5)
    side = round(sizes(window)[0] * min(0.7, rng.uniform(28, 60) / sizes(box)[0]))
    tinted = (cropped(picture, window, side) / 255) ** rng.uniform(0.8, 1.3) * rng.uniform(0.75, 1.1, 3) * 255
    _, jpeg = cv2.imencode(
        ".jpg", tinted.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 90))]
    )
    small, box = cv2.imdecode(jpeg, cv2.IMREAD_COLOR), (box - np.tile(window[:2], 2)) * side / sizes(window)[0]
    return np.ascontiguousarray(small[:, ::-1]), np.array([[side - box[2], box[1], side - box[0], box[3]]])


def _close_up_examples(
    picture: np.ndarray, students: People, models: Models, rng: np.random.Generator
) -> Iterator[Example]:
    """Two or three students filling the frame: few people in view does not make one of them the teacher."""
    one = students.boxes[rng.integers(len(students))]
    nearest = students.boxes[np.argsort(np.abs(students.boxes - one).sum(axis=1))[:2]]
    corners = np.concatenate([nearest[:, :2].min(axis=0), nearest[:, 2:].max(axis=0)])
    extent = np.tile(corners[2:] - corners[:2], 2)
    window = (
        (corners + extent * rng.uniform(0, 0.3, 4) * [-1, -1.5, 1, 0]).clip(0, picture.shape[1::-1] * 2).astype(int)
    )
    if (nearest[:, 2] - nearest[:, 0]).min() < 60:
        return
    close_up = np.ascontiguousarray(picture[window[1] : window[3], window[0] : window[2]])
    shown = People(nearest - np.tile(window[:2], 2), np.full(2, 0.998))
    if not same_person(shown[:1], shown[1:]).any():
        yield from who_examples(close_up, shown, None, models)
