"""`lessonlens compare`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import Force


def compare(
    lessons: Annotated[list[Path], typer.Argument(metavar="LESSON...", help="Lesson folders, or a folder of them.")],
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The page (.html) or the table (.csv, .xlsx). The other goes beside it."),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Group by teacher, class or month. Repeatable. [default: teacher, class]"),
    ] = None,
    st_step: Annotated[float, typer.Option(metavar="S", help="The seconds between samples of S-T analysis.")] = 30,
    force: Force = False,
) -> None:
    """Show lessons side by side and over time, and write one table of them all."""
    comparison = lessonlens.compare(lessons, out, by=by or ("teacher", "class"), st_step_s=st_step, force=force)
    for failure in comparison.failures:
        say(f"Error: {failure}")
    for path in comparison.files:
        say(f"Wrote {path}")
    raise typer.Exit(int(bool(comparison.failures)))
