"""Use a trained model in `analyze`: a second pass that names what the people found in the first were doing."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from lessonlens.errors import RecordingError
from lessonlens.learning.centring import mean_features, room_offset, some_of, without
from lessonlens.learning.classifier import score_weights
from lessonlens.learning.features import Extractor, Inputs
from lessonlens.learning.model import TrainedModel
from lessonlens.learning.samples import SHORTEST_S, Footage, Sample
from lessonlens.lesson.info import Accuracy, LabelScore, LessonInfo, ModelRef
from lessonlens.lesson.relabelling import cut
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import BOX, TOLERANCE
from lessonlens.lesson.vocabulary import ABSENT, FACETS, UNCERTAIN
from lessonlens.measures.learning_state import with_scores
from lessonlens.media import Recording
from lessonlens.recognition.smoothing import runs

Advance = Callable[[float, float], None]
BLOCK = 8  # samples held at once, so that memory does not grow with the lesson


def relabel(lesson: Lesson, recording: Recording, model: TrainedModel, advance: Advance = lambda *_: None) -> Lesson:
    """The lesson with the model's facet filled by the model. `recording` must have the lesson's regions blanked."""
    footage = Footage(recording, lesson.info.settings.exclude)
    lesson = _credited(lesson, model)
    if model.description.facet == "behaviour":
        return _with_behaviours(lesson, footage, model, advance)
    return replace(lesson, teacher=_teacher_table(lesson, footage, model, advance))


def chunk_edges(info: LessonInfo, window_s: float) -> np.ndarray:
    """A video is cut by the clock, whatever its frame rate; each photo is a chunk."""
    if info.kind == "video":
        later = np.arange(info.start_s + window_s, info.end_s - TOLERANCE, window_s)
    else:
        later = np.array([source.start_s for source in info.sources if info.start_s < source.start_s < info.end_s])
    return np.array([info.start_s, *later, info.end_s])


def teacher_samples(
    lesson: Lesson, footage: Footage, window_s: float, *, whole_frame: bool = False
) -> list[Sample | None]:
    """A sample per chunk; None for a brief tail, or where the teacher's box is needed and not known."""
    times_s, boxes = lesson.positions["time_s"].to_numpy(), lesson.positions[list(BOX)].to_numpy()
    samples: list[Sample | None] = []
    for start_s, end_s in pairwise(chunk_edges(lesson.info, window_s)):
        sample = Sample(footage, start_s, end_s if footage.is_video else start_s)
        distances_s = np.abs(times_s - sample.middle_s)
        if footage.is_video and samples and end_s - start_s < min(SHORTEST_S, window_s) - TOLERANCE:
            samples.append(None)
        elif whole_frame:
            samples.append(sample)
        elif len(boxes) and distances_s.min() <= (window_s if footage.is_video else TOLERANCE):
            samples.append(replace(sample, box=tuple(boxes[distances_s.argmin()].tolist())))
        else:
            samples.append(None)
    return samples


def student_samples(students: pd.DataFrame, footage: Footage, window_s: float) -> list[Sample]:
    """A sample per row of a lesson's `students`."""
    rows = students[["time_s", *BOX]].to_numpy().tolist()
    return [Sample(footage, *footage.window_around(time_s, window_s), tuple(box)) for time_s, *box in rows]


def _classified(
    model: TrainedModel, samples: Sequence[Sample | None], advance: Advance
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's label and probabilities, which are NaN where it has no picture."""
    extractor, calibration = model.encoders.extractor(model.description.recipe, None), model.description.calibration
    probabilities = np.full((len(samples), len(model.labels)), np.nan)
    offset = _room_offset(model, extractor, samples) if model.description.recipe.centre else {}
    for first in range(0, len(samples), BLOCK):
        advance(first, len(samples))
        extracted = {}
        for row, sample in enumerate(samples[first : first + BLOCK], first):
            with contextlib.suppress(RecordingError):
                if sample is not None:
                    extracted[row] = extractor.extract(sample)
        if block := list(extracted.values()):
            inputs = without(offset, {name: np.stack([one[name] for one in block]) for name in block[0]})
            probabilities[list(extracted)] = calibration.probabilities(model.classifier.predict(inputs).logits)
    return np.array([*model.labels, UNCERTAIN], object)[calibration.answers(probabilities)], probabilities


def _room_offset(model: TrainedModel, extractor: Extractor, samples: Sequence[Sample | None]) -> Inputs:
    known = [sample for sample in samples if sample]
    inputs, kept = extractor.extract_all([known[at] for at in some_of(len(known))])
    return (
        room_offset(mean_features(inputs, np.arange(len(kept))), model.classifier.usual_features, len(known))
        if inputs
        else {}
    )


def _teacher_table(lesson: Lesson, footage: Footage, model: TrainedModel, advance: Advance) -> pd.DataFrame:
    recipe, facet, table = model.description.recipe, model.description.facet, lesson.teacher
    chunks = chunk_edges(lesson.info, recipe.sampling.window_s)
    pieces = cut(table, chunks)
    chunk = np.searchsorted(chunks[:-1], pieces["start_s"] + TOLERANCE / 2, side="right") - 1
    is_damaged = (pieces["action"] == UNCERTAIN) & pieces["confidence"].isna()
    whole_frame = recipe.subject == "frame"
    judges_empty_rooms = whole_frame and (facet == "slides" or ABSENT in model.labels)
    is_open = (~is_damaged & ((pieces["action"] != ABSENT) | judges_empty_rooms)).to_numpy()
    samples, wanted = (
        teacher_samples(lesson, footage, recipe.sampling.window_s, whole_frame=whole_frame),
        set(chunk[is_open]),
    )
    labels, probabilities = _classified(
        model, [one if at in wanted else None for at, one in enumerate(samples)], advance
    )
    if facet == "action":
        pieces["confidence"] = np.where(is_open, probabilities.max(axis=1)[chunk], pieces["confidence"])
    else:
        labels[labels == UNCERTAIN] = None
    pieces[facet] = np.where(is_open, labels[chunk], pieces[facet])
    return _merged(pieces)


def _merged(pieces: pd.DataFrame) -> pd.DataFrame:
    starts, ends, confidence = (pieces[column].to_numpy(float) for column in ("start_s", "end_s", "confidence"))
    alike = runs(np.column_stack([pieces[list(FACETS)].fillna("").to_numpy(object), np.isnan(confidence)]))
    return pieces.iloc[[run.start for run in alike]].assign(
        end_s=[ends[run.stop - 1] for run in alike],
        confidence=[np.average(confidence[run], weights=(ends - starts)[run] + 1e-9).round(3) for run in alike],
    )


def _with_behaviours(lesson: Lesson, footage: Footage, model: TrainedModel, advance: Advance) -> Lesson:
    if lesson.students is None:
        return lesson
    samples = student_samples(lesson.students, footage, model.description.recipe.sampling.window_s)
    labels, probabilities = _classified(model, samples, advance)
    students = lesson.students.assign(behaviour=labels, confidence=probabilities.max(axis=1).round(3))
    table = pd.DataFrame(probabilities, columns=model.labels).fillna(1 / len(model.labels))
    settings = lesson.info.settings
    scoring = settings.scoring.model_copy(
        update={"weights": score_weights(model.description.labels) | settings.scoring.weights}
    )
    lesson = lesson.with_info(settings=settings.model_copy(update={"scoring": scoring}))
    return with_scores(replace(lesson, students=students, behaviour_probabilities=table))


def _credited(lesson: Lesson, model: TrainedModel) -> Lesson:
    """Name the model in the lesson, and put its accuracy in the place of the one that it replaces."""
    description = model.description
    facet, validation = description.facet, description.validation
    name = model.folder.resolve().name if model.folder else description.architecture
    models: dict[str, ModelRef] = {facet: ModelRef(id=name, revision=description.revision)}
    models |= {f"{facet} {role}": ref for role, ref in description.encoders.items()}
    accuracy = [other for other in lesson.info.accuracy if other.facet != facet]
    if validation and validation.by == "groups":  # a report speaks of other teachers and rooms, which files are not
        figures = validation.figures
        accuracy.append(
            Accuracy(
                facet=facet,
                data=f"held out from {name}",
                medium=validation.medium,
                groups=validation.held_out,
                n=figures.n,
                accuracy=figures.accuracy,
                labels={label: LabelScore(n=own.n, f1=own.f1) for label, own in figures.per_class.items()},
            )
        )
    return lesson.with_info(models=lesson.info.models | models, accuracy=accuracy)
