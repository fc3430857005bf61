"""The embeddings from which the teacher's action, the slides and each student's behaviour are read."""

from collections.abc import Callable

import numpy as np

from lessonlens.recognition.models import Models
from lessonlens.recognition.views import CLOSE, MEDIUM, TIGHT, WIDE, WITH_DESK, around, scene, upper_body

# Receives "teacher" or "student", the time, boxes (n, 4) in fractions of the frame, and their embeddings (n, width).
Keep = Callable[[str, float, np.ndarray, np.ndarray], None]
CLEAR_SLIDES = 2.0  # log odds


def describe_teacher(models: Models, picture: np.ndarray, box: np.ndarray, *, thorough: bool = False) -> np.ndarray:
    """A video pools evidence over time. A photo has only itself, so it needs the `thorough` mean of four views."""
    embed = models.encoder.embed
    if not thorough:
        return np.asarray(embed(picture, [around(box, MEDIUM)], quick=True)[0])
    windows = [around(box, TIGHT), around(box, WIDE)]
    return np.asarray(np.vstack([embed(picture, windows), embed(picture, windows, mirrored=True)]).mean(axis=0))


def describe_scene(models: Models, picture: np.ndarray) -> np.ndarray:
    """The mean of all views, unless the first already leaves no doubt whether there are slides."""
    first, *others = scene(picture)
    embeddings = models.encoder.embed(picture, [first])
    if abs(models.heads["slides"].log_odds(embeddings[0])) < CLEAR_SLIDES:
        embeddings = np.vstack([embeddings, models.encoder.embed(picture, others)])
    return np.asarray(embeddings.mean(axis=0))


def describe_students(models: Models, picture: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """A row per box, which is in pixels: the encoder's embedding and then, if the model reads it, the posture."""
    parts = [models.encoder.embed(picture, [upper_body(box, WITH_DESK) for box in boxes], quick=True)]
    if models.posture:
        parts.append(models.posture.embed(picture, [upper_body(box, CLOSE) for box in boxes]))
    return np.hstack(parts)
