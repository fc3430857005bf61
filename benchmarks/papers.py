"""Measure every figure in docs/training.md and docs/papers: `python -m benchmarks.papers DATA [PART...]`.

Times are CPU seconds, so other programs do not change them. Run it on one core for the figures in the docs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import lessonlens
from lessonlens.learning.calibration import Calibration
from lessonlens.learning.evaluation import Evaluation
from lessonlens.learning.model import TrainedModel, load_model
from lessonlens.learning.relabel import relabel
from lessonlens.media import open_recording
from lessonlens.perception.store import cache_folder
from lessonlens.recognition.heads import SHIPPED, load_heads
from training.fitting import FOLDS, assign_folds
from training.scoring import MIN_SUPPORT, accuracy, describe, teacher_answers
from training.truth import read_truth, teacher_moments

TEACHER_SETS = ("teacher-video", "teacher-photos")
UCF9_NETWORKS = ("linear", "tbrnet", "cnn-lstm", "3dcnn", "convlstm")
TBRNET_ABLATIONS = {
    "no CCA": {"cca": False},
    "no DQD": {"dqd": False},
    "no images": {"images": False},
    "no text": {"text": False},
    "backbone alone": {"cca": False, "dqd": False},
}
DUAL_BRANCH_ABLATIONS = {
    "no scale weights": {"scale_weights": False},
    "no frequency branch": {"frequency": False},
    "concatenation": {"fusion": "concatenate"},
    "no modulation": {"modulation": False},
}


def show(*cells: object) -> None:
    print(" | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), flush=True)


def scored(model: TrainedModel, data: Path, **options: bool) -> Evaluation:
    return lessonlens.evaluate(model, data, progress=False, **options)


def alone(model: TrainedModel) -> TrainedModel:
    """The paper's network without the linear head that was trained beside it. It always answers."""
    model.classifier.linear_share = 0
    return replace(model, description=model.description.model_copy(update={"calibration": Calibration(threshold=0)}))


def train_as_a_user(data: Path, out: Path, *options: str, cache: Path | None = None) -> tuple[TrainedModel, str]:
    """The model, and what the whole command cost."""
    command = [sys.executable, "-m", "lessonlens", "train", data, "--out", out, *options]
    process = subprocess.Popen(command, env=os.environ | {"LESSONLENS_CACHE": str(cache or cache_folder())})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return load_model(out), f"{usage.ru_utime + usage.ru_stime:.0f} CPU s, {usage.ru_maxrss / 1e6:.1f} GB"


def first_run(data: Path, work: Path) -> None:
    """What the costliest network takes with no features cached."""
    (work / "models").symlink_to(cache_folder() / "models")
    show(
        "tbrnet",
        train_as_a_user(data / "ucf9/train", work / "tbrnet", "--arch=tbrnet", "--subject=frame", cache=work)[1],
    )


def ucf9(data: Path, work: Path, networks: Sequence[str] = UCF9_NETWORKS) -> None:
    """Every network with its defaults. The costs include encoding only if the features are not cached yet."""
    for arch in networks:
        model, cost = train_as_a_user(data / "ucf9/train", work / arch, "--arch", arch, "--subject=frame")
        result = scored(model, data / "ucf9/test")
        interval = "{:.3f} to {:.3f}".format(*result.accuracy_interval)
        show(
            arch, "accuracy", result.accuracy, interval, "macro F1", result.macro_f1, "answered", result.coverage, cost
        )
        if model.classifier.linear:
            show(f"{arch} alone", "accuracy", scored(alone(model), data / "ucf9/test").accuracy)


def tbrnet_ablations(data: Path, work: Path) -> None:
    for name, switches in {"whole": {}, **TBRNET_ABLATIONS}.items():
        settings = {"linear_share": 0, "validation_share": 0, "epochs": 6, **switches}
        model = lessonlens.train(data / "ucf9/train", arch="tbrnet", subject="frame", progress=False, **settings)
        show(name, "accuracy", scored(alone(model), data / "ucf9/test").accuracy)


def _table(truth: pd.DataFrame, data: Path, path: Path) -> Path:
    truth.assign(file=[data / file for file in truth.file]).to_csv(path, index=False)
    return path


def _directions(data: Path, work: Path) -> list[tuple[Path, Path]]:
    rooms = read_truth(data, "student-rooms").groupby("group")
    first, second = (_table(rows, data, work / f"{Path(str(room)).name}.csv") for room, rows in rooms)
    return [(first, second), (second, first)]


def _show_rooms(name: str, results: list[Evaluation], *more: object) -> None:
    each = [result.macro_f1 for result in results]
    common = [np.mean([own.f1 for own in one.per_class.values() if own.n >= MIN_SUPPORT]) for one in results]
    right = np.mean([result.accuracy for result in results])
    show(
        name, "macro F1", *each, "mean", np.mean(each), "without rare labels", np.mean(common), "accuracy", right, *more
    )


def rooms(data: Path, work: Path) -> None:
    """Trained on one room and tested on the other, both ways."""
    for arch in ("dual-branch", "linear"):
        runs = [
            (*train_as_a_user(own, work / own.stem, "--arch", arch), other) for own, other in _directions(data, work)
        ]
        results = [scored(model, other) for model, _, other in runs]
        _show_rooms(arch, results, *(cost for _, cost, _ in runs))
        for result in results:
            show("  F1", *(f"{label} {own.f1:.2f} (n={own.n})" for label, own in result.per_class.items()))
        if arch == "dual-branch":
            _show_rooms(f"{arch} alone", [scored(alone(model), other) for model, _, other in runs])


def dual_branch_ablations(data: Path, work: Path) -> None:
    for name, switches in {"whole": {}, **DUAL_BRANCH_ABLATIONS}.items():
        options = {"arch": "dual-branch", "progress": False, "validation_share": 0, **switches}
        runs = [(lessonlens.train(own, **options), other) for own, other in _directions(data, work)]
        _show_rooms(f"{name}, alone", [scored(alone(model), other) for model, other in runs])


def robustness(data: Path, work: Path) -> None:
    """The mean of both directions."""
    tables = [
        scored(lessonlens.train(own, arch="dual-branch", progress=False), other, robustness=True).robustness
        for own, other in _directions(data, work)
    ]
    show("clean", np.mean([table.clean for table in tables]), "n", sum(table.n for table in tables))
    for kind in tables[0].by_strength:
        accuracies = np.mean([table.by_strength[kind] for table in tables], axis=0)
        show(kind, *accuracies, "mean", accuracies.mean())
    show("all five", np.mean([table.mean for table in tables]))


def teachers(data: Path, work: Path) -> None:
    """Five folds by teacher, through the whole analysis, scored as the shipped head is."""
    moments = teacher_moments(data)
    folds = assign_folds(moments.group)
    truth = pd.concat([read_truth(data, name) for name in TEACHER_SETS])
    files = list(moments[moments.set.isin(TEACHER_SETS)].groupby("file"))
    analyzer = lessonlens.Analyzer(students=False, progress=False)
    lessons = {file: next(analyzer.analyze_each(data / file)) for file, _ in files}
    for score in load_heads(SHIPPED).description.accuracy:
        if score.facet == "action":
            print("shipped head:", describe(score))
    for arch in ("linear", "tbrnet"):
        answers, spent_s, video_s = [], 0.0, 0.0
        for fold in range(FOLDS):
            table = _table(truth[truth.group.map(folds) != fold], data, work / "teachers.csv")
            model = lessonlens.train(table, arch=arch, progress=False)
            for file, labelled in files:
                if folds[labelled.group.iloc[0]] == fold:
                    started_s, lesson = time.process_time(), lessons[file]
                    answers.append(teacher_answers(relabel(lesson, open_recording([data / file]), model), labelled))
                    spent_s += time.process_time() - started_s if lesson.info.duration_s else 0
                    video_s += lesson.info.duration_s
        for name, rows in pd.concat(answers).groupby("set"):
            print(f"{arch}:", describe(accuracy(rows, "action", str(name))))
        show(arch, f"{60 * spent_s / video_s:.0f} CPU minutes more per hour of video")


def main() -> None:
    parts = {
        part.__name__: part
        for part in (first_run, ucf9, tbrnet_ablations, rooms, dual_branch_ablations, robustness, teachers)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ucf9, student-rooms and the teacher sets")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; by default all")
    args = parser.parse_args()
    for name in args.parts or parts:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory() as work:
            parts[name](args.data.resolve(), Path(work))


if __name__ == "__main__":
    main()
