"""From samples to the features that are sorted: what the encoders see, without what belongs to the room."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lessonlens.discovery.method import Method
from lessonlens.discovery.origins import Origins, centred
from lessonlens.discovery.phrases import doings, embed_doings
from lessonlens.discovery.views import view_of
from lessonlens.errors import ModelError
from lessonlens.learning.clips import Sampling
from lessonlens.learning.features import Extractor
from lessonlens.learning.samples import Sample, Subject
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.encoder import unit
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.progress import progress_bar
from lessonlens.recognition.views import CLOSE, MEDIUM, WITH_DESK

POSTURE_GRID = 4
PHRASE_WEIGHT = 0.7  # beside 1 for the rest of the description
BLOCK = 2048  # samples whose maps are held at once


@dataclass(frozen=True)
class Seen:
    """Features (samples, views, width) of the samples that can be read. The first view is the sample as it is."""

    rows: np.ndarray  # among those asked for
    embeddings: np.ndarray
    postures: np.ndarray | None


class Describer:
    def __init__(self, subject: Subject, encoder: str, method: Method, cache: FeatureCache | None) -> None:
        self._subject, self._method, self._cache = subject, method, cache
        self.encoder, self.posture = Backbone(encoder), Backbone(method.posture) if method.posture else None
        for model in (self.encoder, self.posture):
            if model and model.frames:
                raise ModelError(f"{model.ref.id} reads clips, not pictures. Choose an image model.")
        is_student = subject == "student"
        self.sampling = Sampling(
            window_s=method.window_s,
            frames=method.frames,
            margins=(WITH_DESK if is_student else MEDIUM,),
            upper_body=is_student,
        )

    def see(self, samples: Sequence[Sample], *, progress: bool = True) -> Seen:
        """Without augmented views, the second view is the first half of the frames, which costs nothing."""
        count = self._method.views + 1
        is_moving = any(sample.end_s > sample.start_s for sample in samples)
        sampling = self.sampling if is_moving else self.sampling.model_copy(update={"frames": 1})
        extractors = [Extractor(sampling, self.encoder, cache=self._cache)]
        if self.posture:
            close = sampling.model_copy(update={"margins": (CLOSE,)})
            extractors.append(Extractor(close, self.posture, map_sides=(1, 1, POSTURE_GRID), cache=self._cache))
        rows, parts = np.arange(len(samples)), list[np.ndarray]()
        for extractor, title in zip(extractors, ("Looking at the samples", "Reading postures"), strict=False):
            readable = [samples[row] for row in rows.tolist()]
            views = [view_of(sample, view) if view else sample for sample in readable for view in range(count)]
            with progress_bar(title, shown=progress) as advance:
                inputs, kept = extractor.extract_all(views, advance)
            is_whole = np.bincount(kept // count, minlength=len(rows)) == count
            if not is_whole.any():
                return Seen(rows[:0], np.zeros((0, 1, 1)), None)
            frames = _postures(inputs["high"], inputs["semantics"]) if "high" in inputs else inputs["semantics"]
            frames = frames[is_whole[kept // count]].reshape(-1, count, *frames.shape[1:])
            pooled = frames.mean(axis=2)
            if count == 1 and sampling.frames > 1:
                pooled = np.concatenate([pooled, frames[:, :, : sampling.frames // 2].mean(axis=2)], axis=1)
            rows, parts = rows[is_whole], [*(part[is_whole] for part in parts), np.asarray(pooled)]
        return Seen(rows, unit(parts[0]), parts[1] if self.posture else None)

    def features(self, seen: Seen, origins: Origins) -> np.ndarray:
        """Unit vectors (samples, views, width)."""
        method = self._method

        def prepared(part: np.ndarray, *, by_seat: bool) -> np.ndarray:
            if method.centre != "none":
                part = centred(part, origins.rooms, origins.seats if by_seat and method.centre == "seat" else None)
            return np.asarray(part / np.float32(np.linalg.norm(part[:, 0]) / np.sqrt(len(part)) + 1e-9))

        likeness = seen.embeddings @ self._phrases.T if method.phrases and self._phrases is not None else None
        looks = [] if seen.postures is None else [seen.postures]
        if not looks or likeness is None:
            looks.append(seen.embeddings)
        parts = [prepared(part, by_seat=True) for part in looks]
        if likeness is not None:  # words say little of who sits there, and a seat's mean would take their habits away
            parts.append(PHRASE_WEIGHT * prepared(likeness, by_seat=False))
        features = np.concatenate(parts, axis=-1)
        return unit(principal(features, method.dimensions) if method.dimensions else features)

    def suggestions(self, seen: Seen, origins: Origins, clusters: np.ndarray) -> list[str | None]:
        """For each cluster, the action that it resembles more than the other samples of its rooms do."""
        count = clusters.max() + 1
        if self._phrases is None:
            return [None] * count
        likeness = centred(seen.embeddings[:, :1] @ self._phrases.T, origins.rooms)[:, 0]
        names = doings(self._subject)
        return [names[likeness[clusters == cluster].mean(axis=0).argmax()] for cluster in range(count)]

    @cached_property
    def _phrases(self) -> np.ndarray | None:
        return unit(embed_doings(self._subject, self.encoder.ref.id)) if self.encoder.sharpness else None


def principal(features: np.ndarray, count: int) -> np.ndarray:
    """The weak directions mostly tell one sample from the next, which the head would learn by heart."""
    rows = features.reshape(-1, features.shape[-1]) - features[:, 0].mean(axis=0)
    plain = rows[:: features.shape[1]]
    directions = np.linalg.eigh(plain.T @ plain).eigenvectors[:, ::-1][:, :count]
    return np.asarray((rows @ np.ascontiguousarray(directions)).reshape(*features.shape[:2], -1))


def _postures(maps: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """The mean patch of the head and of the arms, and the whole, from maps (samples, frames, 4, 4, width)."""
    blocks = []
    for first in range(0, len(maps), BLOCK):
        patches = unit(maps[first : first + BLOCK].astype(np.float32))
        head, arms = patches[:, :, :2, 1:3].mean(axis=(2, 3)), patches[:, :, 2:].mean(axis=(2, 3))
        blocks.append(np.concatenate([head, arms, 0.7 * wholes[first : first + BLOCK]], axis=-1))
    return np.concatenate(blocks)
