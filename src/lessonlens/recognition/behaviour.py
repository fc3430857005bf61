"""From what was seen of the students in one look to what each is doing."""

import numpy as np

from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.perception.people import People, centres, sizes
from lessonlens.recognition.posture import PITCH, YAW
from lessonlens.recognition.prominence import CUES, prominence

BOX_CUES = ("rise_above_neighbours", "height_over_neighbours", "slimness")
CONTEXT = len(BOX_CUES) + 4
FEWEST_FOR_PERSPECTIVE = 6
FULLY_TURNED = 0.15  # yaw, in sides of the crop
# Behaviours that share a posture split its probability, and would each lose to a less likely one on their own.
ALIKE = (("reading", "writing", "phone", "sleeping"), ("listening", "chin_on_hand"))
# Said of a child wrongly, these do harm, so they must be likelier than everything else together.
GRAVE, GRAVE_CONFIDENCE = ("phone", "sleeping"), 0.5
MIN_POSTURE_CONFIDENCE = 0.3


def with_context(described: np.ndarray, people: People, size: tuple[int, int], encoder_width: int) -> np.ndarray:
    """Append how each student differs from the others: in height, as when standing, and in the way the head is held."""
    cues = prominence(people, size)[:, [CUES.index(cue) for cue in BOX_CUES]]
    has_posture = described.shape[1] > encoder_width
    heads = _heads_apart(described, people.boxes) if has_posture else np.zeros((len(people), 3))
    return np.column_stack([described, cues, _larger_than_due(people.boxes), heads])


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
