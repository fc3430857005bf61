"""`lessonlens review`"""

from pathlib import Path
from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.shared_options import FrameRate, LessonFolder, MappingFile


def review(
    lesson: LessonFolder,
    port: Annotated[int, typer.Option(metavar="N", help="By default, any free port.", show_default=False)] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    recording: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Where the recording has moved to. Repeatable.")
    ] = None,
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take an ELAN, BORIS or other annotation file as corrections.")
    ] = None,
    observation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which one, if that file has several.")
    ] = None,
    mapping: MappingFile = None,
    fps: FrameRate = None,
) -> None:
    """Watch a lesson in the browser, correct its timeline and teach the model. Or name discovered categories."""
    lessonlens.review_lesson(
        lesson,
        port=port,
        browser=not no_browser,
        recording=recording or (),
        corrections=corrections,
        observation=observation,
        mapping=mapping,
        fps=fps,
    )
