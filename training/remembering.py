"""Keep what the pretrained models answered, so that fitting and scoring see each picture once, and reruns never."""

import hashlib
import shelve
from collections.abc import Callable
from typing import Any

import numpy as np


class Remembering:
    """Stands in for a `Detector`, an `Encoder` or a `Posture`. `fitted` is whatever else its answers depend on."""

    def __init__(self, model: Any, memory: shelve.Shelf[Any], fitted: bytes = b"") -> None:
        self._model, self._memory, self._fitted = model, memory, fitted
        self._picture, self._digest = np.zeros(0), ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def people(self, picture: np.ndarray, **options: Any) -> Any:
        return self._recall(picture, options, lambda: self._model.people(picture, **options))

    def embed(self, picture: np.ndarray, windows: list[np.ndarray], **options: Any) -> np.ndarray:
        rows = [
            self._recall(picture, (one, options), lambda one=one: self._model.embed(picture, [one], **options))
            for one in windows
        ]
        return np.concatenate([np.zeros((0, self._model.width), np.float32), *rows])

    def _recall(self, picture: np.ndarray, question: object, answer: Callable[[], Any]) -> Any:
        if picture is not self._picture:
            self._picture, self._digest = picture, hashlib.sha1(picture).hexdigest()
        key = hashlib.sha1(f"{self._model.ref} {self._digest} {question}".encode() + self._fitted).hexdigest()
        if key not in self._memory:
            self._memory[key] = answer()
        return self._memory[key]
