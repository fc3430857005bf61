"""Check one coder against another: two people, or a person and lessonlens."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from lessonlens.errors import UsageError
from lessonlens.formats.output_file import write_outputs
from lessonlens.formats.reading import chosen, prepared, read_codings
from lessonlens.lesson.result import Lesson
from lessonlens.measures.agreement import Agreement
from lessonlens.measures.coding import Coding, lesson_coding
from lessonlens.measures.copus import Interval
from lessonlens.measures.naming import only_tier
from lessonlens.measures.slices import Gaps, Slicing
from lessonlens.measures.two_coders import coder_agreement
from lessonlens.options import Time, parse_time
from lessonlens.report.agreement_page import render_agreement
from lessonlens.report.generated import is_generated

Coder = Path | str | Lesson | Coding
Choice = str | Sequence[str] | None


def agree(
    a: Coder,
    b: Coder,
    *,
    mapping: Path | str | None = None,
    observation: Choice = None,
    tier: Choice = None,
    fps: float | None = None,
    slice_s: float = 1.0,
    tolerance_s: float = 5.0,
    gaps: Gaps = "auto",
    start: Time | None = None,
    end: Time | None = None,
    shift: Time = 0,
    out: Path | str | None = None,
    force: bool = False,
) -> Agreement:
    """How far two codings of one recording agree. Each is a lesson, its folder, or a file that `read_coding` reads.

    `observation` and `tier` are one name for both, or A's and B's. `shift` is added to B's times. `start` and `end` say
    which period was observed. Events pair when they start within `tolerance_s`. `out` is a page to write.
    """
    if not (0.001 <= slice_s < math.inf and 0 <= tolerance_s < math.inf and gaps in get_args(Gaps)):
        raise UsageError("--slice must be at least 0.001, --tolerance at least 0, and --gaps auto, skip or count.")
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{out} would be a web page. End its name with .html, or use --json for the figures.")
    slicing = Slicing(slice_s, gaps, *(None if time is None else parse_time(time) for time in (start, end)))
    if slicing.end_s is not None and slicing.end_s <= (slicing.start_s or 0):
        raise UsageError("The end (--to) must come after the start (--from).")
    sides = zip((a, b), _for_each("--observation", observation), _for_each("--tier", tier), strict=True)
    first, second = (_only(_coding(coder, name, mapping, fps), facet) for coder, name, facet in sides)
    agreement = coder_agreement(first, _shifted(second, shift), slicing, tolerance_s)
    if out is not None:
        inputs = [Path(given) for given in (a, b, mapping) if isinstance(given, Path | str)]
        inputs += [file.path for coding in (first, second) for file in coding.recordings]
        write_outputs({Path(out): render_agreement(agreement)}, inputs=inputs, force=force, is_ours=is_generated)
    return agreement


def _for_each(option: str, choice: Choice) -> Sequence[str | None]:
    names = [choice] if isinstance(choice, str) else list(choice or [])
    if len(names) > 2:
        raise UsageError(f"Give {option} once for both codings, or twice: first A's, then B's.")
    return (names * 2)[:2] or [None, None]


def _coding(coder: Coder, observation: str | None, mapping: Path | str | None, fps: float | None) -> Coding:
    if isinstance(coder, Lesson | Coding):
        return prepared([coder if isinstance(coder, Coding) else lesson_coding(coder)], mapping)[0]
    path = Path(coder)
    codings = read_codings(path, fps=fps)
    # One name for both must not fail on the side that has nothing to choose from.
    coding = chosen(path, codings, observation if len(codings) > 1 else None)
    name = str(path) if len(codings) == 1 else f"{path} ({coding.name})"
    return replace(prepared([coding], mapping)[0], name=name)


def _only(coding: Coding, tier: str | None) -> Coding:
    if tier is None:
        return coding
    if coding.sheet:
        raise UsageError(f"{coding.name} is a COPUS sheet, which has no tiers. Leave out --tier.")
    return only_tier(coding, tier, coding.name)


def _shifted(coding: Coding, shift: Time) -> Coding:
    by_s = -parse_time(shift[1:]) if isinstance(shift, str) and shift.startswith("-") else parse_time(shift)
    if not by_s:
        return coding
    if coding.lesson is not None:
        raise UsageError("A lesson keeps the recording's times. Give it as A, as --shift moves B.")
    sheet = coding.sheet
    if sheet:
        sheet = replace(sheet, intervals=[Interval.of(i.start_s + by_s, i.end_s + by_s) for i in sheet.intervals])
    events = (event._replace(start_s=event.start_s + by_s, end_s=event.end_s + by_s) for event in coding.events)
    return replace(coding.with_events(events), sheet=sheet)
