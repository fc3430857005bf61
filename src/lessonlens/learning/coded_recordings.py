"""Labelled spans from the files of ELAN, BORIS and the like, each tied to its own file of the recording."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lessonlens.errors import DataError
from lessonlens.formats.reading import chosen, prepared, read_codings
from lessonlens.measures.coding import Coding, LinkedFile
from lessonlens.measures.naming import in_our_facets, only_tier
from lessonlens.media import open_recording
from lessonlens.media.inputs import RECORDING_SUFFIX

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """As for `read_coding`, but without an `observation` all of them are read."""

    mapping: Path | str | None = None
    observation: str | None = None
    fps: float | None = None


class CodedSpan(NamedTuple):
    recording: Path
    start_s: float
    end_s: float
    labels: tuple[str, ...]  # all that were given to exactly this span
    facet: str
    where: str


def coded_spans(path: Path, tier: str | None, reading: Reading) -> list[CodedSpan]:
    codings = read_codings(path, fps=reading.fps)
    if reading.observation is not None and len(codings) > 1:
        codings = [chosen(path, codings, reading.observation)]
    coded = [coding for coding in prepared(codings, reading.mapping) if coding.events]
    if not coded:
        raise DataError(f"{path} holds no events to learn from. Check that it is the coded version.")
    spans: list[CodedSpan] = []
    for coding in coded:
        where = str(path) if len(codings) == 1 else f"{path}, observation {coding.name!r}"
        spans += _spans(_one_tier(coding, tier, where), _recordings(path, coding, where, len(codings) == 1), where)
    return spans


def _one_tier(coding: Coding, tier: str | None, where: str) -> Coding:
    if tier is not None:
        return only_tier(coding, tier, where)
    facets = in_our_facets(coding).by_facet()
    if "action" not in facets and len(facets) > 1:
        tiers = ", ".join(repr(facet or "label") for facet in facets)
        raise DataError(f"{where} has the tiers {tiers}. Name the one that holds the labels with --column.")
    return only_tier(coding, "action" if "action" in facets else next(iter(facets)), where)


def _recordings(path: Path, coding: Coding, where: str, alone: bool) -> Sequence[LinkedFile]:
    linked = coding.recordings
    if any(file.start_s is None for file in linked):
        raise DataError(f"{where} does not say where each of its recording's files starts. Give the .boris project.")
    missing = [file.path for file in linked if not file.path.is_file() or file.path.suffix.lower() == ".wav"]
    if linked and not missing:
        return linked
    stems = {name.casefold() for name in (coding.name, *[path.stem] * alone, *(file.stem for file in missing))}
    beside = [f for f in path.parent.iterdir() if f.stem.casefold() in stems and RECORDING_SUFFIX.fullmatch(f.suffix)]
    if len(beside) == 1 and len(linked) <= 1:
        return [LinkedFile(beside[0])]
    if missing:
        raise DataError(f"{where} is of {missing[0].name}, and no such video was found. Put it in {path.parent}.")
    raise DataError(
        f"{where} names no recording. Put one video named like {path.stem if alone else coding.name}.mp4 beside it, "
        "add a column `file`, or choose another with --observation."
    )


def _spans(coding: Coding, recordings: Sequence[LinkedFile], where: str) -> Iterator[CodedSpan]:
    labels: dict[tuple[float, float], list[str]] = {}
    for event in coding.events:
        labels.setdefault((event.start_s, event.end_s), []).append(event.label)
    last_s = math.inf
    if coding.sheet:
        log.warning("%s: a COPUS mark labels two whole minutes, however briefly it held, so it teaches poorly.", where)
        last_s = open_recording([recordings[-1].path]).duration_s  # which its last interval overruns
    starts = [file.start_s or 0.0 for file in recordings]
    for file, from_s, to_s in zip(recordings, starts, [*starts[1:], last_s], strict=True):
        for (start_s, end_s), names in labels.items():
            if start_s < to_s and (end_s > from_s or start_s == from_s):
                span = max(start_s, from_s) - from_s, min(end_s, to_s) - from_s
                yield CodedSpan(file.path, *span, tuple(names), coding.events[0].facet, f"{where}, {names[0]!r}")
