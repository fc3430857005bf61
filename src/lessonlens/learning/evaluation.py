"""Score a trained model on labelled data."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from lessonlens.errors import DataError, UsageError
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.calibration import Calibration
from lessonlens.learning.centring import without
from lessonlens.learning.classifier import Classifier, score_weights
from lessonlens.learning.coded_recordings import Reading
from lessonlens.learning.dataset import Dataset, extract_dataset
from lessonlens.learning.disturbances import STRENGTHS, Disturbance
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.locating import with_people_found
from lessonlens.learning.metrics import Figures, are_right, figures, rating_agreement
from lessonlens.learning.model import TrainedModel, load_model
from lessonlens.learning.samples import Example
from lessonlens.learning.splits import dealt_into_folds
from lessonlens.learning.targets import Targets
from lessonlens.learning.training import builder, fit_with_validation, group_digests
from lessonlens.lesson.settings import Frozen
from lessonlens.options import Paths, as_paths
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.progress import progress_bar

log = logging.getLogger(__name__)

ROBUSTNESS_EXAMPLES = 200  # each is encoded twelve more times
THIRDS = ("bottom", "middle", "top")


class Robustness(Frozen):
    """Accuracy on a sample of the examples."""

    n: int
    clean: float
    by_strength: dict[str, tuple[float, ...]]  # mild, medium and strong
    by_disturbance: dict[str, float]
    mean: float  # of the clean figure and the four disturbances, as in the paper


class Evaluation(Figures):
    rmse: float | None = None  # of the learning-state score against people's ratings
    r: float | None = None
    accuracy_by_third: dict[str, float]  # of the frame, for students
    folds: int | None = None
    robustness: Robustness | None = None
    warnings: tuple[str, ...] = ()


class _Answers(NamedTuple):
    columns: np.ndarray
    scores: np.ndarray


def evaluate(
    model: TrainedModel | str | Path,
    data: Paths,
    *,
    column: str | None = None,
    mapping: str | Path | None = None,
    observation: str | None = None,
    fps: float | None = None,
    robustness: bool = False,
    leave_one_out: Literal["video", "group"] | None = None,
    folds: int | None = None,
    progress: bool = True,
) -> Evaluation:
    """Score `model`, a folder or what `train` returned, on any `data` that `train` takes.

    Args:
        robustness: also score it under changed lighting, pose, occlusion and blur.
        leave_one_out: score its recipe instead, trained anew without each "video" or "group" of `data` in turn.
        folds: likewise, with the videos or groups dealt into this many parts.
    """
    retrains = bool(leave_one_out or folds is not None)
    if leave_one_out not in (None, "video", "group") or (folds is not None and folds < 2):
        raise UsageError("Cross-validation leaves out a video or a group, and needs at least 2 folds.")
    if retrains and robustness:
        raise UsageError("--robustness scores one model, and cross-validation trains several. Run them apart.")
    model = model if isinstance(model, TrainedModel) else load_model(model)
    recipe, facet, cache = model.description.recipe, model.description.facet, FeatureCache()
    column = column or (facet if facet in ("place", "slides") else None)
    found = read_annotations(
        as_paths(data), column=column, known=model.labels, reading=Reading(mapping, observation, fps)
    )
    examples = cut_examples(found.items, recipe.subject, recipe.sampling.window_s, progress=progress)
    used = {label for example in examples for label in example.labels}
    if used.isdisjoint(model.labels):
        sources = ", ".join(map(str, as_paths(data)))
        raise DataError(f"{sources} has no example of the model's labels. Use these: {', '.join(model.labels)}.")
    unknown = sorted(used - set(model.labels))
    labels = [*model.labels, *unknown]
    if retrains:
        _folds(Targets.of(examples, labels), leave_one_out, folds)  # refuses before the long work
    warnings = [] if retrains else list(_leaks(model, examples))
    if unknown:
        warnings.append(f"The model does not know {', '.join(map(repr, unknown))}, so those examples count as wrong.")
    for warning in warnings:
        log.warning(warning)
    examples = with_people_found(examples, recipe.subject, cache, progress=progress)
    dataset = extract_dataset(
        examples, labels, model.encoders.extractor(recipe, cache), mirror=retrains and recipe.mirror, progress=progress
    )
    if recipe.centre:
        dataset = dataset.centred(model.classifier.usual_features)
    rows = np.flatnonzero(dataset.unmirrored)
    fold = _folds(dataset.targets, leave_one_out, folds) if retrains else None
    if fold is None:
        answers = _answers(model, model.classifier, model.description.calibration, dataset, rows)
    else:
        answers = cross_validated(model, dataset, fold, progress=progress)
    truth = dataset.targets[rows]
    right = are_right(truth.allowed, answers.columns)
    thirds = np.minimum(3 * dataset.inputs["height"][rows], 2).astype(int)
    rmse, r = rating_agreement(answers.scores, truth.ratings)
    return Evaluation(
        **dict(figures(labels, truth.allowed, answers.columns, truth.recordings)),
        rmse=rmse,
        r=r,
        accuracy_by_third={
            THIRDS[third]: right[thirds == third].mean() for third in np.unique(thirds) if facet == "behaviour"
        },
        folds=None if fold is None else len(np.unique(fold)),
        robustness=_robustness(model, dataset, right, progress) if robustness else None,
        warnings=tuple(warnings),
    )


def cross_validated(model: TrainedModel, dataset: Dataset, fold: np.ndarray, *, progress: bool = True) -> _Answers:
    """Each unmirrored example's answer from the model's recipe, trained on the other folds."""
    known = replace(dataset, labels=model.labels)
    build, learnable = builder(model.description, model.encoders), known.targets.allowed.any(axis=1)
    columns, scores = np.zeros(len(fold), int), np.zeros(len(fold))
    with progress_bar("Cross-validating", shown=progress) as advance:
        for done, left_out in enumerate(numbers := np.unique(fold)):
            advance(done, len(numbers))
            others, own = np.flatnonzero(learnable & (fold != left_out)), np.flatnonzero(fold == left_out)
            if not len(others):
                raise DataError("All examples of the model's labels fall in one fold. Add some from another recording.")
            fitted, _ = fit_with_validation(build, model.description.recipe, known, others, progress=False)
            columns[own], scores[own] = _answers(model, fitted.classifier, fitted.calibration, dataset, own)
    return _Answers(columns[dataset.unmirrored], scores[dataset.unmirrored])


def _folds(targets: Targets, unit: str | None, folds: int | None) -> np.ndarray:
    units = targets.recordings if unit == "video" else targets.groups
    if (count := len(np.unique(units))) < 2:
        raise DataError(f"The data holds one {unit or 'group'}, so none can be left out. Add examples from another.")
    return dealt_into_folds(units, folds or count)


def _answers(
    model: TrainedModel,
    classifier: Classifier,
    calibration: Calibration,
    dataset: Dataset,
    rows: np.ndarray | None = None,
) -> _Answers:
    output = classifier.predict(dataset.inputs, rows)
    probabilities, weights = calibration.probabilities(output.logits), score_weights(model.description.labels)
    plain = probabilities @ [weights.get(label, 0) if weights else np.nan for label in model.labels]
    return _Answers(
        calibration.answers(probabilities), output.score.numpy() if weights and output.score is not None else plain
    )


def _leaks(model: TrainedModel, examples: Sequence[Example]) -> Iterable[str]:
    recordings = {example.recording for example in examples}
    if seen := recordings.intersection(model.description.recordings):
        yield (
            f"{len(seen)} of these {len(recordings)} recordings were in the model's training set, so the figures "
            "flatter it. Use other recordings, or --leave-one-out."
        )
    elif seen := group_digests(examples).intersection(model.description.groups):
        yield (
            f"{len(seen)} of these groups have the name of a group in the model's training set. If they are the same "
            "teachers or rooms, the figures say little about others."
        )


def _robustness(model: TrainedModel, dataset: Dataset, right: np.ndarray, progress: bool) -> Robustness:
    rows = np.sort(np.random.default_rng(0).permutation(len(right))[:ROBUSTNESS_EXAMPLES])
    conditions = [(kind, strength) for kind, strengths in STRENGTHS.items() for strength in strengths]
    extractor = model.encoders.extractor(model.description.recipe, cache=None)
    disturbed = np.zeros((len(rows), len(conditions)), bool)
    with progress_bar("Disturbing the examples", shown=progress) as advance:
        for done, row in enumerate(rows):
            advance(done, len(rows))
            example = dataset.examples[row]
            samples = [replace(example.sample, disturbance=Disturbance(*one, seed=int(row))) for one in conditions]
            inputs = without(dataset.offsets.get(example.group or "", {}), extractor.extract_all(samples)[0])
            variants = Dataset(dataset.labels, [example] * len(samples), inputs)
            answers = _answers(model, model.classifier, model.description.calibration, variants)
            disturbed[done] = are_right(variants.targets.allowed, answers.columns)
    table = dict(zip(STRENGTHS, disturbed.mean(axis=0).reshape(len(STRENGTHS), -1), strict=True))
    means = {kind: float(accuracies.mean()) for kind, accuracies in table.items()}
    return Robustness(
        n=len(rows),
        clean=right[rows].mean(),
        by_strength={kind: tuple(accuracies) for kind, accuracies in table.items()},
        by_disturbance=means,
        mean=np.mean([right[rows].mean(), *means.values()]),
    )
