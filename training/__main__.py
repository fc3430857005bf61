"""Fit the heads, cross-validate them through the whole analysis, and write them into the package with their scores."""

import argparse
import hashlib
import shelve
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rich.progress import track

from lessonlens.lesson.info import Accuracy
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Settings
from lessonlens.media import open_recording
from lessonlens.recognition.heads import SHIPPED, Head, Heads, save_heads
from lessonlens.recognition.models import PROMPTS, Models, load_models
from lessonlens.recognition.observing import observe
from lessonlens.recognition.posture import DEFAULT_BACKBONE, Posture
from training import scoring
from training.fitting import Examples, assign_folds
from training.landmarks import fit_landmarks
from training.remembering import Remembering
from training.student_examples import student_examples
from training.student_heads import fit_behaviour
from training.teacher_examples import teacher_examples
from training.teacher_heads import fit_teacher_heads
from training.truth import student_truth, teacher_moments

FOLDS = 10


def fit(examples: dict[str, Examples], prompts: Heads, landmarks: Head) -> Heads:
    heads = prompts.by_name | fit_teacher_heads(examples, prompts.by_name) | {"landmarks": landmarks}
    heads["behaviour"] = fit_behaviour(examples["behaviour"], examples["distance"], prompts["behaviour"])
    digest = hashlib.sha256(b"".join(head.weight.tobytes() for head in heads.values())).hexdigest()[:12]
    labels = {name: head.labels for name, head in heads.items()}
    update = {"name": "classroom", "revision": digest, "labels": labels, "backbone": DEFAULT_BACKBONE}
    return Heads(prompts.description.model_copy(update=update), heads)


def with_heads(models: Models, heads: Heads) -> Models:
    other = replace(models, heads=heads)
    vars(other)["posture"] = models.posture
    return other


def analysed(
    data: Path, truth: pd.DataFrame, models_for: dict[str, Models], *, students: bool
) -> Iterator[tuple[Lesson, pd.DataFrame]]:
    """Each labelled file, analysed by heads that have not seen its group."""
    for file, labelled in track(truth.groupby("file"), f"Analysing {truth.set.iloc[0]}"):
        recording, models = open_recording([data / str(file)]), models_for[labelled.group.iloc[0]]
        yield observe(recording, "scored", Settings(students=students), models, lambda *_: None), labelled


def score_teachers(data: Path, moments: pd.DataFrame, models_for: dict[str, Models], work: Path) -> Iterator[Accuracy]:
    for name in ("teacher-video", "teacher-photos"):
        lessons = analysed(data, moments[moments.set == name], models_for, students=False)
        answers = pd.concat(scoring.teacher_answers(*pair) for pair in lessons)
        answers.to_csv(work / f"{name}.csv", index=False)
        scores = [scoring.accuracy(answers, facet, name) for facet in ("action", "place", "slides")]
        calibration = scoring.calibration(answers.answer_confidence, answers.action == answers.answer_action)
        print(scoring.describe(scores[0]), calibration, *map(scoring.describe, scores[1:]), sep="\n", flush=True)
        yield from scores


def score_students(data: Path, truth: pd.DataFrame, models_for: dict[str, Models], work: Path) -> Iterator[Accuracy]:
    for name, rows in truth[truth.scored].groupby("set", sort=False):
        lessons = analysed(data, rows, models_for, students=True)
        answers = pd.concat(scoring.student_answers(*pair, set(rows.behaviour)) for pair in lessons)
        answers.to_csv(work / f"{name}.csv", index=False)
        print(name, scoring.describe_finding(answers), sep="\n", flush=True)
        if name in scoring.TITLES:
            score = scoring.accuracy(answers, "behaviour", str(name))
            right = answers.behaviour == answers.answer_behaviour
            print(scoring.describe(score), scoring.calibration(answers.answer_confidence, right), sep="\n", flush=True)
            yield score


def score_time_lapses(data: Path, truth: pd.DataFrame, models_for: dict[str, Models]) -> None:
    rooms = truth[truth.scored & (truth.set == "student-rooms")]
    for group, rows in rooms.groupby("group"):
        photos = dict(list(rows.groupby("file")))
        recording = open_recording([data / file for file in photos])
        lesson = observe(recording, "scored", Settings(), models_for[str(group)], lambda *_: None)
        students, answers = lesson.students, []
        for source, labelled in zip(recording.sources, photos.values(), strict=True):
            look = replace(lesson, students=students[students.time_s == source.start_s], behaviour_probabilities=None)
            answers.append(scoring.student_answers(look, labelled, set(rooms.behaviour)))
        table, most = pd.concat(answers), students.groupby("time_s").size().max()
        print(f"{group} as a time-lapse: {students.seat.max()} seats, at most {most} at once")
        print(
            scoring.describe_finding(table),
            scoring.describe(scoring.accuracy(table, "behaviour", "student-rooms")),
            sep="\n",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets that docs/model-card.md describes")
    parser.add_argument("work", type=Path, help="a folder for features, each fold's model and the answers")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    moments, students, plain = teacher_moments(args.data), student_truth(args.data), load_models(PROMPTS)
    landmarks = fit_landmarks(args.data)
    with shelve.open(args.work / "answers") as memory:
        models = Models(Remembering(plain.detector, memory), Remembering(plain.encoder, memory), plain.heads)
        vars(models)["posture"] = Remembering(Posture(DEFAULT_BACKBONE, landmarks), memory, landmarks.weight.tobytes())
        examples = teacher_examples(args.data, moments, models)
        for head, found in student_examples(args.data, students, models).items():
            examples[head] = examples[head] + found if head in examples else found
        for name in ("behaviour", "distance"):
            np.savez(args.work / f"{name}.npz", **vars(examples[name]))

        folds, models_for = assign_folds(pd.concat([moments.group, students.group]), FOLDS), {}
        for fold in track(range(FOLDS), "Fitting"):
            left_out = [group for group in folds if folds[group] == fold]
            kept = {head: found[~np.isin(found.groups, left_out)] for head, found in examples.items()}
            heads = fit(kept, plain.heads, landmarks)
            save_heads(heads, args.work / f"fold-{fold}")
            models_for |= dict.fromkeys(left_out, with_heads(models, heads))
        heads = fit(examples, plain.heads, landmarks)
        save_heads(heads, args.work / "all")
        scores = (
            *score_teachers(args.data, moments, models_for, args.work),
            *score_students(args.data, students, models_for, args.work),
        )
        save_heads(replace(heads, description=heads.description.model_copy(update={"accuracy": scores})), SHIPPED)
        score_time_lapses(args.data, students, models_for)


if __name__ == "__main__":
    main()
