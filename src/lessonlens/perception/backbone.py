"""A frozen image or video model that networks are trained on top of."""

from functools import cached_property

import numpy as np

from lessonlens.lesson.info import ModelRef
from lessonlens.perception.compiled import INT8_OPTIONS
from lessonlens.perception.runtime import Graph, open_graph
from lessonlens.perception.store import prepared


class Backbone:
    """`model` is a Hugging Face id or a folder: SigLIP, CLIP, DINOv2, ViT, a ResNet, a timm model or TimeSformer."""

    def __init__(self, model: str, device: str = "cpu", *, side: int | None = None) -> None:
        """Only a model that adapts to the size of its pictures, as DINOv2 does, can be given another `side`."""
        ready = prepared("backbone", model, side=side)
        traits = ready.traits
        self._ready, self._device = ready, device
        self.ref: ModelRef = ready.ref
        self.side: int = traits["side"]
        self.widths: list[int] = traits["widths"]  # of the embedding, and then of each map
        self.frames: int | None = traits["frames"]  # the clip length that a video model needs
        self.sharpness: float | None = traits["sharpness"]  # an image-text model's logits per unit of cosine

    @cached_property
    def _graph(self) -> Graph:
        return open_graph("backbone", self._ready, self._device, **INT8_OPTIONS)

    def describe(self, crops: np.ndarray) -> list[np.ndarray]:
        """Map RGB crops (n, side, side, 3) to unit embeddings (n, width) and three maps (n, h, w, ·)."""
        return list(self._graph(crops))

    def tokens(self, clip: np.ndarray) -> np.ndarray:
        """Map a video model's clip (frames, side, side, 3) to its clip token and a token per frame."""
        if len(clip) != self.frames:
            raise ValueError(f"{self.ref.id} takes clips of {self.frames} frames, not {len(clip)}")
        return np.asarray(self._graph(clip[None])[0][0])
