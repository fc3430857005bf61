"""`lessonlens evaluate`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import FrameRate, LabelColumn, MappingFile, Observation

if TYPE_CHECKING:
    from lessonlens.learning.evaluation import Evaluation


def evaluate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `train` wrote.")],
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="Labelled data, as for `train`.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as one JSON object.")] = False,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="Also score under changed lighting, pose, occlusion and blur.")
    ] = False,
    leave_one_out: Annotated[
        Literal["video", "group"] | None,
        typer.Option(help="Train the model's recipe anew on DATA, without each video or group in turn."),
    ] = None,
    folds: Annotated[int | None, typer.Option(metavar="N", help="Likewise, in only N parts.")] = None,
    column: LabelColumn = None,
    mapping: MappingFile = None,
    observation: Observation = None,
    fps: FrameRate = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.svg", help="Where to draw the confusion matrix; by default in MODEL.")
    ] = None,
) -> None:
    """Score a trained model on labelled data."""
    from lessonlens.learning.confusion import confusion_svg
    from lessonlens.lesson.durable import replace_durably

    if picture and picture.suffix.lower() != ".svg":
        raise lessonlens.UsageError(f"{picture}: the picture is an SVG file. End its name with .svg.")
    result = lessonlens.evaluate(
        model,
        data,
        column=column,
        mapping=mapping,
        observation=observation,
        fps=fps,
        robustness=robustness,
        leave_one_out=leave_one_out,
        folds=folds,
    )
    if as_json:
        print(result.model_dump_json())
    else:
        _print_tables(result)
    path = picture or model / "confusion.svg"
    try:
        replace_durably(path, confusion_svg(result.confusion).encode())
    except OSError as error:
        say(f"Cannot write {path}: {error.strerror}. Choose another place with --picture.")
        raise typer.Exit(1 if picture else 0) from error
    say(f"Wrote {path}")


def _print_tables(result: Evaluation) -> None:
    from rich.console import Console
    from rich.table import Table

    console = Console(markup=False, highlight=False, emoji=False)

    def show(*rows: tuple[object, ...]) -> None:
        table = Table(*map(str, rows[0]), box=None, pad_edge=False)
        for row in rows[1:]:
            table.add_row(
                *("" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
            )
        console.print(table, "")

    def span(interval: tuple[float, float] | None) -> str:
        return f"{interval[0]:.3f} to {interval[1]:.3f}" if interval else "needs two recordings"

    in_folds = f", in {result.folds} folds" if result.folds else ""
    console.print(f"{result.n} examples from {result.recordings} recordings{in_folds}. Uncertain counts as wrong.\n")
    show(
        ("", "Model", "95% interval", f"Always “{result.commonest_label}”"),
        ("Accuracy", result.accuracy, span(result.accuracy_interval), result.commonest_label_accuracy),
        ("Macro F1", result.macro_f1, span(result.macro_f1_interval), result.commonest_label_macro_f1),
        ("Answered", result.coverage),
        *((f"Accuracy, {third} third of the frame", accuracy) for third, accuracy in result.accuracy_by_third.items()),
        *([("Score RMSE", result.rmse), ("Score r", result.r)] if result.rmse is not None else []),
    )
    show(
        ("Label", "Examples", "Precision", "Recall", "F1"),
        *((label, own.n, own.precision, own.recall, own.f1) for label, own in result.per_class.items()),
    )
    if disturbed := result.robustness:
        show(
            (f"Accuracy on {disturbed.n} examples", "Mild", "Medium", "Strong", "Mean"),
            ("clean", None, None, None, disturbed.clean),
            *((kind, *row, disturbed.by_disturbance[kind]) for kind, row in disturbed.by_strength.items()),
            ("all five", None, None, None, disturbed.mean),
        )
