"""`lessonlens export`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import Force, LessonFolder


def export(
    lesson: LessonFolder,
    to: Annotated[str, typer.Option(metavar="FORMAT", help="eaf, boris, copus, label-studio, vtt or xlsx.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    force: Force = False,
) -> None:
    """Write a lesson for ELAN, BORIS, COPUS, Label Studio, a video player or Excel."""
    for path in lessonlens.export(lesson, to, out, force=force):
        say(f"Wrote {path}")
