"""How freely each of the teacher's heads may leave its phrases."""

from dataclasses import replace

import numpy as np

from lessonlens.perception.encoder import embed_phrases
from lessonlens.recognition.heads import Head
from lessonlens.recognition.prominence import CUES
from training.fitting import Examples, fit_calibrated

POSES = """
with one arm stretched out to the side; with an arm raised high; with both arms down; with arms crossed; with hands
clasped; with hands in pockets; with hands behind the back; with both arms spread wide; gesturing with open hands;
seen from behind; seen from the side; facing the camera; looking down; looking at the board; looking at the
audience; bending over; leaning forward; standing upright; sitting; crouching; walking; standing still; holding a
microphone; holding a book; holding up a sheet of paper; holding up an object; holding a piece of chalk; holding a
stick; reading from notes; pointing up; pointing to the left; pointing at a screen; touching a screen; writing;
drawing; wiping; typing; speaking; smiling; waving; bowing; next to a child; alone; helping a student; presenting;
demonstrating an experiment
"""
# An action with no footage borrows the correction of the one that looks most like it, and differs by its phrases.
UNSEEN = {"erasing": "writing", "bowing": "explaining"}
UNSEEN_LEAD = 1.0  # log odds by which the seen action still leads in its most confusable examples


def pose_directions(subjects: list[str], poses: str) -> np.ndarray:
    """The directions (width, n) in which descriptions of a pose differ.

    A head that moves more freely along these than along the others learns poses rather than rooms and clothes.
    """
    phrases = [f"a photo of {who} {' '.join(pose.split())}." for who in subjects for pose in poses.split(";")]
    embeddings = embed_phrases(phrases)
    means = embeddings.reshape(len(subjects), -1, embeddings.shape[1]).mean(axis=0)
    _, strengths, directions = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)
    return np.asarray(directions.T * np.sqrt(strengths / strengths[0]))


def fit_teacher_heads(examples: dict[str, Examples], prompts: dict[str, Head]) -> dict[str, Head]:
    width = prompts["action"].weight.shape[1]
    anywhere = np.eye(width)
    mostly_poses = np.hstack([anywhere, 2 * pose_directions(["a teacher", "a man", "a woman"], POSES)])
    per_cue = np.diag(1 / examples["prominent"].features.std(axis=0))
    gap = np.zeros((width, len(CUES)))

    def fit(name: str, basis: np.ndarray, *, balance: float = 0.0, start: Head | None = None) -> Head:
        weights = examples[name].weights(balance=balance, group_size=4)
        if name in ("prominent", "teacher"):  # here a file's examples are different people, and each counts
            weights = examples[name].group_weights(group_size=4)
        return fit_calibrated(
            start or prompts[name], basis, examples[name], weights, pooled=name in ("action", "place")
        )

    seen = [row for row, label in enumerate(prompts["action"].labels) if label not in UNSEEN]
    labels = tuple(prompts["action"].labels[row] for row in seen)
    action = fit(
        "action",
        8 * mostly_poses,
        balance=0.4,
        start=Head(labels, prompts["action"].weight[seen], np.zeros(len(seen))),
    )
    return {
        "prominent": fit("prominent", 0.5 * per_cue),
        "teacher": fit("teacher", np.block([[7 * anywhere, gap], [gap.T, 0.3 * per_cue]])),
        "depicted": fit("depicted", 8 * anywhere),
        "action": _with_unseen(action, prompts["action"], examples["action"]),
        "place": fit("place", 8 * anywhere, balance=0.4),
        "slides": fit("slides", 15 * anywhere, start=replace(prompts["slides"], weight=2.5 * prompts["slides"].weight)),
    }


def _with_unseen(fitted: Head, prompts: Head, examples: Examples) -> Head:
    for unseen, alike in UNSEEN.items():
        row = fitted.labels.index(alike)
        contrast = prompts.weight[prompts.labels.index(unseen)] - prompts.weight[prompts.labels.index(alike)]
        is_alike = fitted.logits(examples.features).argmax(axis=1) == row
        margin = np.quantile(examples.features[is_alike] @ contrast, 0.95) + UNSEEN_LEAD
        weight, bias = (
            np.vstack([fitted.weight, fitted.weight[row] + contrast]),
            np.append(fitted.bias, fitted.bias[row] - margin),
        )
        fitted = replace(fitted, labels=(*fitted.labels, unseen), weight=weight, bias=bias)
    return fitted
