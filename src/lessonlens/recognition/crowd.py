"""Find everyone in a room. One look misses most of a full hall, so the small people get closer looks."""

import math

import numpy as np

from lessonlens.perception.detector import Detector
from lessonlens.perception.people import People, areas, distinct, intersections, overlaps, sizes
from lessonlens.recognition.candidates import SURVEY_PIXELS

FAINT = 0.35  # the least score that is kept; only a known seat makes such a person believable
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
            if intersections(tile[None], small).any():
                looks.append(_look(detector, picture, tile, round(TILE_PIXELS * areas(tile) / side**2)))
    people = People.joined(looks)
    # Zooming in makes the detector sure of a smudge, but adds nothing to what the camera saw.
    people = People(people.boxes, people.scores * np.minimum(np.sqrt(areas(people.boxes)) / 60, 1) ** 0.35)
    people = people[people.scores >= FAINT]
    return people[distinct(people.scores, same_person(people.boxes, people.boxes))]


def tiles(region: np.ndarray, side: float) -> list[np.ndarray]:
    """Overlapping windows of about `side` that cover the region."""
    step = 1 - TILE_OVERLAP
    counts = np.maximum(np.ceil((sizes(region) / side - TILE_OVERLAP) / step - 0.25), 1).astype(int)
    size = sizes(region) / (step * counts + TILE_OVERLAP)
    corners = [region[:2] + step * size * index for index in np.ndindex(*counts)]
    return [np.concatenate([corner, corner + size]) for corner in corners]


def same_person(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Which boxes (n, m) show one person: they overlap a lot, or one is the upper part of the other."""
    inside = intersections(first, second) / np.minimum(areas(first)[:, None], areas(second))
    narrowest = np.minimum(sizes(first).min(axis=1)[:, None], sizes(second).min(axis=1))
    same_top = np.abs(first[:, None, 1] - second[:, 1]) < 0.5 * narrowest
    return np.asarray((overlaps(first, second) > 0.45) | ((inside > 0.7) & same_top))


def _look(detector: Detector, picture: np.ndarray, window: np.ndarray, pixels: int) -> People:
    """The people in a window, trusted less where it cuts them off or shows them tiny."""
    people = detector.people(picture, pixels=pixels, window=window, min_score=FAINT)
    inner_edge = np.abs(window - [0, 0, *picture.shape[1::-1]]) > 1
    touches = (np.abs(people.boxes - window) < 0.012 * sizes(window).max()) & inner_edge
    seen_size = np.sqrt(areas(people.boxes) * pixels / areas(window))
    scores = people.scores * np.where(touches[:, 3], 0.85, 1) * np.minimum(seen_size / 50, 1) ** 0.15
    return People(people.boxes, scores)[~touches[:, :3].any(axis=1)]
