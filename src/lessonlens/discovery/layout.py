"""Lay samples out on a map, with alike ones together."""

import numpy as np
from sklearn.manifold import TSNE

MOST_DOTS = 1000


def map_places(vectors: np.ndarray, seed: int) -> dict[int, tuple[float, float]]:
    """Places from 0 to 1 for some of the rows."""
    rows = np.sort(np.random.default_rng(seed).permutation(len(vectors))[:MOST_DOTS])
    layout = TSNE(perplexity=min(30, len(rows) // 4), max_iter=400, angle=0.8, init="random", random_state=seed)
    places = layout.fit_transform(vectors[rows]).astype(float)
    places = ((places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9)).round(3)
    return {row: (x, y) for row, (x, y) in zip(rows.tolist(), places.tolist(), strict=True)}
