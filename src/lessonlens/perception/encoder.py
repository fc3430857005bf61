"""Describe pictures and phrases as unit vectors in one space."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from lessonlens.perception.pictures import cropped
from lessonlens.perception.runtime import INT8_OPTIONS, open_graph, side_and_width
from lessonlens.perception.store import prepared

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"


class Encoder:
    def __init__(self, model: str = DEFAULT_ENCODER, device: str = "cpu") -> None:
        ready, quick = prepared("encoder", model), prepared("quick-encoder", model)
        self.ref = ready.ref
        self._graph = open_graph("encoder", ready, device, **INT8_OPTIONS)
        self._quick_graph = cache(partial(open_graph, "quick-encoder", quick, device, **INT8_OPTIONS))
        self._side, self.width = side_and_width(ready)

    def embed(
        self, picture: np.ndarray, windows: Sequence[np.ndarray], *, mirrored: bool = False, quick: bool = False
    ) -> np.ndarray:
        """One row per window (x1, y1, x2, y2) of `picture`. A row does not depend on the other windows.

        `quick` keeps what a person does, but loses small things around them, such as a screen's edge.
        """
        if not len(windows):
            return np.zeros((0, self.width), np.float32)
        crops = np.stack([cropped(picture, window, self._side) for window in windows])
        return (self._quick_graph() if quick else self._graph)(crops[:, :, ::-1] if mirrored else crops)[0]


def embed_phrases(phrases: Sequence[str], model: str = DEFAULT_ENCODER) -> np.ndarray:
    """One row per phrase. They are kept on disk, so the large text model runs once for each list."""
    return np.asarray(np.load(prepared("prompts", model, phrases=list(phrases)).folder / "embeddings.npy"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)
