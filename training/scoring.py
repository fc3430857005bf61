"""Compare answers with labels. An `uncertain` answer counts as wrong."""

import pandas as pd

from lessonlens.lesson.info import Accuracy, LabelScore
from lessonlens.lesson.result import Lesson
from lessonlens.recognition.behaviour import GRAVE
from training.matching import match

TITLES = {
    "teacher-video": "Videos of teachers",
    "teacher-photos": "Photos of teachers",
    "student-rooms": "Two school rooms",
    "student-photos": "Photos of students",
    "hall-camera": "A lecture hall",
}
MIN_SUPPORT = 5  # rarer labels are left out of macro F1


def teacher_answers(lesson: Lesson, moments: pd.DataFrame) -> pd.DataFrame:
    """The labelled moments of one file, with the lesson's answers beside them."""
    rows = lesson.teacher.end_s.searchsorted(moments.time_s).clip(max=len(lesson.teacher) - 1)
    return moments.join(lesson.teacher.iloc[rows].set_axis(moments.index).add_prefix("answer_"))


def accuracy(answers: pd.DataFrame, facet: str, name: str) -> Accuracy:
    answers = answers[answers[facet] != ""]
    truth, answer = answers[facet], answers[f"answer_{facet}"]
    right = truth == answer
    labels = {
        str(label): LabelScore(n=n, f1=round(2 * right[truth == label].sum() / (n + (answer == label).sum()), 3))
        for label, n in truth.value_counts().items()
    }
    return Accuracy(
        facet=facet,
        data=TITLES[name],
        medium="video" if name.endswith("video") else "photos",
        groups=answers.group.nunique(),
        n=len(answers),
        accuracy=round(right.mean(), 3),
        labels=labels,
    )


def describe(score: Accuracy) -> str:
    common = [label.f1 for label in score.labels.values() if label.n >= MIN_SUPPORT]
    labels = ", ".join(f"{name} {label.f1:.2f} (n={label.n})" for name, label in score.labels.items())
    return (
        f"{score.data}, {score.facet}: accuracy {score.accuracy:.3f}, macro F1 {sum(common) / len(common):.3f}, "
        f"n={score.n} in {score.groups} groups\n    F1: {labels}"
    )


def calibration(confidence: pd.Series, right: pd.Series) -> str:
    """How often answers were right, by the confidence that they came with."""
    table = pd.DataFrame({"confidence": confidence, "right": right})
    bins = table.groupby(pd.cut(confidence, [0, 0.5, 0.7, 0.9, 1]), observed=True)
    return "    " + "; ".join(
        f"said {rows.confidence.mean():.2f}, right {rows.right.mean():.2f} (n={len(rows)})" for _, rows in bins
    )


def student_answers(lesson: Lesson, labelled: pd.DataFrame, labels: set[str]) -> pd.DataFrame:
    """The labelled students of one photo, with the answers in the `labels` of their set, and how many were detected."""
    found = lesson.students
    matches = match(labelled, found[["x1", "y1", "x2", "y2"]].to_numpy())
    answers = found.iloc[list(matches.values())].set_axis(labelled.index[list(matches)])
    table = labelled.assign(
        said=answers.behaviour, answer_confidence=answers.confidence, detected=len(found) / len(labelled)
    )
    said = table.said.fillna("missed")
    return table.assign(
        answer_behaviour=[_in_labels(one, truth, labels) for one, truth in zip(said, table.behaviour, strict=True)]
    )


def describe_finding(answers: pd.DataFrame) -> str:
    found = answers.said.notna()
    grave = answers.said.isin(GRAVE) & (answers.answer_behaviour != answers.behaviour)
    if not answers.behaviour.any():  # only the set without behaviours marks everyone
        return f"    found {found.mean():.3f} at precision {found.sum() / answers.detected.sum():.3f}"
    return f"    found {found.mean():.3f}, wrongly phone or sleeping {grave.mean():.3f}"


def _in_labels(answer: str, truth: str, labels: set[str]) -> str:
    if answer == "chin_on_hand" and answer not in labels:
        answer = "listening"
    candidates = [truth, *sorted(labels, key=len)]
    return next((label for label in candidates if answer in label.split("|")), answer)
