"""Which samples share a room, a seat or a source, and so look alike whatever is done in them."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from lessonlens.learning.samples import Example, Footage, Subject
from lessonlens.lesson.boxes import overlap, overlaps
from lessonlens.lesson.confirmed import SAME_PERSON

NOWHERE = -1
SMALLEST_ROOM = 10  # samples; the mean of fewer is mostly their behaviour
FEWEST_SOURCES = 10
STRETCH_S = 30.0
SAME_ROOM = 0.93  # the overlap of two photos' colour histograms
SEAT_PRIOR = 3  # a seat's mean is shrunk as if it had this many more samples at its room's mean


@dataclass(frozen=True)
class Origins:
    """A number for each sample."""

    rooms: np.ndarray  # NOWHERE if too few samples share it
    seats: np.ndarray  # NOWHERE but for students in a room
    sources: np.ndarray  # samples of one source are near copies, and make poor neighbours
    recordings: np.ndarray  # never split between training and validation


def origins_of(examples: Sequence[Example], subject: Subject) -> Origins:
    rooms = numbered(_rooms(examples, subject))
    rooms = np.where(np.bincount(rooms + 1)[rooms + 1] < SMALLEST_ROOM, NOWHERE, rooms)
    seats = _seats(examples, rooms) if subject == "student" else np.full(len(examples), NOWHERE)
    groups, files = (
        numbered(one.group or one.recording for one in examples),
        numbered(one.recording for one in examples),
    )
    stretches = numbered((one.recording, one.sample.start_s // STRETCH_S) for one in examples)
    sources = next(
        (one for one in (groups, files, stretches) if one.max() + 1 >= FEWEST_SOURCES), np.arange(len(examples))
    )
    if seats.max() + 1 >= FEWEST_SOURCES:
        sources = np.where(seats == NOWHERE, seats.max() + 1 + sources, seats)
    return Origins(rooms, seats, sources, groups if groups.max() + 1 >= FEWEST_SOURCES else files)


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([NOWHERE if key is None else numbers.setdefault(key, len(numbers)) for key in keys], int)


def centred(features: np.ndarray, rooms: np.ndarray, seats: np.ndarray | None = None) -> np.ndarray:
    """Features (samples, views, width) without their room's mean, and then their seat's.

    Samples without a room share a mean. If they are too few for that, it is the mean of all.
    """
    result = features.copy()
    for rows in _rows_by(rooms):
        is_enough = len(rows) >= SMALLEST_ROOM
        result[rows] -= features[rows if is_enough else slice(None), 0].mean(axis=0)
    for rows in [] if seats is None else _rows_by(seats):
        if seats is not None and seats[rows[0]] != NOWHERE:
            result[rows] -= result[rows, 0].sum(axis=0) / (len(rows) + SEAT_PRIOR)
    return result


def _rows_by(numbers: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def _rooms(examples: Sequence[Example], subject: Subject) -> list[Hashable]:
    per_file = Counter(one.recording for one in examples)
    loose = (one.sample for one in examples if not one.group and subject == "student")
    coloured = _by_colours(dict.fromkeys(one.footage for one in loose if one.box and not one.footage.is_video))

    def room(example: Example) -> Hashable:
        footage = example.sample.footage
        if footage.is_video and per_file[example.recording] >= SMALLEST_ROOM:
            return example.recording
        if footage.is_video and subject == "frame":  # short clips of one group need not share a picture
            return None
        return example.group or coloured.get(footage)

    rooms = [room(example) for example in examples]
    labels: dict[Hashable, set[tuple[str, ...]]] = {}
    for key, example in zip(rooms, examples, strict=True):
        labels.setdefault(key, set()).add(example.labels)
    # Centring would erase a known behaviour that fills its room.
    return [key if len(labels[key]) > 1 or () in labels[key] else None for key in rooms]


def _by_colours(photos: Iterable[Footage]) -> dict[Footage, int]:
    """Photos of one room have nearly the same colours, wherever the camera points."""
    firsts: list[np.ndarray] = []
    coloured = {}
    for photo in photos:
        colours = (photo.recording.frame_at(0).rgb(128).reshape(-1, 3) // 64 @ [16, 4, 1]).astype(int)
        look = np.sqrt(np.bincount(colours, minlength=64) / len(colours))
        coloured[photo] = int(np.argmax([*(first @ look for first in firsts), SAME_ROOM]))
        firsts += [look] if coloured[photo] == len(firsts) else []
    return coloured


def _seats(examples: Sequence[Example], rooms: np.ndarray) -> np.ndarray:
    """Boxes that overlap in one room are one seat. The places most often taken are dealt out first."""
    seats = np.full(len(examples), NOWHERE)
    for room in _rows_by(rooms):
        rows = np.array([row for row in room if examples[row].sample.box and rooms[row] != NOWHERE], int)
        boxes = np.array([examples[row].sample.box for row in rows], np.float32).reshape(-1, 4)
        candidates = boxes[:: len(boxes) // 1000 + 1]
        popularity = (overlaps(candidates, candidates) > SAME_PERSON).sum(axis=1)
        for box in candidates[np.argsort(-popularity, kind="stable")]:
            taken = overlap(boxes, box) > SAME_PERSON
            seats[rows[taken]] = seats.max() + 1
            rows, boxes = rows[~taken], boxes[~taken]
    return seats
