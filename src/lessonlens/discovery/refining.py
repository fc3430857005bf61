"""Mend what Ward cannot undo: a merge of two classes that look alike, and samples that joined the wrong one early."""

from collections.abc import Callable

import numpy as np

from lessonlens.discovery.clustering import Tree, closeness, matched, one_hot
from lessonlens.networks.stna import UNLABELLED

OVERSIZED = 1.1  # in spreads of the known categories' log sizes
SMALLEST_HALF = 0.2  # of a category
ROUNDS = 10
FOLDS, RIDGE = 25, 1.0


def with_oversized_split(vectors: np.ndarray, clusters: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Halve each category that is far larger than the known ones, given how much those differ among themselves.

    No silhouette tells two classes that look alike from the halves of one. Their size does, where classes are about
    equally common. If that is wrong, a person can merge the halves, but could not have split the whole.
    """
    sizes = np.log(np.bincount(clusters))
    known = sizes[matched(clusters, labels) != UNLABELLED]
    if len(known) < 2:
        return clusters
    typical = np.median(known)
    spread = np.sqrt((((known - typical) ** 2).sum() + 1) / len(known))  # few known classes say little
    clusters = clusters.copy()
    for cluster in np.flatnonzero(sizes > typical + OVERSIZED * spread):
        rows = np.flatnonzero(clusters == cluster)
        half = Tree(vectors[rows]).cut(2) == 1
        if SMALLEST_HALF < half.mean() < 1 - SMALLEST_HALF:
            clusters[rows[half]] = clusters.max() + 1
    return clusters


def moved_to_nearest(vectors: np.ndarray, clusters: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return _settled(clusters, labels, lambda now: closeness(vectors, vectors, now))


def moved_by_other_sources(
    features: np.ndarray, clusters: np.ndarray, labels: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    """Move each sample to where a classifier puts it that has seen nothing of its source.

    Near copies hold each other in a wrong cluster, and a centre cannot tell which differences matter.
    """
    centred = features - features.mean(axis=0)
    folds = [np.flatnonzero(sources % FOLDS == fold) for fold in np.unique(sources % FOLDS)]
    scatter = centred.T @ centred + RIDGE * np.eye(centred.shape[1], dtype=np.float32)
    solved = [np.linalg.solve(scatter - centred[rows].T @ centred[rows], centred[rows].T).T for rows in folds]

    def votes(now: np.ndarray) -> np.ndarray:
        belongs = one_hot(now)
        shares = belongs.mean(axis=0)
        targets = belongs - shares
        total, scores = centred.T @ targets, np.empty_like(targets)
        for rows, own in zip(folds, solved, strict=True):
            scores[rows] = own @ (total - centred[rows].T @ targets[rows])
            # The other sources cannot speak for a behaviour that mostly happens in this one.
            mostly_here = np.bincount(now[rows], minlength=len(shares)) > len(now) * shares / 2
            staying = rows[mostly_here[now[rows]]]
            scores[staying, now[staying]] = np.inf
        return np.asarray(scores + shares)

    return _settled(clusters, labels, votes)


def _settled(clusters: np.ndarray, labels: np.ndarray, scores: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Move samples to their best cluster, round by round. Known ones stay in their class, and no cluster is lost."""
    classes = matched(clusters, labels)
    is_held = np.isin(labels, classes[classes != UNLABELLED])
    held = (classes == labels[is_held, None]).argmax(axis=1)
    for _ in range(ROUNDS):
        clusters = clusters.copy()
        clusters[is_held] = held
        moved = scores(clusters).argmax(axis=1)
        moved[is_held] = held
        if (moved == clusters).all() or len(np.unique(moved)) < len(np.unique(clusters)):
            break
        clusters = moved
    return clusters
