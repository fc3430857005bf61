"""Lag sequential analysis: whether one code follows another more often than their frequencies would have it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN
from lessonlens.measures.spans import bouts, ratio

SIGNIFICANT_Z = 1.96
FEW_EXPECTED = 5
_MOST_ROUNDS = 20_000
Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Transition:
    given: str
    target: str
    observed: int
    expected: float
    z: float | None  # the adjusted residual
    yules_q: float | None
    few_expected: bool


@dataclass(frozen=True)
class Sequences:
    codes: list[str]
    n: int
    transitions: list[Transition]


def lesson_sequences(*lessons: Lesson) -> Sequences:
    """Of the teacher's bouts of action. Nothing is counted across lessons, or across time without a known action."""
    actions = pd.concat([pd.Series([*bouts(lesson.teacher, "action")["label"], None]) for lesson in lessons])
    index, codes = pd.factorize(actions.mask(actions.isin([ABSENT, UNCERTAIN])), sort=True)
    pairs = np.column_stack([index[:-1], index[1:]])
    counts = np.zeros((len(codes), len(codes)))
    np.add.at(counts, tuple(pairs[(pairs >= 0).all(axis=1)].T), 1)
    return lag_analysis(counts, codes.tolist(), repeats=False)


def lag_analysis(counts: ArrayLike, codes: Sequence[str], *, repeats: bool) -> Sequences:
    """`counts[i][j]` is how often code j directly follows code i. Without `repeats`, no code can follow itself."""
    observed = np.asarray(counts, dtype=float)
    possible = _possible_cells(observed, repeats)
    expected = _fitted(observed, possible)
    variance = expected * (1 - _leverages(expected))
    transitions = [
        Transition(
            given=codes[i],
            target=codes[j],
            observed=int(observed[i, j]),
            expected=float(expected[i, j]),
            z=float((observed[i, j] - expected[i, j]) / variance[i, j] ** 0.5) if variance[i, j] > 1e-6 else None,
            # Q takes the empty diagonal for an observation, and can then have the wrong sign.
            yules_q=_yules_q(observed, i, j) if repeats else None,
            few_expected=round(float(expected[i, j]), 4) < FEW_EXPECTED,
        )
        for i, j in np.ndindex(observed.shape)
        if repeats or i != j
    ]
    return Sequences(list(codes), int(observed.sum()), transitions)


def _possible_cells(observed: Matrix, repeats: bool) -> NDArray[np.bool_]:
    rows, columns = observed.sum(axis=1), observed.sum(axis=0)
    possible = np.outer(rows, columns) > 0
    if not repeats:
        np.fill_diagonal(possible, False)
        # When one code is in every transition, the totals leave nothing for the rest, and fitting would never settle.
        for hub in np.flatnonzero(rows + columns == observed.sum()):
            others = np.arange(len(rows)) != hub
            possible[np.ix_(others, others)] = False
    return possible


def _fitted(observed: Matrix, possible: NDArray[np.bool_]) -> Matrix:
    """Iterative proportional fitting. With a full table its first round gives row total * column total / N."""
    expected, rows, columns = possible.astype(float), observed.sum(axis=1), observed.sum(axis=0)
    for _ in range(_MOST_ROUNDS):
        expected *= (rows / np.maximum(expected.sum(axis=1), 1e-300))[:, None]
        expected *= columns / np.maximum(expected.sum(axis=0), 1e-300)
        if np.abs(expected.sum(axis=1) - rows).max(initial=0) < 1e-8:
            break
    return expected


def _leverages(expected: Matrix) -> Matrix:
    """Each cell's leverage in the log-linear model of a row effect and a column effect."""
    n = len(expected)
    information = np.block([[np.diag(expected.sum(axis=1)), expected], [expected.T, np.diag(expected.sum(axis=0))]])
    covariance = np.linalg.pinv(information, rcond=1e-11, hermitian=True)
    own = np.diag(covariance)
    return np.asarray(expected * (own[:n, None] + own[None, n:] + 2 * covariance[:n, n:]))


def _yules_q(observed: Matrix, i: int, j: int) -> float | None:
    a = observed[i, j]
    b, c = observed[i].sum() - a, observed[:, j].sum() - a
    d = observed.sum() - a - b - c
    return ratio(a * d - b * c, a * d + b * c)
