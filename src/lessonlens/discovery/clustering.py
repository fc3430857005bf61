"""Ward clustering of unit vectors, the estimate of K, and how clusters are matched to classes."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import squareform

from lessonlens.discovery.result import Cut
from lessonlens.networks.stna import UNLABELLED

ACCURACY_TOLERANCE = 0.01
SILHOUETTE_TOLERANCE = 0.025  # of the best; a smaller gain does not earn another category


class Tree:
    def __init__(self, vectors: np.ndarray) -> None:
        self._distances = np.sqrt((2 - 2 * vectors @ vectors.T).clip(0))
        self._merges = linkage(squareform(self._distances, checks=False), "ward")

    def cut(self, k: int) -> np.ndarray:
        """Identical samples stay together, so there may be fewer than `k` clusters."""
        return np.asarray(fcluster(self._merges, k, "maxclust") - 1)

    def curve(self, ks: Iterable[int], labels: np.ndarray, sources: np.ndarray) -> list[Cut]:
        is_labelled = labels != UNLABELLED
        apart = (sources[:, None] != sources).astype(np.float32)
        distances = self._distances * apart
        return [
            Cut(
                k=k,
                accuracy=is_right(clusters[is_labelled], labels[is_labelled]).mean() if is_labelled.any() else None,
                silhouette=_silhouette(distances, apart, clusters),
            )
            for k, clusters in ((k, self.cut(k)) for k in ks)
        ]


def _silhouette(distances: np.ndarray, apart: np.ndarray, clusters: np.ndarray) -> float:
    """Only pairs from different sources count, or every few near copies would make a fine cluster of their own."""
    members, own = one_hot(clusters), (np.arange(len(clusters)), clusters)
    with np.errstate(invalid="ignore"):
        means = np.nan_to_num((distances @ members) / (apart @ members), nan=np.inf)
        within = means[own]
        means[own] = np.inf
        between = means.min(axis=1)
        return float(np.nan_to_num((between - within) / np.maximum(within, between)).mean())


def chosen_k(curve: Sequence[Cut]) -> int:
    """Known examples cannot show whether new classes have merged, so the silhouette decides among the best cuts."""
    enough = max(cut.accuracy or 0 for cut in curve) - ACCURACY_TOLERANCE
    fitting = [cut for cut in curve if (cut.accuracy or 0) >= enough]
    best = max(cut.silhouette for cut in fitting)
    return min(cut.k for cut in fitting if cut.silhouette >= best - SILHOUETTE_TOLERANCE * abs(best))


def matched(clusters: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each cluster, its class under the one-to-one match that gets most labels right, or `UNLABELLED`."""
    is_labelled = labels != UNLABELLED
    counts = np.zeros((clusters.max() + 1, labels.max() + 1))
    np.add.at(counts, (clusters[is_labelled], labels[is_labelled]), 1)
    # A class that is left with nothing takes the smallest cluster.
    rows, columns = linear_sum_assignment(np.bincount(clusters)[:, None] * 1e-9 - counts)
    classes = np.full(len(counts), UNLABELLED)
    classes[rows] = columns
    return classes


def is_right(clusters: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Under one match for all classes, so that no cluster counts for two."""
    return np.asarray(matched(clusters, truth)[clusters] == truth)


def closeness(vectors: np.ndarray, members: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """How near (vectors, clusters) each vector is to the centre of each cluster of `members`. Higher is nearer."""
    belongs = one_hot(clusters)
    sizes = belongs.sum(axis=0)
    centres = belongs.T @ members / sizes.clip(1)[:, None]
    return np.where(sizes > 0, vectors @ centres.T - (centres**2).sum(axis=1) / 2, -np.inf)


def one_hot(clusters: np.ndarray) -> np.ndarray:
    return np.asarray(clusters[:, None] == np.arange(clusters.max() + 1), np.float32)
