"""Fit the students' behaviour so that it carries over to other rooms."""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from lessonlens.recognition.behaviour import CONTEXT, GRAVE
from lessonlens.recognition.heads import Head
from training.fitting import Examples, fit_calibrated
from training.teacher_heads import pose_directions

POSES = """
looking down; looking up; looking ahead; looking at the camera; looking to the side; looking back; seen in profile;
seen from behind; with the head bowed; with the head on the desk; with eyes closed; with folded arms; with a raised
hand; with a hand on the cheek; with a hand on the head; waving; stretching; holding a pen; holding a book; holding a
phone; writing; reading; drawing; typing; sleeping; talking; smiling; yawning; leaning forward; leaning back; sitting
upright; standing; sitting; walking; listening; thinking
"""
LONG_SERIES = 20  # files from one room
FULL_WEIGHT = 30  # examples of one label in one room; further ones count for little
POSTURE_DIRECTIONS = 300


def fit_behaviour(examples: Examples, prompts: Head) -> Head:
    width = prompts.weight.shape[1] - CONTEXT
    files = pd.Series(examples.files).groupby(examples.groups).transform("nunique")
    rooms = pd.Series(examples.groups).where((files >= LONG_SERIES).to_numpy(), "")
    weights = (FULL_WEIGHT / rooms.groupby([rooms, examples.labels]).transform("size")).clip(upper=1) ** 0.95
    # Rare labels are lifted, but not those that do harm when they are wrong.
    weights[np.isin(examples.labels, GRAVE) & (rooms != "")] *= 0.25

    postures = examples.features[:, width:-CONTEXT]
    _, strengths, directions = np.linalg.svd(postures - postures.mean(axis=0), full_matrices=False)
    spread = np.sqrt((strengths**2).sum() / len(postures))
    # Each long series gets its own bias, which is then thrown away. Otherwise the head learns that a room's
    # uniforms mean its commonest behaviour, and carries that over to rooms that merely look alike.
    in_room = pd.get_dummies(rooms).drop(columns="").to_numpy(float)
    basis = block_diag(
        np.hstack([3 * np.eye(width), 15 * pose_directions(["a student", "a boy", "a girl"], POSES)]),
        6 / spread * directions[:POSTURE_DIRECTIONS].T,
        np.eye(CONTEXT),
        0.5 * np.eye(in_room.shape[1]),
    )
    padding = postures.shape[1] + CONTEXT + in_room.shape[1]
    start = Head(prompts.labels, np.pad(prompts.weight[:, :width], [(0, 0), (0, padding)]), prompts.bias)
    with_rooms = Examples(np.hstack([examples.features, in_room]), examples.labels, examples.groups, examples.files)
    fitted = fit_calibrated(start, basis, with_rooms, weights.to_numpy(), as_common=True)
    return Head(fitted.labels, fitted.weight[:, : examples.features.shape[1]], fitted.bias)
