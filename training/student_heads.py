"""Fit the students' behaviour so that it carries over to other rooms."""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.utils.extmath import randomized_svd

from lessonlens.recognition.behaviour import BOX_CUES, CONTEXT, GRAVE
from lessonlens.recognition.heads import Head
from lessonlens.recognition.posture import MEASURES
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
TRUST_IN_PHRASES = 1.35  # they know phones and raised hands better than the few examples do


def fit_behaviour(examples: Examples, prompts: Head) -> Head:
    width = prompts.weight.shape[1] - CONTEXT
    files = pd.Series(examples.files).groupby(examples.groups).transform("nunique")
    rooms = pd.Series(examples.groups).where((files >= LONG_SERIES).to_numpy(), "")
    weights = (FULL_WEIGHT / rooms.groupby([rooms, examples.labels]).transform("size")).clip(upper=1) ** 0.95
    # Rare labels are lifted, but not those that do harm when they are wrong.
    weights[np.isin(examples.labels, GRAVE) & (rooms != "")] *= 0.25
    weights[examples.labels == "turning"] *= 1.6  # only the long series have it

    patches, measures = np.split(examples.features[:, width:], [-MEASURES - CONTEXT], axis=1)
    _, _, directions = randomized_svd(patches - patches.mean(axis=0), POSTURE_DIRECTIONS, random_state=0)
    # How far each may move a logit, per standard deviation. Left and right mean the same, so the yaw itself may not.
    freedoms = [*[0.25] * (MEASURES - 4), 1, 1, 1, 0, *[0.4] * len(BOX_CUES), 0.4, 1, 1, 0.5]
    # Each long series gets its own bias, which is then thrown away. Otherwise the head learns that a room's
    # uniforms mean its commonest behaviour, and carries that over to rooms that merely look alike.
    in_room = pd.get_dummies(rooms).drop(columns="").to_numpy(float)
    basis = block_diag(
        np.hstack([2 * np.eye(width), 10 * pose_directions(["a student", "a boy", "a girl"], POSES)]),
        6 / np.sqrt(patches.var(axis=0).sum()) * directions.T,
        np.diag(freedoms / measures.std(axis=0)),
        0.5 * np.eye(in_room.shape[1]),
    )
    padding = len(basis) - width
    start = Head(
        prompts.labels, np.pad(TRUST_IN_PHRASES * prompts.weight[:, :width], [(0, 0), (0, padding)]), prompts.bias
    )
    with_rooms = Examples(np.hstack([examples.features, in_room]), examples.labels, examples.groups, examples.files)
    fitted = fit_calibrated(start, basis, with_rooms, weights.to_numpy(), as_common=True)
    return Head(fitted.labels, fitted.weight[:, : examples.features.shape[1]], fitted.bias)
