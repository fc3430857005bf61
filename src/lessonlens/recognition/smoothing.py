"""Turn probabilities at even steps into labels that hold steady."""

import itertools

import numpy as np

SWITCH_COST = 1.0  # log probability
# A step's best label leads every other by at least the first and at most the second. Leaving a label and coming back
# costs two switches, so one step alone never does it, and six steps in a row (3 s) always do.
LEAST_LEAD, MOST_LEAD = 0.35, 1.9


def steady(probabilities: np.ndarray) -> np.ndarray:
    """The column chosen for each row of (steps, labels), by the Viterbi algorithm."""
    log_probabilities = np.log(probabilities + 1e-9)
    cost = (log_probabilities.max(axis=1, keepdims=True) - log_probabilities).clip(LEAST_LEAD, MOST_LEAD)
    cost[np.arange(len(cost)), probabilities.argmax(axis=1)] = 0
    totals = cost.copy()
    for step in range(1, len(cost)):
        totals[step] += np.minimum(totals[step - 1], totals[step - 1].min() + SWITCH_COST)
    chosen = totals.argmin(axis=1)
    for step in range(len(cost) - 2, -1, -1):
        if totals[step, chosen[step + 1]] <= totals[step].min() + SWITCH_COST:
            chosen[step] = chosen[step + 1]
    for step in range(len(chosen)):  # a lone step can still sit between two different labels, or at either end
        beside = [chosen[other] for other in (step - 1, step + 1) if 0 <= other < len(chosen)]
        if beside and chosen[step] not in beside:
            chosen[step] = max(beside, key=probabilities[step].__getitem__)
    return np.asarray(chosen)


def runs(values: np.ndarray) -> list[slice]:
    """The stretches over which `values`, a column or several, stay the same."""
    rows = values.reshape(len(values), -1)
    edges = [0, *(np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)) + 1), len(rows)]
    return [slice(start, end) for start, end in itertools.pairwise(edges)]
