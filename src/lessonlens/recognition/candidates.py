"""Who in a picture might be the teacher."""

import numpy as np

from lessonlens.lesson.boxes import sizes
from lessonlens.perception.people import People
from lessonlens.recognition.heads import Head

SURVEY_PIXELS = 400_000  # about 480p: a teacher is found in it even at the far end of a hall
SHORTLIST = 3
HOPELESS = -6.0  # log odds by the box alone below which a person is not worth showing to the encoder


def shortlist(people: People, cues: np.ndarray, prominent: Head) -> list[int]:
    """The few most prominent people, and the tallest: a teacher near a camera that faces the class is not high up."""
    if not len(people):
        return []
    log_odds = prominent.log_odds(cues)
    rows = [int(row) for row in np.argsort(-log_odds)[:SHORTLIST] if log_odds[row] > HOPELESS]
    tallest = int((sizes(people.boxes)[:, 1] * people.scores).argmax())
    return rows if tallest in rows else [*rows, tallest]


def person_at(people: People, x: float, y: float) -> int | None:
    """The person meant by a point: of the boxes around it, the one whose head and chest are nearest."""
    x1, y1, x2, y2 = people.boxes.T
    inside = np.flatnonzero((x1 <= x) & (x <= x2) & (y1 <= y) & (y <= y2))
    if not len(inside):
        return None
    across, down = (x - x1) / (x2 - x1), (y - y1) / (y2 - y1)
    return int(inside[(np.abs(down - 0.15) + 0.3 * np.abs(across - 0.5) - people.scores)[inside].argmin()])
