"""Fit the students' behaviour so that it carries over to other rooms."""

from dataclasses import replace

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
# The photos of other rooms mostly show students who listen.
LABEL_WEIGHTS = {"listening": 0.4, "turning": 2.0, "standing": 1.5, "phone": 1.6, "sleeping": 1.6, "chin_on_hand": 1.6}
POSTURE_DIRECTIONS = 300
TRUST_IN_PHRASES = 1.25  # they know phones and raised hands better than the few examples do
ROOM_PENALTY, DISTANCE_PENALTY = 3000, 1000
STATURE_SLOPE, STANDING_STATURE = 3.0, 2.5  # log odds per unit, and where standing is as likely as listening


def fit_behaviour(examples: Examples, distance: Examples, prompts: Head) -> Head:
    """`distance` holds what changes in a student's features when they are seen from afar."""
    width = prompts.weight.shape[1] - CONTEXT
    files = pd.Series(examples.files).groupby(examples.groups).transform("nunique")
    rooms = pd.Series(examples.groups).where((files >= LONG_SERIES).to_numpy(), "")
    weights = (FULL_WEIGHT / rooms.groupby([rooms, examples.labels]).transform("size")).clip(upper=1) ** 0.95
    # Rare labels are lifted, but not those that do harm when they are wrong.
    weights[np.isin(examples.labels, GRAVE) & (rooms != "")] *= 0.25
    weights *= pd.Series(examples.labels).map(LABEL_WEIGHTS).fillna(1)

    posture = slice(width, -MEASURES - CONTEXT)
    nuisances = [
        (_room_offsets(examples[(rooms == "").to_numpy()], prompts.labels)[:, posture], ROOM_PENALTY),
        (distance.features[:, posture], DISTANCE_PENALTY),
    ]
    # How far each may move a logit, per standard deviation. Left and right mean the same, so the yaw itself may not,
    # and too few students stand to refit the stature.
    freedoms = [*[0.15] * (MEASURES - 4), 1, 1, 1, 0, *[0.4] * len(BOX_CUES), 0.4, 1, 1, 0.15, 0]
    # Each long series gets its own bias, which is then thrown away. Otherwise the head learns that a room's
    # uniforms mean its commonest behaviour, and carries that over to rooms that merely look alike.
    in_room = pd.get_dummies(rooms).drop(columns="").to_numpy(float)
    basis = block_diag(
        np.hstack([1.5 * np.eye(width), 8 * pose_directions(["a student", "a boy", "a girl"], POSES)]),
        9 * _directions_without(examples.features[:, posture], nuisances),
        np.diag(freedoms / examples.features[:, posture.stop :].std(axis=0)),
        1.5 * np.eye(in_room.shape[1]),
    )
    with_rooms = replace(examples, features=np.hstack([examples.features, in_room]))
    start = _start(prompts, examples.features.shape[1], len(basis))
    fitted = fit_calibrated(start, basis, with_rooms, weights.to_numpy(), as_common=True)
    return replace(fitted, weight=fitted.weight[:, : examples.features.shape[1]])


def _start(prompts: Head, read: int, padded: int) -> Head:
    """The phrases, but for standing: no crop of an upper body shows that, so it is listening at a greater stature."""
    phrases = TRUST_IN_PHRASES * prompts.weight[:, :-CONTEXT]
    weight, bias = np.pad(phrases, [(0, 0), (0, padded - phrases.shape[1])]), prompts.bias.copy()
    standing = prompts.labels.index("standing")
    weight[standing] = weight[prompts.labels.index("listening")]
    weight[standing, read - 1], bias[standing] = STATURE_SLOPE, -STATURE_SLOPE * STANDING_STATURE
    return Head(prompts.labels, weight, bias)


def _room_offsets(examples: Examples, labels: tuple[str, ...]) -> np.ndarray:
    """For each room, how its students differ from others who do the same. Larger rooms count for more."""
    allowed = examples.allowed(labels)
    shares = allowed / allowed.sum(axis=1, keepdims=True)
    residuals = examples.features - shares @ np.linalg.lstsq(shares, examples.features)[0]
    by_room = pd.DataFrame(residuals).groupby(examples.groups)
    return np.asarray(by_room.mean().mul(np.sqrt(by_room.size() / by_room.size().mean()), axis=0))


def _directions_without(features: np.ndarray, nuisances: list[tuple[np.ndarray, float]]) -> np.ndarray:
    """The main directions (width, n) of the features, each shortened by how much the nuisances move along it.

    As a basis, they add to the fit's cost the variance that a nuisance gives a logit, times its penalty.
    """
    spread = np.sqrt(features.var(axis=0).sum())
    moves = np.vstack([rows * np.sqrt(penalty / len(rows)) for rows, penalty in nuisances]) / spread
    _, strengths, along = randomized_svd(moves.astype(np.float32), POSTURE_DIRECTIONS, random_state=0)

    def shortened(rows: np.ndarray) -> np.ndarray:
        return np.asarray(rows - (rows @ along.T * (1 - (1 + strengths**2) ** -0.5)) @ along)

    centred = (features - features.mean(axis=0)).astype(np.float32)
    return np.asarray(shortened(randomized_svd(shortened(centred), POSTURE_DIRECTIONS, random_state=0)[2]).T / spread)
