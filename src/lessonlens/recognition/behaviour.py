"""From what was seen of the students in one look to what each is doing."""

import numpy as np

from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.perception.people import People
from lessonlens.recognition.posture import PARTS
from lessonlens.recognition.prominence import CUES, prominence

BOX_CUES = ("rise_above_neighbours", "height_over_neighbours", "slimness")
CONTEXT = len(BOX_CUES) + 1
# Behaviours that share a posture split its probability, and would each lose to a less likely one on their own.
ALIKE = (("reading", "writing", "phone", "sleeping"), ("listening", "chin_on_hand"))
# Said of a child wrongly, these do harm, so they must be likelier than everything else together.
GRAVE, GRAVE_CONFIDENCE = ("phone", "sleeping"), 0.5
MIN_POSTURE_CONFIDENCE = 0.33


def with_context(described: np.ndarray, people: People, size: tuple[int, int], encoder_width: int) -> np.ndarray:
    """Append how each student differs from the others: in height, as when standing, and in the way the head is held."""
    cues = prominence(people, size)[:, [CUES.index(cue) for cue in BOX_CUES]]
    oddness = np.zeros(len(people))
    postures = described[:, encoder_width:]
    if len(people) >= 5 and postures.size:
        heads = postures[:, : postures.shape[1] // PARTS]
        apart = np.linalg.norm(heads - np.median(heads, axis=0), axis=1) + 1e-3
        oddness = np.log(apart / np.median(apart)).clip(-0.5, 0.5)
    return np.column_stack([described, cues, oddness])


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
