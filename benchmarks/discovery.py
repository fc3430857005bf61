"""Measure the figures in docs/papers/stna.md: `python -m benchmarks.discovery DATA [PART...]`.

Each seed draws its own known classes, labels half of their samples, and scores the unlabelled samples.
Times are CPU seconds, so other programs do not change them.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import normalized_mutual_info_score

import lessonlens
from lessonlens.discovery.clustering import is_right
from lessonlens.discovery.describing import Describer, Seen
from lessonlens.discovery.discovering import subject_defaults
from lessonlens.discovery.method import VARIANTS, build_method
from lessonlens.discovery.origins import numbered, origins_of
from lessonlens.discovery.sorting import sort_samples
from lessonlens.learning import features
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.samples import Example
from lessonlens.networks.stna import UNLABELLED
from lessonlens.perception.encoder import DEFAULT_ENCODER
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.perception.store import cache_folder

DINO = "facebook/dinov2-small"
SEEDS = (0, 1, 2)
FROZEN = VARIANTS["frozen"]


class Trial:
    """One set under one encoder, described once for all seeds and variants."""

    def __init__(self, paths: Sequence[Path], subject: str, encoder: str | None, hidden: int) -> None:
        self.subject, self.encoder, self.hidden = subject, encoder, hidden
        labelled = cut_examples(read_annotations(paths).items, subject, 3.0, progress=False)
        self.truth = np.unique([one.labels[0] for one in labelled], return_inverse=True)[1]
        self.examples = [Example(one.sample, (), one.group) for one in labelled]
        self.seen = self._describer({})[1].see([one.sample for one in labelled], progress=False)

    def _describer(self, settings: Mapping[str, object]):
        method = build_method(subject_defaults(self.subject, self.encoder), settings=settings)
        return method, Describer(self.subject, self.encoder or DEFAULT_ENCODER, method, FeatureCache())

    def run(self, settings: Mapping[str, object], seed: int, *, given_k: bool = False, rare: bool = False) -> dict:
        rng, classes = np.random.default_rng(seed), self.truth.max() + 1
        new = rng.permutation(classes)[-self.hidden :]
        is_new = np.isin(self.truth, new)
        labels = numbered(np.where(~is_new & (rng.random(len(is_new)) < 0.5), self.truth, None))
        rows = np.flatnonzero(~(rare & (self.truth == new[0]) & (rng.random(len(is_new)) > 0.1)))
        method, describer = self._describer({**settings, "seed": seed})
        seen = Seen(rows, self.seen.embeddings[rows], self.seen.postures[rows] if method.posture else None)
        origins = origins_of([self.examples[row] for row in rows], self.subject)
        vectors = describer.features(seen, origins)
        sorting = sort_samples(vectors, labels[rows], origins, method, classes if given_k else None, progress=False)
        is_scored = labels[rows] == UNLABELLED
        clusters, scored = sorting.clusters[is_scored], rows[is_scored]
        right = pd.Series(is_right(clusters, self.truth[scored]))
        return {
            "all": right.mean(),
            "old": right[~is_new[scored]].mean(),
            "new": right[is_new[scored]].mean(),
            "mean class": right.groupby(self.truth[scored]).mean().mean(),
            "room NMI": normalized_mutual_info_score([self.examples[row].group for row in scored], clusters),
            **({"rare class": right[self.truth[scored] == new[0]].mean()} if rare else {}),
            "K": len(sorting.classes),
        }

    def show(self, name: str, settings: Mapping[str, object], seeds: Sequence[int] = SEEDS, **options: bool) -> None:
        runs = pd.DataFrame([self.run(settings, seed, **options) for seed in seeds])
        cells = [f"{key} {own.mean():.3f} ± {own.std():.3f}" for key, own in runs.drop(columns="K").items()]
        print(name, *cells, f"K {runs['K'].tolist()}", f"worst {runs['all'].min():.3f}", sep=" | ", flush=True)

    def show_beside_frozen(self) -> None:
        for name, settings in (("STNA", {}), ("frozen", FROZEN)):
            self.show(name, settings)
            self.show(f"{name}, K given", settings, given_k=True)


def _ucf9(data: Path, encoder: str | None) -> Trial:
    return Trial([data / "ucf9/train", data / "ucf9/test"], "frame", encoder, hidden=4)


def ucf9(data: Path) -> None:
    trial = _ucf9(data, None)
    trial.show_beside_frozen()
    trial.show("STNA, ten other choices", {}, range(3, 13))
    trial.show("STNA, one new class cut to a tenth", {}, rare=True)


def ucf9_dino(data: Path) -> None:
    trial = _ucf9(data, DINO)
    trial.show_beside_frozen()
    for name, settings in (("STNA", {}), ("frozen", FROZEN)):
        trial.show(f"{name}, ten other choices", settings, range(3, 13))
    for name in list(VARIANTS)[2:]:
        trial.show(name, VARIANTS[name])
    for settings in ({"epochs": 0}, {"neighbours_from": "anywhere"}, {"frozen_share": 0}):
        trial.show(str(settings), settings)


def rooms(data: Path) -> None:
    trial = Trial([data / "student-rooms"], "student", None, hidden=2)
    trial.show_beside_frozen()
    trial.show("STNA, ten other choices", {}, range(3, 13))


def room_bias(data: Path) -> None:
    trial = Trial([data / "student-rooms"], "student", None, hidden=2)
    for settings in ({"refine": False}, {"centre": "none"}, {"centre": "room"}, {"phrases": False}, {"posture": None}):
        trial.show(str(settings), settings)


def scale(_: Path) -> None:
    """The whole function on 50,000 students in 500 made-up photos, with made-up features in a cache of its own."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "models").symlink_to(cache_folder() / "models")
        os.environ["LESSONLENS_CACHE"] = name
        rows = []
        for photo in range(500):
            Image.fromarray(rng.integers(0, 255, (90, 160, 3), np.uint8)).save(work / f"{photo}.png")
            for x, y in np.ndindex(10, 10):
                rows.append((f"{photo}.png", photo % 10, x / 10, y / 10, (x + 1) / 10, (y + 1) / 10, rng.integers(8)))
        table = pd.DataFrame(rows, columns=["file", "group", "x1", "y1", "x2", "y2", "behaviour"])
        table.to_csv(work / "all.csv", index=False)
        table[table.behaviour < 5].sample(frac=0.1, random_state=0).to_csv(work / "known.csv", index=False)
        examples = cut_examples(read_annotations([work / "all.csv"]).items, "student", 3.0, progress=False)
        method, centres = build_method(subject_defaults("student", None)), rng.standard_normal((8, 768), np.float32)
        kinds = iter([int(one.labels[0]) for one in examples] * 2)

        def made_up(model, _clip, sides):
            vector = (centres[next(kinds)] + 2 * rng.standard_normal(768, np.float32))[: model.widths[0]] / 60
            maps = [np.tile(vector.astype(np.float16), (1, side, side, 1)) for side in sides]
            return {"semantics": vector[None], **dict(zip(features.MAPS, maps, strict=False))}

        with mock.patch.object(features, "_per_frame", made_up), mock.patch.object(features.ClipCutter, "cut"):
            Describer("student", DEFAULT_ENCODER, method, FeatureCache()).see([one.sample for one in examples])
        del examples
        started_s = time.process_time()
        found = lessonlens.discover(work / "all.csv", work / "out", known=work / "known.csv", progress=False)
        spent_s = time.process_time() - started_s
        peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{len(found.excerpts)} samples | K {found.k} of 8 | {spent_s:.0f} CPU s | {peak_gb:.1f} GB")


def main() -> None:
    parts = {part.__name__: part for part in (ucf9, ucf9_dino, rooms, room_bias, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ucf9 and student-rooms")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default all")
    args = parser.parse_args()
    for name in args.parts or parts:
        print(f"\n{name}", flush=True)
        parts[name](args.data.resolve())


if __name__ == "__main__":
    main()
