"""From what was seen of the students in one look to what each is doing."""

import numpy as np
import pandas as pd
from scipy.special import expit

from lessonlens.lesson.boxes import centres, sizes
from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.perception.people import People
from lessonlens.recognition.posture import HEAD_DROP, PITCH, YAW
from lessonlens.recognition.prominence import CUES, prominence

BOX_CUES = ("rise_above_neighbours", "height_over_neighbours", "slimness")
CONTEXT = len(BOX_CUES) + 5
FEWEST_FOR_PERSPECTIVE = 6
CLEAR_RISE = 0.3  # in sizes of the box: above the neighbours, or above where the student usually is
LOOKS_FOR_HISTORY = 8
FULLY_TURNED = 0.15  # yaw, in sides of the crop
CLASS_SAY = 1.5  # in whether a bowed head reads or writes, beside 1 for the student's own crop
# Behaviours that share a posture split its probability, and would each lose to a less likely one on their own.
ALIKE = (("reading", "writing", "phone", "sleeping"), ("listening", "chin_on_hand"))
# Said of a child wrongly, these do harm, so they must be likelier than everything else together.
GRAVE, GRAVE_CONFIDENCE = ("phone", "sleeping"), 0.5
MIN_POSTURE_CONFIDENCE = 0.3


def with_context(described: np.ndarray, people: People, size: tuple[int, int], encoder_width: int) -> np.ndarray:
    """Append how each student differs from the others: in height, as when standing, and in the way the head is held."""
    rise, height, slimness = prominence(people, size)[:, [CUES.index(cue) for cue in BOX_CUES]].T
    larger = _larger_than_due(people.boxes)
    heads, drop = np.zeros((len(people), 3)), np.zeros(len(people))
    if described.shape[1] > encoder_width:
        heads, drop = _heads_apart(described, people.boxes), described[:, HEAD_DROP]
    # The mix that tells teachers from seated students. A raised hand lifts the box too, but not the head in it.
    stature = rise + 0.9 * larger + 0.45 * slimness - 1.75 * drop
    # Legs that show in an aisle enlarge a box as well, but leave the head level with those around it.
    stature = _above_the_rest(stature) * (rise / CLEAR_RISE).clip(0, 1)
    return np.column_stack([described, rise, height, slimness, larger, heads, stature])


def _above_the_rest(values: np.ndarray) -> np.ndarray:
    """In median deviations, so that it takes more to stand out where the boxes are irregular anyway."""
    if len(values) < FEWEST_FOR_PERSPECTIVE:
        return np.zeros(len(values))
    excess = values - np.median(values)
    return np.asarray((excess / (np.median(np.abs(excess)) + 0.13)).clip(0, 3.5))


def _larger_than_due(boxes: np.ndarray) -> np.ndarray:
    """Seated students shrink towards the top of the picture. One who stands is as high up as smaller ones are."""
    if len(boxes) < FEWEST_FOR_PERSPECTIVE:
        return np.zeros(len(boxes))
    places, widths = np.column_stack([np.ones(len(boxes)), boxes[:, :2]]), np.log(sizes(boxes)[:, 0])
    return np.asarray((widths - places @ np.linalg.lstsq(places, widths)[0]).clip(-0.7, 0.7))


def _heads_apart(described: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The camera can stand anywhere, so a head is only turned or bowed compared with the others."""
    yaw, pitch = described[:, YAW], described[:, PITCH]
    tops = np.column_stack([centres(boxes)[:, 0], boxes[:, 1]])
    nearness = 1 / (np.linalg.norm(tops - tops[:, None], axis=2) / sizes(boxes)[:, :1] + 2) ** 2
    np.fill_diagonal(nearness, 1e-9)
    usual = np.column_stack([np.full(len(yaw), np.median(yaw)), nearness @ yaw / nearness.sum(axis=1)])
    turned = np.abs(yaw[:, None] - usual).clip(max=FULLY_TURNED)
    return np.column_stack([turned, (len(pitch) * pitch - pitch.sum()) / (len(pitch) + 3)])


def with_shared_task(probabilities: np.ndarray, labels: tuple[str, ...]) -> np.ndarray:
    """A pen seldom shows, but a class mostly reads or writes together. So the whole look helps to tell which."""
    if not {"reading", "writing"} <= set(labels):
        return probabilities
    pair = [labels.index("reading"), labels.index("writing")]
    either, writes = probabilities[:, pair].sum(axis=1), np.diff(np.log(probabilities[:, pair] + 1e-9))[:, 0]
    # Scaled so that one student alone stays as they are.
    writes = (writes + CLASS_SAY * (either @ writes) / (either.sum() + 1)) / (1 + CLASS_SAY / 2)
    shared = probabilities.copy()
    shared[:, pair] = either[:, None] * expit(np.column_stack([-writes, writes]))
    return shared


def with_seat_history(
    probabilities: np.ndarray, labels: tuple[str, ...], seats: np.ndarray, boxes: np.ndarray
) -> np.ndarray:
    """A tall student in the back row seems to stand all lesson. One who really does is higher than at other times."""
    tops, widths = (pd.Series(values).groupby(seats) for values in (boxes[:, 1], sizes(boxes)[:, 0]))
    rise = (tops.transform("quantile", 0.75) - boxes[:, 1]) / widths.transform("median")
    is_seated = (tops.transform("size") >= LOOKS_FOR_HISTORY) & (rise < CLEAR_RISE)
    weighed = np.where(np.outer(is_seated, np.array(labels) == "standing"), probabilities / 100, probabilities)
    return np.asarray(weighed / weighed.sum(axis=1, keepdims=True))


def decide(probabilities: np.ndarray, labels: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The behaviour and its probability for each row: first the posture, then the likeliest behaviour with it."""
    names, rows = np.array(labels, dtype=object), np.arange(len(probabilities))
    same_posture = np.eye(len(labels), dtype=bool)
    for group in ALIKE:
        same_posture |= np.outer(np.isin(names, group), np.isin(names, group))
    postures = probabilities @ same_posture
    allowed = ~np.isin(names, GRAVE) | (probabilities >= GRAVE_CONFIDENCE)
    chosen = np.where(same_posture[postures.argmax(axis=1)] & allowed, probabilities, -1).argmax(axis=1)
    confidence = probabilities[rows, chosen]
    passed_over = (probabilities * ~allowed).max(axis=1, initial=0) > 2 * confidence
    return np.where(
        (postures.max(axis=1, initial=0) < MIN_POSTURE_CONFIDENCE) | passed_over, UNCERTAIN, names[chosen]
    ), confidence
