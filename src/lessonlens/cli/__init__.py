"""The command line: a thin layer over the public functions. Each command imports what it needs when it runs."""

import logging
import sys
from importlib import metadata
from typing import Annotated

import typer

from lessonlens.cli.agree import agree
from lessonlens.cli.analyze import analyze
from lessonlens.cli.cache import cache
from lessonlens.cli.compare import compare
from lessonlens.cli.discover import discover
from lessonlens.cli.evaluate import evaluate
from lessonlens.cli.export import export
from lessonlens.cli.messages import say
from lessonlens.cli.report import report
from lessonlens.cli.review import review
from lessonlens.cli.train import train
from lessonlens.errors import LessonlensError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (analyze, report, review, train, evaluate, discover, export, agree, compare, cache):
    app.command(no_args_is_help=True)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(metadata.version("lessonlens"))
        raise typer.Exit


@app.callback()
def _lessonlens(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Turn a lesson recording into a timeline of what the teacher and the students did, on this computer."""


def main() -> None:
    log = logging.getLogger("lessonlens")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    try:
        app(prog_name="lessonlens")
    except LessonlensError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
