"""Save what was learned as heads that `analyze --model` takes, for the next lesson in the same room."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import logsumexp

from lessonlens.lesson.placement import SCRATCH_PREFIX, locked
from lessonlens.lesson.relearned import ROOM_MODEL
from lessonlens.lesson.tables import BOX
from lessonlens.perception.people import People
from lessonlens.recognition.heads import Head, Heads, save_heads
from lessonlens.review.learner import UNSEEN, Answers, Learner
from lessonlens.review.topics import Topic


def save_room_model(heads: Heads, topics: Sequence[Topic], frame_size: tuple[int, int], lesson_folder: Path) -> Path:
    taught = {}
    for topic in topics:
        head = heads[topic.facet]
        taught[topic.facet] = _taught_head(
            head, topic, _as_read(head, topic, frame_size, heads["action"].weight.shape[1])
        )
    description = heads.description.model_copy(
        update={
            "name": ROOM_MODEL,
            "revision": hashlib.sha256(b"".join(head.weight.tobytes() for head in taught.values())).hexdigest()[:12],
            "labels": heads.description.labels | {facet: head.labels for facet, head in taught.items()},
            # What was measured of the old heads says nothing of these.
            "accuracy": tuple(accuracy for accuracy in heads.description.accuracy if accuracy.facet not in taught),
        }
    )
    folder = lesson_folder / ROOM_MODEL
    draft, old = (lesson_folder / f"{SCRATCH_PREFIX}{name}-model" for name in ("new", "old"))
    with locked(lesson_folder, "model-lock"):
        shutil.rmtree(old, ignore_errors=True)
        save_heads(Heads(description, heads.by_name | taught), draft)
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
        shutil.rmtree(old, ignore_errors=True)
    return folder


def _as_read(head: Head, topic: Topic, frame_size: tuple[int, int], encoder_width: int) -> np.ndarray:
    """The head's input for each answer. That of a student also says how they stand out from the others in the look."""
    from lessonlens.recognition.behaviour import with_context  # loads the models' runtime

    samples = topic.samples
    answered = samples.rows[topic.answers.samples]
    if head.weight.shape[1] == len(topic.basis.mean):
        return samples.embeddings(answered)
    table, features = samples.table.iloc[samples.rows], dict[int, np.ndarray]()
    for _, look in table[table["time_s"].isin(samples.table["time_s"].iloc[answered])].groupby("time_s"):
        people = People(look[list(BOX)].to_numpy() * (frame_size * 2), np.ones(len(look)))
        read = with_context(samples.embeddings(look.index.to_numpy()), people, frame_size, encoder_width)
        features |= {row: values.copy() for row, values in zip(look.index, read, strict=True) if row in answered}
    return np.array([features[row] for row in answered])


def _taught_head(head: Head, topic: Topic, features: np.ndarray) -> Head:
    """The same fit, on the head's own logits. All of it is linear in the embedding, so it folds into one head."""
    answers, basis = topic.answers, topic.basis
    given = [topic.labels[column] for column in answers.columns]
    labels = list(dict.fromkeys([*head.labels, *given]))
    # As rows over [embedding, 1]. A new label starts out unlikely everywhere.
    known = np.column_stack([head.weight, head.bias])
    known -= known.mean(axis=0)
    extended = np.column_stack([features, np.ones(len(features))])
    context = [(0, 0), (0, features.shape[1] - len(basis.mean))]
    unseen = np.zeros((len(labels) - len(known), known.shape[1]))
    unseen[:, -1] = logsumexp(extended @ known.T, axis=1).mean() + np.log(UNSEEN)
    logits = np.vstack([known, unseen])
    logits -= logits.mean(axis=0)
    inputs = np.column_stack([np.pad(basis.directions.T, context), -basis.mean @ basis.directions])
    own = Answers(np.arange(len(given)), np.array([labels.index(label) for label in given]), answers.weights)
    matrix = Learner(extended @ inputs.T, extended @ logits.T).fit(own)
    folded = matrix[:-1].T @ np.vstack([inputs, logits])
    return Head(tuple(labels), folded[:, :-1], folded[:, -1] + matrix[-1])
