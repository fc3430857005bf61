"""`lessonlens discover`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import EncoderId, FrameRate, LabelColumn, MappingFile, Observation, SubjectChoice
from lessonlens.cli.train import parse_setting
from lessonlens.errors import UsageError


def discover(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...", help="Videos, photos, analysed lessons, folders of them, or a CSV of files."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write. Names given there earlier are kept.")],
    known: Annotated[
        list[Path] | None,
        typer.Option(metavar="DATA", help="Labelled examples as for train, or a corrected lesson. Repeatable."),
    ] = None,
    subject: SubjectChoice = None,
    encoder: EncoderId = None,
    k: Annotated[
        int | None, typer.Option("--k", metavar="K", help="Known and new categories in all. By default, estimated.")
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="X1,Y1,X2,Y2", help="Blank this region of every file. Repeatable.")
    ] = None,
    column: LabelColumn = None,
    mapping: MappingFile = None,
    observation: Observation = None,
    fps: FrameRate = None,
    preset: Annotated[str, typer.Option(metavar="laptop|paper", help="The settings to start from.")] = "laptop",
    variant: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="full, frozen, no-aggregation, no-filter, literal-filter or no-supervised-loss."
        ),
    ] = "full",
    seed: Annotated[int | None, typer.Option(metavar="N", help="For the split and the first weights.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Change the method: centre=none, views=2. Repeatable."),
    ] = None,
) -> None:
    """Sort footage into known behaviours and new ones."""
    given: dict[str, object] = {"known": known or (), "subject": subject, "encoder": encoder, "k": k}
    given |= {"exclude": exclude or (), "preset": preset, "variant": variant}
    given |= {"column": column, "mapping": mapping, "observation": observation, "fps": fps}
    settings = dict(map(parse_setting, changes or ())) | ({} if seed is None else {"seed": seed})
    for name in settings.keys() & {"inputs", "out", "progress", *given}:
        raise UsageError(f"{name} is not changed with --set. See `lessonlens discover --help`.")
    found = lessonlens.discover(inputs, out, **given, **settings)  # type: ignore[arg-type]
    new = sum(category.is_new for category in found.categories)
    say(f"{len(found.excerpts):,} samples fall into {found.k} categories: {found.k - new} known and {new} new.")
    say(f"Wrote {out / 'report.html'}, which shows people. Name the categories with `lessonlens review {out}`.")
    raise typer.Exit(int(bool(found.skipped)))
