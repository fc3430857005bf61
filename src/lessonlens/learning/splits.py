"""Hold out whole groups or recordings: neighbouring chunks are near copies of each other."""

import numpy as np

TRIES = 100


def held_out(units: np.ndarray, allowed: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Mark whole `units` with about `share` of each label's examples, leaving some of every label to learn from.

    Nothing is marked if that cannot be done.
    """
    _, unit = np.unique(units, return_inverse=True)
    counts = np.zeros((unit.max() + 1, allowed.shape[1]))
    np.add.at(counts, unit, allowed)
    counts = counts[:, counts.any(axis=0)]
    totals = counts.sum(axis=0)
    spare = np.flatnonzero((counts < totals).all(axis=1))
    rng = np.random.default_rng(seed)
    best, best_miss = spare[:0], np.inf
    for _ in range(TRIES if share and len(spare) else 0):
        order = rng.permutation(spare)
        shares = counts[order].cumsum(axis=0) / totals  # of each label, for each length of the list
        misses = np.where((shares < 1).all(axis=1), (np.abs(shares - share) + (shares == 0)).sum(axis=1), np.inf)
        if misses.min() < best_miss:
            best, best_miss = order[: misses.argmin() + 1], misses.min()
    return np.isin(unit, best)


def dealt_into_folds(units: np.ndarray, folds: int) -> np.ndarray:
    """A fold for each example. Units are dealt out largest first, so that every fold gets some large ones."""
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable"))[unit] % folds)
