"""Describe pictures and phrases as unit vectors in one space."""

from collections.abc import Sequence

import numpy as np

from lessonlens.perception.compiled import INT8_OPTIONS
from lessonlens.perception.pictures import cropped
from lessonlens.perception.runtime import open_graph
from lessonlens.perception.store import prepared

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"


class Encoder:
    def __init__(self, model: str = DEFAULT_ENCODER, device: str = "cpu") -> None:
        ready = prepared("encoder", model)
        traits = ready.traits
        self.ref, self._side, self.width = ready.ref, traits["side"], traits["width"]
        self._graph = open_graph("encoder", ready, device, **INT8_OPTIONS)
        self._quick_graph = (
            open_graph("quick-encoder", ready, device, **INT8_OPTIONS) if traits["merges"] else self._graph
        )

    def embed(
        self, picture: np.ndarray, windows: Sequence[np.ndarray], *, mirrored: bool = False, quick: bool = False
    ) -> np.ndarray:
        """One row per window (x1, y1, x2, y2) of `picture`. A row does not depend on the other windows.

        `quick` keeps what a person does, but loses small things around them, such as a screen's edge.
        """
        if not len(windows):
            return np.zeros((0, self.width), np.float32)
        crops = np.stack([cropped(picture, window, self._side) for window in windows])
        return (self._quick_graph if quick else self._graph)(crops[:, :, ::-1] if mirrored else crops)[0]


def embed_phrases(phrases: Sequence[str], model: str = DEFAULT_ENCODER) -> np.ndarray:
    """One row per phrase. They are kept on disk, so the large text model runs once for each list."""
    return np.asarray(np.load(prepared("prompts", model, phrases=list(phrases)).folder / "embeddings.npy"))


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)
