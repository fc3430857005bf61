"""`lessonlens agree`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

import lessonlens
from lessonlens.cli.messages import say, visible
from lessonlens.cli.shared_options import Force, FrameRate, MappingFile

_ONCE_OR_TWICE = "Once for both, or twice for A and B."


def agree(
    a: Annotated[Path, typer.Argument(metavar="A", help="A lesson folder, or an annotation file or table.")],
    b: Annotated[Path, typer.Argument(metavar="B", help="Another coding of the same recording.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print all the figures as one JSON object.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with pictures (.html).")] = None,
    mapping: MappingFile = None,
    observation: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Which one, in a file with several. {_ONCE_OR_TWICE}")
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"Compare only this tier or facet. {_ONCE_OR_TWICE}")
    ] = None,
    fps: FrameRate = None,
    slice_s: Annotated[float, typer.Option("--slice", metavar="S", help="The seconds in each slice of time.")] = 1.0,
    tolerance: Annotated[float, typer.Option(metavar="S", help="Events pair if they start this close.")] = 5.0,
    gaps: Annotated[
        Literal["auto", "skip", "count"],
        typer.Option(help="Skip the time between a coder's events, or count it as the answer 'no code'."),
    ] = "auto",
    start: Annotated[str | None, typer.Option("--from", metavar="T", help="The observed period starts here.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="T", help="It ends here.")] = None,
    shift: Annotated[str, typer.Option(metavar="T", help="Add this to B's times.")] = "0",
    force: Force = False,
) -> None:
    """Measure how far two coders agree: two people, or a person and lessonlens."""
    agreement = lessonlens.agree(
        a,
        b,
        mapping=mapping,
        observation=observation,
        tier=tier,
        fps=fps,
        slice_s=slice_s,
        tolerance_s=tolerance,
        gaps=gaps,
        start=start,
        end=end,
        shift=shift,
        out=out,
        force=force,
    )
    if as_json:
        print(json.dumps(asdict(agreement), allow_nan=False))
    else:
        from lessonlens.report.agreement_text import agreement_lines

        print(*map(visible, agreement_lines(agreement)), sep="\n")
    for note in agreement.notes:
        say(note)
    if out:
        say(f"Wrote {out}")
    elif not as_json:
        say("For a page with pictures and the times at which they differ, add --out agreement.html.")
