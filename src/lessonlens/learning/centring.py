"""Take out what all the students of one room share, such as uniforms, light and the camera's angle."""

from collections.abc import Mapping

import numpy as np

from lessonlens.learning.features import MAPS, Inputs

ENOUGH = 150  # samples for a room's mean
HALF_TRUSTED = 20  # the mean of a few students is more their behaviour than their room


def some_of(count: int) -> np.ndarray:
    """Enough rows for a mean. They are drawn at random, as an even step could meet the same seat in every look."""
    return np.sort(np.random.default_rng(0).permutation(count)[:ENOUGH])


def mean_features(inputs: Inputs, rows: np.ndarray) -> Inputs:
    """The mean of each channel of the encoders' features."""
    some = rows[some_of(len(rows))]
    features = {name: inputs[name][some] for name in inputs.keys() & {"semantics", "motion", *MAPS}}
    return {name: array.reshape(-1, array.shape[-1]).mean(axis=0, dtype=np.float32) for name, array in features.items()}


def room_offset(room: Inputs, usual: Mapping[str, np.ndarray], count: int) -> Inputs:
    """How far the mean of `count` samples from one room is taken to lie from the `usual` one."""
    return {name: (room[name] - usual[name]) * count / (count + HALF_TRUSTED) for name in room.keys() & usual.keys()}


def without(offset: Inputs, inputs: Inputs) -> Inputs:
    return {name: array - offset[name] if name in offset else array for name, array in inputs.items()}


def centre_rooms(inputs: Inputs, rooms: np.ndarray, usual: Mapping[str, np.ndarray] | None) -> dict[str, Inputs]:
    """Centre `inputs` in place, on `usual` or else on their own mean, and return each room's offset."""
    usual = usual or mean_features(inputs, np.arange(len(rooms)))
    offsets = {}
    for room in np.unique(rooms).tolist():
        rows = np.flatnonzero(rooms == room)
        offsets[room] = room_offset(mean_features(inputs, rows), usual, len(rows))
        for name, offset in offsets[room].items():
            for row in rows:
                inputs[name][row] -= offset
    return offsets
