"""Cross-validate the heads through the whole analysis, then fit them on everything and write them into the package."""

import argparse
import hashlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from rich.progress import track

from lessonlens.lesson.settings import Settings
from lessonlens.media import open_recording
from lessonlens.recognition.heads import SHIPPED, Head, Heads, save_heads
from lessonlens.recognition.models import PROMPTS, Models, load_models
from lessonlens.recognition.observing import observe
from training.fitting import FOLDS, Examples, assign_folds
from training.scoring import accuracy, calibration, describe, teacher_answers
from training.teacher_examples import teacher_examples
from training.teacher_heads import fit_teacher_heads
from training.truth import teacher_moments

TEACHER_SETS = ("teacher-video", "teacher-photos")


def kept(path: Path, compute: Callable[[], dict[str, Examples]]) -> dict[str, Examples]:
    """Examples take minutes to compute, so they are kept between runs."""
    if not path.exists():
        arrays = {f"{head}.{name}": array for head, found in compute().items() for name, array in vars(found).items()}
        np.savez(path, **arrays)
    with np.load(path) as arrays:
        heads = dict.fromkeys(key.partition(".")[0] for key in arrays)
        return {head: Examples(*(arrays[f"{head}.{name}"] for name in Examples.__annotations__)) for head in heads}


def as_heads(by_name: dict[str, Head], prompts: Heads, **description: object) -> Heads:
    digest = hashlib.sha256(b"".join(head.weight.tobytes() for head in by_name.values())).hexdigest()[:12]
    labels = {name: head.labels for name, head in by_name.items()}
    update = {"name": "classroom", "revision": digest, "labels": labels, **description}
    return Heads(prompts.description.model_copy(update=update), by_name)


def answer_teachers(data: Path, moments: pd.DataFrame, models_for: dict[str, Models]) -> pd.DataFrame:
    answers = []
    for file, labelled in track(moments.groupby("file"), "Analysing teachers that each head has not seen"):
        recording = open_recording([data / str(file)])
        lesson = observe(
            recording, "scored", Settings(students=False), models_for[labelled.group.iloc[0]], lambda *_: None
        )
        answers.append(teacher_answers(lesson, labelled))
    return pd.concat(answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of labelled sets that docs/model-card.md describes")
    parser.add_argument("work", type=Path, help="a folder for features, each fold's model and the answers")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    models = load_models(PROMPTS)
    moments = teacher_moments(args.data)
    examples = kept(args.work / "teachers.npz", lambda: teacher_examples(args.data, moments, models))
    folds = assign_folds(moments.group)

    models_for = {}
    for fold in range(FOLDS):
        left_out = [group for group in folds if folds[group] == fold]
        others = {head: found[~np.isin(found.groups, left_out)] for head, found in examples.items()}
        heads = as_heads(fit_teacher_heads(others, models.heads.by_name), models.heads)
        save_heads(heads, args.work / f"fold-{fold}")
        models_for |= dict.fromkeys(left_out, replace(models, heads=heads))

    answers = answer_teachers(args.data, moments[moments.set.isin(TEACHER_SETS)], models_for)
    answers.to_csv(args.work / "teacher-answers.csv", index=False)
    scores = []
    for name, rows in answers.groupby("set"):
        scores += [accuracy(rows, facet, str(name)) for facet in ("action", "place", "slides")]
        print(describe(scores[-3]), calibration(rows.answer_confidence, rows.action == rows.answer_action), sep="\n")
        print(*map(describe, scores[-2:]), sep="\n")
    save_heads(
        as_heads(fit_teacher_heads(examples, models.heads.by_name), models.heads, accuracy=tuple(scores)), SHIPPED
    )


if __name__ == "__main__":
    main()
