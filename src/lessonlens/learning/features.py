"""From samples to what networks read: pixels, or what frozen encoders see in them."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from lessonlens.errors import DataError, RecordingError
from lessonlens.learning.clips import ClipCutter, Sampling, frame_times
from lessonlens.learning.samples import Sample
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.perception.store import RECIPE

log = logging.getLogger(__name__)

Inputs = dict[str, np.ndarray]  # by the names in a network's `reads`
MAPS = ("low", "middle", "high")


@dataclass
class Extractor:
    """Gives `semantics` and maps of `map_sides` from `encoder`, `motion` from `backbone`, or with neither, `pixels`."""

    sampling: Sampling
    encoder: Backbone | None = None
    backbone: Backbone | None = None
    map_sides: tuple[int, ...] = ()
    cache: FeatureCache | None = None
    _cutter: ClipCutter = field(init=False)

    def __post_init__(self) -> None:
        self._cutter = ClipCutter(self.sampling)

    def extract(self, sample: Sample) -> Inputs:
        """The inputs for one sample. Raises `RecordingError` if it has no picture."""
        inputs = {
            "height": np.array(sample.height, np.float32),
            "times_s": frame_times(sample, self.sampling.frames).astype(np.float32),
        }
        if self.encoder is None:
            return inputs | {"pixels": self._cutter.cut(sample, self.sampling.size, stretched=False)}
        if self.backbone is not None:
            inputs["motion"] = self._seen_by(self.backbone, sample, ())["semantics"]
        return inputs | self._seen_by(self.encoder, sample, self.map_sides)

    def extract_all(
        self, samples: Sequence[Sample], advance: Callable[[float, float], None] = lambda *_: None
    ) -> tuple[Inputs, np.ndarray]:
        """The inputs of all samples that can be read, a row each, and which samples those are.

        The rows lie in temporary files, so a data set need not fit in memory. Unreadable files are named in the log.
        """
        stacked: Inputs = {}
        kept: list[int] = []
        damaged = set()
        for index, sample in enumerate(samples):
            advance(index, len(samples))
            try:
                inputs = self.extract(sample)
            except RecordingError as error:
                if sample.footage not in damaged:
                    log.warning("Skipped: %s", error)
                damaged.add(sample.footage)
                continue
            for name, array in inputs.items():
                if name not in stacked:
                    stacked[name] = _rows_on_disk(len(samples), array, sum(one.nbytes for one in inputs.values()))
                stacked[name][len(kept)] = array
            kept.append(index)
        return {name: rows[: len(kept)] for name, rows in stacked.items()}, np.array(kept, int)

    def _seen_by(self, model: Backbone, sample: Sample, map_sides: tuple[int, ...]) -> Inputs:
        sampling = self.sampling
        framing = (sampling.margins, sampling.upper_body) if sample.box or sampling.upper_body else None
        # Apart, so that a network that reads no maps can use the embeddings without loading those.
        keys = [
            (RECIPE, model.ref.id, model.ref.revision, model.side, sampling.frames, framing, sides, sample.key)
            for sides in dict.fromkeys([(), map_sides])
        ]
        kept = [self.cache and self.cache.get(key) for key in keys]
        if all(kept):
            return {name: array for entry in kept for name, array in (entry or {}).items()}
        # A student's picture that comes without a box is a crop already, and keeps its shape like the others.
        clip = self._cutter.cut(sample, (model.side, model.side), stretched=not sampling.upper_body)
        seen = {"semantics": model.tokens(clip)} if model.frames else _per_frame(model, clip, map_sides)
        if self.cache:
            for key, names in zip(keys, (["semantics"], MAPS), strict=False):
                self.cache.put(key, {name: seen[name] for name in names})
        return seen


def _rows_on_disk(count: int, row: np.ndarray, bytes_per_sample: int) -> np.ndarray:
    folder, needed = tempfile.gettempdir(), count * bytes_per_sample
    if shutil.disk_usage(folder).free < needed:  # running out in a mapped file kills the process without a word
        raise DataError(
            f"{folder} lacks the {needed / 1e9:.1f} GB that these examples need. Set TMPDIR to a larger disk."
        )
    with tempfile.TemporaryFile() as file:
        return np.memmap(file, row.dtype, "w+", shape=(count, *row.shape))


def _per_frame(model: Backbone, clip: np.ndarray, map_sides: tuple[int, ...]) -> Inputs:
    # A still is repeated to fill a clip, and need only be encoded once.
    contents = [frame.tobytes() for frame in clip]
    distinct, repeats = np.unique([contents.index(content) for content in contents], return_inverse=True)
    embeddings, *maps = model.describe(clip[distinct])
    shrunk = {name: _resized(level, side) for name, level, side in zip(MAPS, maps, map_sides, strict=False)}
    return {name: array[repeats] for name, array in {"semantics": embeddings, **shrunk}.items()}


def _resized(maps: np.ndarray, side: int) -> np.ndarray:
    """Maps (n, h, w, channels) as (n, side, side, channels), at half precision to halve the cache."""
    rows, columns = (
        cv2.resize(np.eye(old, dtype=np.float32), (old, side), interpolation=cv2.INTER_AREA) for old in maps.shape[1:3]
    )
    return np.asarray(np.einsum("ih,jw,nhwc->nijc", rows, columns, maps, optimize=True).astype(np.float16))
