"""Save what was learned as heads that `analyze --model` takes, for the next lesson in the same room."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import logsumexp

from lessonlens.lesson.placement import SCRATCH_PREFIX, locked
from lessonlens.recognition.heads import Head, Heads, save_heads
from lessonlens.review.learner import UNSEEN, Answers, Learner
from lessonlens.review.topics import Topic

ROOM_MODEL = "room-model"


def save_room_model(heads: Heads, topics: Sequence[Topic], lesson_folder: Path) -> Path:
    taught = {topic.facet: _taught_head(heads[topic.facet], topic) for topic in topics}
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


def _taught_head(head: Head, topic: Topic) -> Head:
    """The same fit, on the head's own logits. All of it is linear in the embedding, so it folds into one head."""
    answers, basis = topic.answers, topic.basis
    given = [topic.labels[column] for column in answers.columns]
    labels = list(dict.fromkeys([*head.labels, *given]))
    embeddings = topic.samples.embeddings(topic.samples.rows[answers.samples])
    # As rows over [embedding, 1]. A new label starts out unlikely everywhere.
    known = np.column_stack([head.weight, head.bias])
    known -= known.mean(axis=0)
    extended = np.pad(embeddings, [(0, 0), (0, 1)], constant_values=1)
    unseen = np.zeros((len(labels) - len(known), known.shape[1]))
    unseen[:, -1] = logsumexp(extended @ known.T, axis=1).mean() + np.log(UNSEEN)
    logits = np.vstack([known, unseen])
    logits -= logits.mean(axis=0)
    inputs = np.column_stack([basis.directions.T, -basis.mean @ basis.directions])
    own = Answers(np.arange(len(given)), np.array([labels.index(label) for label in given]), answers.weights)
    matrix = Learner(extended @ inputs.T, extended @ logits.T).fit(own)
    folded = matrix[:-1].T @ np.vstack([inputs, logits])
    return Head(tuple(labels), folded[:, :-1], folded[:, -1] + matrix[-1])
