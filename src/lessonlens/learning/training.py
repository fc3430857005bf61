"""Train a model on a user's own codes."""

import json
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from lessonlens.errors import DataError, ModelError
from lessonlens.learning.annotations import Annotations, read_annotations
from lessonlens.learning.calibration import Calibration
from lessonlens.learning.classifier import Classifier, score_weights
from lessonlens.learning.coded_recordings import Reading
from lessonlens.learning.dataset import Dataset, extract_dataset
from lessonlens.learning.encoders import Encoders, lasting_name
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.fitting import Fitted, fit
from lessonlens.learning.labels import Label
from lessonlens.learning.locating import with_people_found
from lessonlens.learning.loop import new_accelerator
from lessonlens.learning.metrics import figures
from lessonlens.learning.model import Description, Facet, TrainedModel, Validation, claimed, digest, save_model
from lessonlens.learning.recipe import Recipe, build_recipe
from lessonlens.learning.samples import Example
from lessonlens.learning.splits import held_out
from lessonlens.lesson.placement import SCRATCH_PREFIX
from lessonlens.options import Paths, as_paths
from lessonlens.perception.feature_cache import FeatureCache

log = logging.getLogger(__name__)

FEWEST_GROUPS = 3


def train(
    data: Paths,
    out: str | Path | None = None,
    *,
    arch: str = "linear",
    subject: str | None = None,
    encoder: str | None = None,
    backbone: str | None = None,
    preset: str = "laptop",
    column: str | None = None,
    mapping: str | Path | None = None,
    observation: str | None = None,
    fps: float | None = None,
    progress: bool = True,
    **settings: object,
) -> TrainedModel:
    """Train a model and return it. With `out`, save it in that folder, from which an interrupted run also resumes.

    Args:
        data: folders with a folder per class, CSV files of labelled files, and lists of classes with descriptions.
            A list alone gives a zero-shot model. Files that `read_coding` reads are taken too.
        arch: linear, tbrnet, 3dcnn, convlstm, cnn-lstm or dual-branch.
        subject: teacher, student or frame. By default the teacher, or students for a `behaviour` column.
        encoder, backbone: Hugging Face ids or folders. Only tbrnet has a backbone.
        preset: "laptop", or "paper" for the published recipe.
        column: the column of a table, or the tier of an annotation file, that holds the labels.
        mapping, observation, fps: as for `read_coding`. Without `observation`, all are used.
        settings: changes to the preset, such as `epochs=10`, `seed=1` or `cca=False`.
    """
    paths, accelerator = as_paths(data), new_accelerator()
    progress &= accelerator.is_main_process
    found = read_annotations(paths, column=column, reading=Reading(mapping, observation, fps))
    subject = subject or found.subject or ("student" if found.columns == {"behaviour"} else "teacher")
    named = {role: lasting_name(name) for role, name in (("encoder", encoder), ("backbone", backbone)) if name}
    recipe = build_recipe(arch, subject, preset, settings | named)
    if not found.items and arch != "linear":
        log.warning("Without examples %s has nothing to learn from, so this zero-shot model is linear.", arch)
        recipe = build_recipe("linear", subject, settings={"encoder": lasting_name(encoder)} if encoder else {})
    examples = cut_examples(found.items, recipe.subject, recipe.sampling.window_s, progress=progress)
    labels = _labels(found, examples, paths)
    if out is not None:
        with claimed(out := Path(out)):
            pass
    encoders = Encoders.named_in(recipe)
    recipe = _suited(recipe, encoders, examples, labels)
    description = Description(
        architecture=recipe.network.architecture,
        facet=_facet(recipe, found),
        labels=labels,
        encoders=encoders.refs,
        recipe=recipe,
        dimensions=encoders.dimensions,
    )
    build = builder(description, encoders)
    if examples:
        cache = FeatureCache()
        examples = with_people_found(examples, recipe.subject, cache, progress=progress)
        names = [label.name for label in labels]
        dataset = extract_dataset(
            examples, names, encoders.extractor(recipe, cache), mirror=recipe.mirror, progress=progress
        )
        _labels(Annotations(found.items), dataset.examples, paths, warn=False)  # skipping may have emptied a class
        model = _trained(description, build, dataset.centred() if recipe.centre else dataset, out, progress)
    elif encoders.dimensions.sharpness:
        model = TrainedModel(description.model_copy(update={"calibration": Calibration(threshold=0)}), build())
    else:
        raise ModelError(f"{recipe.encoder} has no text tower, so it cannot read descriptions. Leave out --encoder.")
    return save_model(model, out) if out and accelerator.is_main_process else model


def builder(description: Description, encoders: Encoders) -> Callable[[], Classifier]:
    """A function that builds an untrained classifier of the described kind."""
    prompts = encoders.prompts(description.recipe, description.labels, description.facet)
    return lambda: Classifier(description.recipe, description.labels, description.dimensions, prompts)


def fit_with_validation(
    build: Callable[[], Classifier],
    recipe: Recipe,
    dataset: Dataset,
    rows: np.ndarray,
    *,
    checkpoints: Path | None = None,
    progress: bool = True,
) -> tuple[Fitted, Validation | None]:
    """Fit on `rows`, of which whole groups, or failing that whole files, first serve as validation."""
    targets, split = dataset.targets[rows], (recipe.validation_share, recipe.schedule.seed)
    named = {group for row, group in zip(rows, targets.groups, strict=True) if dataset.examples[row].group}
    held = held_out(targets.groups, targets.allowed, *split)
    if not (by_groups := len(named) >= FEWEST_GROUPS and held.any()):
        held, recipe = held_out(targets.recordings, targets.allowed, *split), recipe.model_copy(update={"refit": True})
    fitted = fit(
        build,
        recipe,
        dataset.inputs,
        dataset.targets,
        training=rows[~held],
        validation=rows[held],
        checkpoints=checkpoints,
        progress=progress,
    )
    if fitted.validated is None:
        return fitted, None
    as_filmed = dataset.unmirrored[rows[held]]
    validation = rows[held][as_filmed]
    truth = dataset.targets[validation]
    answers = fitted.calibration.answers(fitted.calibration.probabilities(fitted.validated.logits)[as_filmed])
    share_of_video = np.mean([dataset.examples[row].sample.footage.is_video for row in validation])
    return fitted, Validation(
        by="groups" if by_groups else "files",
        held_out=len(np.unique(truth.groups if by_groups else truth.recordings)),
        medium="video" if share_of_video > 0.5 else "photos",
        figures=figures(dataset.labels, truth.allowed, answers, truth.recordings),
    )


def _trained(
    description: Description, build: Callable[[], Classifier], dataset: Dataset, out: Path | None, progress: bool
) -> TrainedModel:
    examples = dataset.examples
    run = [description.model_dump_json(), [(one.sample.key, one.labels, one.group, one.rating) for one in examples]]
    checkpoints = out and out / f"{SCRATCH_PREFIX}checkpoint-{digest(json.dumps(run).encode())}"
    fitted, validation = fit_with_validation(
        build, description.recipe, dataset, np.arange(len(examples)), checkpoints=checkpoints, progress=progress
    )
    learned = {
        "calibration": fitted.calibration,
        "examples": int(dataset.unmirrored.sum()),
        "epochs": fitted.epochs,
        "validation": validation,
        "recordings": tuple(sorted({example.recording for example in examples})),
        "groups": tuple(sorted(group_digests(examples))),
    }
    return TrainedModel(description.model_copy(update=learned), fitted.classifier)


def group_digests(examples: Iterable[Example]) -> set[str]:
    return {digest(example.group.encode(errors="replace")) for example in examples if example.group}


def _labels(
    found: Annotations, examples: Sequence[Example], paths: Sequence[Path], *, warn: bool = True
) -> tuple[Label, ...]:
    recordings: dict[str, set[str]] = {}
    for example in examples:
        for name in example.labels:
            recordings.setdefault(name, set()).add(example.recording)
    names = sorted(recordings if found.items else found.described)
    if len(names) < 2:
        held = f"only one class, {names[0]!r}" if names else "no usable examples"
        raise DataError(f"{', '.join(map(str, paths))}: {held}. A model needs at least two classes to tell apart.")
    for lacking, message in (
        (set(found.described) - set(names), "Left out for want of examples: %s."),
        (
            {name for name, own in recordings.items() if len(own) == 1},
            "Too few recordings to split: %s. A class with one recording is learned but cannot be validated; "
            "add examples from another.",
        ),
    ):
        if lacking and warn:
            log.warning(message, ", ".join(map(repr, sorted(lacking))))
    return tuple(found.described.get(name) or Label(name=name) for name in names)


def _facet(recipe: Recipe, found: Annotations) -> Facet:
    if recipe.subject == "student":
        return "behaviour"
    return "place" if found.columns == {"place"} else "slides" if found.columns == {"slides"} else "action"


def _suited(recipe: Recipe, encoders: Encoders, examples: Sequence[Example], labels: Sequence[Label]) -> Recipe:
    """The recipe with the number of frames that its backbone or its examples call for."""
    if any(example.rating is not None for example in examples) and not score_weights(labels):
        log.warning("The ratings are not used, as no label has a weight. Add a list of classes with a weight column.")
    frames = recipe.sampling.frames
    if encoders.backbone and encoders.backbone.frames:
        frames = encoders.backbone.frames
    elif not any(example.sample.footage.is_video for example in examples):
        frames = len(recipe.sampling.margins)  # it cannot learn motion, so it need not pay for more frames in use
    return recipe.model_copy(update={"sampling": recipe.sampling.model_copy(update={"frames": frames})})
