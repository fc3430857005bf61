"""Sort what is given to `analyze --model`. PyTorch is imported only if a model from `train` is among it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lessonlens.errors import UsageError
from lessonlens.lesson.result import Lesson
from lessonlens.media import Recording
from lessonlens.options import Paths
from lessonlens.recognition.heads import DESCRIPTION


@dataclass(frozen=True)
class SecondPass:
    facet: str
    labels: list[str]
    relabel: Callable[[Lesson, Recording, Callable[[float, float], None]], Lesson]


def choose_models(models: Paths, *, students: bool) -> tuple[str | Path | None, list[SecondPass]]:
    """The heads for the first pass, if any are named, and a second pass for each trained model."""
    chosen: dict[str, str | Path] = {}
    passes = []
    for model in [models] if isinstance(models, str | Path) else models:
        if _is_trained(Path(model)):
            passes.append(_second_pass(Path(model)))
        job = passes[-1].facet if _is_trained(Path(model)) else "heads"
        if job in chosen:
            raise UsageError(f"{chosen[job]} and {model} both give the {job}. Choose one of them.")
        if job == "behaviour" and not students:
            raise UsageError(f"{model} is a model of students. Leave out --no-students, or this model.")
        chosen[job] = model
    return chosen.get("heads"), passes


def _is_trained(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / DESCRIPTION).read_bytes())["architecture"] != "heads")
    except OSError, ValueError, KeyError, TypeError:
        return False  # loading it as heads says what is wrong


def _second_pass(folder: Path) -> SecondPass:
    from lessonlens.learning.model import load_model
    from lessonlens.learning.relabel import relabel

    model = load_model(folder)
    _ = model.encoders  # a missing encoder must show now, and not after the first pass
    return SecondPass(
        model.description.facet,
        model.labels,
        lambda lesson, recording, advance: relabel(lesson, recording, model, advance),
    )
