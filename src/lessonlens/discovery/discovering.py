"""Discover categories in footage: the public entry."""

import base64
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast, get_args

import numpy as np

from lessonlens.discovery.clustering import closeness
from lessonlens.discovery.describing import Describer
from lessonlens.discovery.folder import check_folder, save_discovery
from lessonlens.discovery.gathering import Gatherer, confirmed_in
from lessonlens.discovery.layout import map_places
from lessonlens.discovery.method import build_method
from lessonlens.discovery.origins import origins_of
from lessonlens.discovery.page import shown_rows
from lessonlens.discovery.pictures import picture_of
from lessonlens.discovery.result import Category, Discovery, Excerpt
from lessonlens.discovery.sorting import Sorting, sort_samples
from lessonlens.errors import DataError, RecordingError, UsageError
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.clips import Sampling
from lessonlens.learning.coded_recordings import Reading
from lessonlens.learning.encoders import lasting_name
from lessonlens.learning.samples import Example, Subject
from lessonlens.lesson.store import lesson_folders
from lessonlens.networks.stna import UNLABELLED
from lessonlens.options import Paths, as_paths, parse_region
from lessonlens.perception.encoder import DEFAULT_ENCODER
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.progress import progress_bar
from lessonlens.recognition.posture import DEFAULT_BACKBONE

log = logging.getLogger(__name__)

FEWEST_SAMPLES = 10


def discover(
    inputs: Paths,
    out: str | Path | None = None,
    *,
    known: Paths = (),
    subject: str | None = None,
    encoder: str | None = None,
    k: int | None = None,
    exclude: Iterable[str | Sequence[float]] = (),
    column: str | None = None,
    mapping: str | Path | None = None,
    observation: str | None = None,
    fps: float | None = None,
    preset: str = "laptop",
    variant: str = "full",
    progress: bool = True,
    **settings: object,
) -> Discovery:
    """Sort footage into the known behaviours and new ones. With `out`, write a discovery folder there.

    Args:
        inputs: videos, photos, analysed lessons, folders of them, or tables of files, times and boxes.
        known: labelled examples, in any form that `train` takes, or lessons with confirmed corrections.
        subject: teacher, student or frame. By default the teacher, or students for a `behaviour` column.
        encoder: a Hugging Face id or a folder.
        k: the number of categories, the known ones included. By default it is estimated.
        exclude: regions (x1, y1, x2, y2) to blank in every file, beside those that a lesson excludes.
        column, mapping, observation, fps: how to read `known`, as for `train`.
        preset: "laptop", or "paper" for the published method.
        variant: full, frozen, no-aggregation, no-filter, literal-filter or no-supervised-loss.
        settings: changes to the method, such as `seed=1` or `centre="none"`.
    """
    paths, regions = as_paths(inputs), tuple(map(parse_region, exclude))
    lessons = {path: lesson_folders(path) for path in as_paths(known)}
    reading = Reading(mapping=mapping, observation=observation, fps=fps)
    found = read_annotations([path for path in lessons if not lessons[path]], column=column, reading=reading)
    subject = subject or found.subject or ("student" if found.columns == {"behaviour"} else "teacher")
    if subject not in get_args(Subject):
        raise UsageError(f"There is no subject {subject!r}. Choose from: {', '.join(get_args(Subject))}.")
    if k is not None and k < 2:
        raise UsageError(f"--k is {k}, and there must be at least 2 categories. Raise it, or leave it out.")
    if found.described and not found.items:
        log.warning("A list of classes holds no examples, so no category is known. Add some labelled examples.")
    who = cast(Subject, subject)
    method = build_method(subject_defaults(who, encoder), preset, variant, settings)
    if out is not None:
        check_folder(Path(out))
    for folder in (folder for folders in lessons.values() for folder in folders):
        found.items += confirmed_in(folder, who, method.window_s)
    cache = FeatureCache()
    gatherer = Gatherer(who, method.window_s, regions, cache, progress)
    examples = gatherer.examples(paths, found.items)
    _known_classes(examples, k, paths)
    describer = Describer(who, lasting_name(encoder or DEFAULT_ENCODER), method, cache)
    seen = describer.see([example.sample for example in examples], progress=progress)
    lost = dict.fromkeys(examples[row].sample.footage.path for row in np.setdiff1d(range(len(examples)), seen.rows))
    examples = [examples[row] for row in seen.rows]
    names = _known_classes(examples, k, paths)  # skipping may have emptied a class
    labels = np.array([names.index(one.labels[0]) if one.labels else UNLABELLED for one in examples])
    origins = origins_of(examples, who)
    sorting = sort_samples(describer.features(seen, origins), labels, origins, method, k, progress=progress)
    for warning in sorting.warnings:
        log.warning("%s", warning)
    excerpts = tuple(map(Excerpt.of, examples))
    categories = _categories(sorting, names, describer.suggestions(seen, origins, sorting.clusters))
    models = {"encoder": describer.encoder, "posture": describer.posture}
    discovery = Discovery(
        subject=who,
        settings=method.model_dump(),
        encoders={role: model.ref for role, model in models.items() if model},
        sampling=describer.sampling,
        excerpts=excerpts,
        categories=categories,
        curve=tuple(sorting.curve),
        epoch=sorting.epoch,
        room_nmi=sorting.room_nmi,
        places={} if out is None else map_places(sorting.vectors, method.seed),
        pictures={} if out is None else _pictures(excerpts, categories, describer.sampling, progress),
        skipped=(*gatherer.skipped, *(f"{path} has pictures that cannot be decoded." for path in lost)),
        warnings=tuple(sorting.warnings),
    )
    if out is not None:
        save_discovery(discovery, Path(out))
    return discovery


def subject_defaults(subject: Subject, encoder: str | None) -> dict[str, object]:
    if subject == "student":  # there are many of them, and they sit still
        return {"frames": 1, "phrases": True, "posture": None if encoder else DEFAULT_BACKBONE}
    return {"phrases": subject == "teacher"}


def _known_classes(examples: Sequence[Example], k: int | None, paths: Sequence[Path]) -> list[str]:
    """Raises an error unless there is enough to sort."""
    counts = Counter(example.labels[0] for example in examples if example.labels)
    given = ", ".join(map(str, paths[:3])) + (" and the others" if paths[3:] else "")
    if len(examples) < FEWEST_SAMPLES:
        raise DataError(
            f"{given}: {len(examples)} usable samples are too few to find categories in. "
            f"Add footage: at least {FEWEST_SAMPLES} are needed, and hundreds are better."
        )
    if counts.total() == len(examples):
        raise DataError(f"{given}: every sample is a known example, so nothing is left to sort. Add other footage.")
    for example in examples:
        if example.labels and counts[example.labels[0]] == 1:
            raise DataError(
                f"{example.sample.footage.path} is the only example of the known class {example.labels[0]!r}. "
                "Label at least one more, or leave the class out."
            )
    if k is not None and k < len(counts):
        raise UsageError(f"--k is {k}, but it includes the {len(counts)} known classes. Raise it, or leave it out.")
    if k is not None and k > len(examples):
        raise UsageError(f"--k is {k}, but there are only {len(examples)} samples. Lower it, or leave it out.")
    return sorted(counts)


def _categories(sorting: Sorting, names: Sequence[str], suggestions: Sequence[str | None]) -> tuple[Category, ...]:
    """The new ones from large to small, and then the known ones."""
    clusters, sizes = sorting.clusters, np.bincount(sorting.clusters)
    near, own = closeness(sorting.vectors, sorting.vectors, clusters), (np.arange(len(clusters)), clusters)
    lead = near[own]
    near[own] = -np.inf
    order = np.argsort(near.max(axis=1) - lead, kind="stable")
    titles = (title for number in range(1, len(sizes) + 1) if (title := f"new-{number}") not in names)
    return tuple(
        Category(
            title=next(titles) if (label := sorting.classes[cluster]) == UNLABELLED else names[label],
            is_new=label == UNLABELLED,
            suggestion=suggestions[cluster],
            members=order[clusters[order] == cluster].tolist(),
        )
        for cluster in np.lexsort([-sizes, sorting.classes])
    )


def _pictures(
    excerpts: Sequence[Excerpt], categories: Sequence[Category], sampling: Sampling, progress: bool
) -> dict[int, str]:
    rows, pictures = [row for one in categories for part in shown_rows(one.members) for row in part], {}
    with progress_bar("Picking the pictures", shown=progress) as advance:
        for done, row in enumerate(rows):
            advance(done, len(rows))
            try:
                pictures[row] = base64.b64encode(picture_of(excerpts[row], sampling)).decode()
            except RecordingError as error:
                log.warning("No picture: %s", error)
    return pictures
