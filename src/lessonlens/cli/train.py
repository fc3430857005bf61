"""`lessonlens train`"""

import json
from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import EncoderId, FrameRate, LabelColumn, MappingFile, Observation, SubjectChoice
from lessonlens.errors import UsageError


def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...", help="A folder per class, a CSV of files, annotations, or a list of classes."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to save the model in.")],
    arch: Annotated[
        str, typer.Option("--arch", metavar="ARCH", help="linear, tbrnet, 3dcnn, convlstm, cnn-lstm or dual-branch.")
    ] = "linear",
    subject: SubjectChoice = None,
    encoder: EncoderId = None,
    backbone: Annotated[str | None, typer.Option(metavar="ID", help="tbrnet's second encoder, likewise.")] = None,
    preset: Annotated[str, typer.Option(metavar="laptop|paper", help="The recipe to start from.")] = "laptop",
    column: LabelColumn = None,
    mapping: MappingFile = None,
    observation: Observation = None,
    fps: FrameRate = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="Train for at most this many.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the split and the first weights.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change the recipe: cca=false, size=72,96. Repeatable."),
    ] = None,
) -> None:
    """Train a model on your own codes. Run it again to resume."""
    given: dict[str, object] = {
        "arch": arch,
        "subject": subject,
        "encoder": encoder,
        "backbone": backbone,
        "preset": preset,
    }
    given |= {"column": column, "mapping": mapping, "observation": observation, "fps": fps}
    settings = dict(map(parse_setting, changes or ()))
    for name in settings.keys() & {"data", "out", "progress", *given}:
        raise UsageError(f"{name} is not changed with --set. See `lessonlens train --help`.")
    settings |= {name: value for name, value in (("epochs", epochs), ("seed", seed)) if value is not None}
    model = lessonlens.train(data, out, **given, **settings)  # type: ignore[arg-type]
    if model.folder is None:  # one of several processes, and not the one that saves
        return
    if validation := model.description.validation:
        figures = validation.figures
        say(
            f"On {figures.n} examples from {validation.held_out} held-out {validation.by}: "
            f"accuracy {figures.accuracy:.2f} (always the commonest label: {figures.commonest_label_accuracy:.2f}), "
            f"macro F1 {figures.macro_f1:.2f}."
        )
        if validation.by == "files":
            say(
                "This flatters the model: with fewer than three groups (teachers or rooms) to split, the held-out "
                "files resemble the others. The saved model was refitted on everything."
            )
    else:
        say("Nothing was held out, so this model's accuracy is not known. Measure it with `lessonlens evaluate`.")
    say(f"Wrote {out}. Use it with `lessonlens analyze --model`.")


def parse_setting(change: str) -> tuple[str, object]:
    name, has_value, text = (part.strip().lower() for part in change.partition("="))
    if not has_value:
        raise UsageError(f"--set {change} has no value. Write it as NAME=VALUE, such as epochs=10.")
    try:
        value = json.loads(f"[{text.strip('[],')}]" if "," in text else text)
    except ValueError:
        value = text
    return name.replace("-", "_"), value
