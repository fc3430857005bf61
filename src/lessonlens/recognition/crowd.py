"""Find everyone in a room. One look misses most of a full hall, so the small people get closer looks."""

import math

import numpy as np

from lessonlens.lesson.boxes import areas, centres, intersection, overlap, sizes
from lessonlens.perception.detector import Detector
from lessonlens.perception.people import People, distinct
from lessonlens.recognition.candidates import SURVEY_PIXELS

FAINT = 0.35  # the least score that is kept; only a known seat makes such a person believable
SURE = 0.82
TILE_PIXELS = 416 * 416
PEOPLE_PER_SIDE = 5.5  # a tile is this many typical small people wide
TILE_OVERLAP = 0.25
ROUNDS = 2


def find_everyone(detector: Detector, picture: np.ndarray) -> People:
    size = np.array(picture.shape[1::-1])
    everything = np.array([0, 0, *size])
    looks = [_look(detector, picture, everything, SURVEY_PIXELS)]
    side = math.sqrt(size.prod()) / 1.3
    for _ in range(ROUNDS):
        boxes = np.vstack([people.boxes[people.scores > 0.55] for people in looks])
        small = boxes[np.sqrt(areas(boxes)) * PEOPLE_PER_SIDE < 0.8 * side]
        if len(small) < 3:
            break
        typical = np.median(np.sqrt(areas(small)))
        side = max(typical * PEOPLE_PER_SIDE, 0.4 * side)
        # Those who were missed sit beside and behind those who were found.
        region = np.concatenate([small[:, :2].min(axis=0) - 1.5 * typical, small[:, 2:].max(axis=0) + 1.5 * typical])
        for tile in tiles(region.clip(0, np.tile(size, 2)), side):
            if intersection(tile, small).any():
                looks.append(_look(detector, picture, tile, round(TILE_PIXELS * areas(tile) / side**2)))
    people = People.joined(looks)
    # Zooming in makes the detector sure of a smudge, but adds nothing to what the camera saw.
    people = People(people.boxes, people.scores * np.minimum(np.sqrt(areas(people.boxes)) / 60, 1) ** 0.35)
    return _without_repeats(people[people.scores >= FAINT])


def tiles(region: np.ndarray, side: float) -> list[np.ndarray]:
    """Overlapping windows of about `side` that cover the region."""
    step = 1 - TILE_OVERLAP
    counts = np.maximum(np.ceil((sizes(region) / side - TILE_OVERLAP) / step - 0.25), 1).astype(int)
    size = sizes(region) / (step * counts + TILE_OVERLAP)
    corners = [region[:2] + step * size * index for index in np.ndindex(*counts)]
    return [np.concatenate([corner, corner + size]) for corner in corners]


def same_person(first: People, second: People) -> np.ndarray:
    """Which boxes (n, m) show one person: they overlap a lot, or one is the upper part of the other."""
    ones, others = first.boxes[:, None], second.boxes
    inside = intersection(ones, others) / np.minimum(areas(ones), areas(others))
    narrowest = np.minimum(sizes(ones).min(axis=-1), sizes(others).min(axis=-1))
    same_top = np.abs(ones[..., 1] - others[:, 1]) < 0.5 * narrowest
    # A child seen past the shoulder of someone nearer lies in their box too, but is much smaller or off to one side.
    narrower, wider = np.sort(np.broadcast_arrays(sizes(ones)[..., 0], sizes(others)[:, 0]), axis=0)
    apart = (narrower < 0.5 * wider) | (np.abs(centres(ones) - centres(others))[..., 0] > 0.2 * wider)
    is_another = apart & (np.minimum(first.scores[:, None], second.scores) > SURE)
    return np.asarray((overlap(ones, others) > 0.45) | ((inside > 0.7) & same_top & ~is_another))


def _without_repeats(people: People) -> People:
    """A box per person. One that ends at the desk beats one that takes in the desk and the legs below it."""
    same, (width, height) = same_person(people, people), sizes(people.boxes).T
    is_upper_body = (people.scores > SURE) & (height > 0.7 * width)
    level = np.abs(people.boxes[:, None, 1] - people.boxes[:, 1]) < 0.25 * width
    much_shorter = (height < 0.65 * height[:, None]) & (width > 0.45 * width[:, None])
    has_better = (same & is_upper_body & level & much_shorter).any(axis=1)
    return people[distinct(np.where(has_better, np.minimum(people.scores, SURE), people.scores), same)]


def _look(detector: Detector, picture: np.ndarray, window: np.ndarray, pixels: int) -> People:
    """The people in a window, trusted less where it cuts them off or shows them tiny."""
    people = detector.people(picture, pixels=pixels, window=window, min_score=FAINT)
    inner_edge = np.abs(window - [0, 0, *picture.shape[1::-1]]) > 1
    touches = (np.abs(people.boxes - window) < 0.012 * sizes(window).max()) & inner_edge
    seen_size = np.sqrt(areas(people.boxes) * pixels / areas(window))
    scores = people.scores * np.where(touches[:, 3], 0.85, 1) * np.minimum(seen_size / 50, 1) ** 0.15
    return People(people.boxes, scores)[~touches[:, :3].any(axis=1)]
