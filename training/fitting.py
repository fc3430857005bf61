"""Fit a linear head as a small correction to the head that phrases give."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax, logsumexp

from lessonlens.learning.splits import dealt_into_folds
from lessonlens.recognition.heads import Head

FOLDS, CALIBRATION_FOLDS = 5, 4


@dataclass(frozen=True)
class Examples:
    features: np.ndarray  # (n, width)
    labels: np.ndarray  # (n,): text, where "a|b" allows either
    groups: np.ndarray  # (n,): the teacher or room
    files: np.ndarray  # (n,): examples from one file are views of the same moment or near copies

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.features[rows], self.labels[rows], self.groups[rows], self.files[rows])

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def allowed(self, labels: tuple[str, ...]) -> np.ndarray:
        return np.array([[label in truth.split("|") for label in labels] for truth in self.labels])

    def weights(self, *, balance: float, group_size: float) -> np.ndarray:
        """Count each file and label once, temper groups of over `group_size` of those, and lift rare labels."""
        table = pd.DataFrame({"label": self.labels, "group": self.groups, "file": self.files})
        table["weight"] = 1 / table.groupby(["file", "label"]).label.transform("size")
        table["weight"] *= (group_size / table.groupby(["group", "label"]).weight.transform("sum")).clip(upper=1) ** 0.6
        per_label = table.groupby("label").weight.transform("sum")
        lifted = table.weight * (per_label.max() / per_label.clip(lower=5)) ** (
            balance * ~table.label.str.contains("|", regex=False)
        )
        return np.asarray(lifted * table.weight.sum() / lifted.sum())

    def group_weights(self, *, group_size: float) -> np.ndarray:
        """Count every example, but temper groups of over `group_size` files."""
        files = pd.Series(self.files).groupby(self.groups).transform("nunique")
        return np.asarray((group_size / files).clip(upper=1) ** 0.6)


def collect(rows: list[tuple[str, np.ndarray, str, str, str]]) -> dict[str, Examples]:
    """Sort rows of head, features, label, group and file by head. One without a label is dropped."""
    by_head = defaultdict(list)
    for head, *fields in rows:
        if fields[1]:
            by_head[head].append(fields)
    return {head: Examples(*map(np.array, zip(*found, strict=True))) for head, found in by_head.items()}


def assign_folds(groups: pd.Series, folds: int = FOLDS) -> dict[str, int]:
    """The fold of each group."""
    return dict(zip(groups, dealt_into_folds(groups.to_numpy(), folds).tolist(), strict=True))


def surprise(logits: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.asarray(-logsumexp(np.where(allowed, log_softmax(logits, axis=1), -np.inf), axis=1))


def fit_residual(start: Head, basis: np.ndarray, examples: Examples, weights: np.ndarray) -> Head:
    """Logistic regression, pulled towards `start`.

    The correction is `coefficients @ basis.T` with a unit Gaussian prior on the coefficients, so the length of
    a column of `basis` says how freely the head may move in that direction.
    """
    mean = np.average(examples.features, axis=0, weights=weights)
    along_basis = (examples.features - mean).astype(np.float32) @ basis.astype(np.float32)
    inputs = np.pad(along_basis, [(0, 0), (0, 1)], constant_values=2)
    offset, allowed = start.logits(examples.features), examples.allowed(start.labels)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offset + inputs @ flat.reshape(-1, len(start.labels)).astype(np.float32)
        surprises, log_probabilities = surprise(logits, allowed), log_softmax(logits, axis=1)
        error = np.exp(log_probabilities) - np.exp(np.where(allowed, log_probabilities + surprises[:, None], -np.inf))
        gradient = inputs.T @ (error * weights[:, None]).astype(np.float32)
        return surprises @ weights + flat @ flat / 2, gradient.ravel() + flat

    best = minimize(loss, np.zeros(inputs.shape[1] * len(start.labels)), jac=True, method="L-BFGS-B", tol=1e-6)
    coefficients = best.x.reshape(-1, len(start.labels))
    correction = (basis @ coefficients[:-1]).T
    return Head(start.labels, start.weight + correction, start.bias + 2 * coefficients[-1] - correction @ mean)


def fit_calibrated(
    start: Head,
    basis: np.ndarray,
    examples: Examples,
    weights: np.ndarray,
    *,
    pooled: bool = False,
    as_common: bool = False,
) -> Head:
    """Fit a head, and scale it so that its probabilities are right for groups that it was not fitted on.

    A `pooled` head is used on the mean of several views or moments, and is calibrated on such means. `as_common`
    calibrates for labels as common as they are in the examples, where `weights` would even them out.
    """
    folds = dealt_into_folds(examples.groups, CALIBRATION_FOLDS)
    held_out = np.zeros((len(folds), len(start.labels)))
    for fold in np.unique(folds):
        head = fit_residual(start, basis, examples[folds != fold], weights[folds != fold])
        held_out[folds == fold] = head.logits(examples.features[folds == fold])
    if pooled:
        held_out = pd.DataFrame(held_out).groupby([examples.files, examples.labels]).transform("mean").to_numpy()
    allowed = examples.allowed(start.labels)
    counts = np.ones(len(weights)) if as_common else weights
    scale = minimize_scalar(lambda by: surprise(by * held_out, allowed) @ counts, bounds=(0.2, 3)).x
    head = fit_residual(start, basis, examples, weights)
    return replace(head, weight=scale * head.weight, bias=scale * head.bias)
