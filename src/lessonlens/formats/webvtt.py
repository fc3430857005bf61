"""WebVTT: subtitles that any video player shows."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from lessonlens.errors import DataError
from lessonlens.formats.input_file import read_text
from lessonlens.formats.plain_text import one_line
from lessonlens.measures.coding import VOCABULARIES, Coding, Event
from lessonlens.options import parse_time

_TIME = r"((?:\d{1,9}:)?\d\d?:\d\d(?:[.,]\d+)?)"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_TAG = re.compile(r"<[^<>]*>")


def read_vtt(path: Path) -> Coding:
    """A cue's text is its label, unless each of its lines names a facet, as in "action: writing"."""
    lines = re.split(r"\r\n|[\r\n]", read_text(path).rstrip())
    if not next(filter(str.strip, lines), "").lstrip().upper().startswith("WEBVTT"):
        raise DataError(f"{path} does not start with WEBVTT. Add that line, or save the subtitles as WebVTT.")
    cues: list[tuple[float, float, list[str]]] = []
    in_cue = False
    for number, line in enumerate(lines, 1):
        if "-->" in line:
            if not (timing := _TIMING.fullmatch(line)):
                raise DataError(f"{path}, line {number}: the times cannot be read. Write 00:01.000 --> 00:02.500.")
            start_s, end_s = map(parse_time, timing.groups())
            if end_s < start_s:
                raise DataError(f"{path}, line {number}: the cue ends before it starts. Correct its times.")
            cues.append((start_s, end_s, []))
            in_cue = True
        elif not line.strip():
            in_cue = in_cue and bool(line) and not cues[-1][2]  # some captions open with a line of spaces
        elif in_cue:
            cues[-1][2].append(html.unescape(_TAG.sub("", line)).strip())
    return Coding(path.stem, tuple(event for cue in cues for event in _events(*cue)))


def _events(start_s: float, end_s: float, lines: list[str]) -> Iterator[Event]:
    parts = [line.partition(":") for line in lines if line]
    if parts and all(facet.strip().lower() in VOCABULARIES and label for facet, _, label in parts):
        yield from (Event(start_s, end_s, label.strip(), facet.strip().lower()) for facet, _, label in parts)
    else:
        yield Event(start_s, end_s, "\n".join(filter(None, lines)))


def encode_vtt(coding: Coding) -> bytes:
    """Each facet keeps to its own line at the top left of the picture."""
    names = ", ".join(one_line(file.path.name) for file in coding.recordings)
    blocks = ["WEBVTT", f"NOTE Coded by lessonlens. Recording: {html.escape(names, quote=False)}"]
    rows = {facet: row for row, facet in enumerate(coding.by_facet())}
    for event in sorted(coding.events, key=lambda event: event.start_s):
        start, end = _timestamp(event.start_s), _timestamp(event.end_s)
        if start != end:
            text = html.escape(f"{event.facet}: {event.label}", quote=False)
            blocks.append(f"{start} --> {end} line:{rows[event.facet]} align:left\n{text}")
    return ("\n\n".join(blocks) + "\n").encode()


def _timestamp(seconds: float) -> str:
    minutes, ms = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{ms / 1000:06.3f}"
