"""Tables of events: plain ones of start, end and label, teacher.csv, and BORIS's tabular and aggregated exports."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lessonlens.errors import DataError
from lessonlens.formats.boris import boris_event, boris_recordings
from lessonlens.formats.links import linked_path
from lessonlens.formats.table_file import Row, Table, column_key
from lessonlens.formats.workbook_cells import WORKBOOK_SUFFIXES
from lessonlens.lesson.csv_file import as_spreadsheet_text
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.coding import STUDENTS, Coding, Event, LinkedFile

MAX_TIME_S = 24 * 3600
FACET_COLUMNS = (*FACETS, STUDENTS)
COLUMNS = {
    "start": ("start_s", "start time", "start time (s)", "start (sec)", "begin", "begin time", "from", "onset"),
    "end": ("end_s", "end time", "end time (s)", "end (sec)", "stop", "stop (s)", "stop time", "to", "offset"),
    "duration": ("duration_s",),
    "time": ("time_s",),
    "label": ("code", "behavior", "behaviour", "annotation", "activity"),
    **dict.fromkeys(FACET_COLUMNS, ()),
    "facet": ("tier", "behavioral category"),
    "subject": (),
    "modifier": ("modifiers", "modifier #1"),
    "status": ("behavior type",),
    "observation": ("observation id",),
    "time offset": ("time offset (s)",),
    "file": ("filename", "video", "recording"),
    "media": ("media file", "media file path", "media file name"),
    "source": (),
    "media lengths": ("media duration (s)",),
}


def are_event_columns(has: set[str]) -> bool:
    timed = has >= {"start", "end"} or has >= {"start", "duration"} or has >= {"time", "status"}
    return timed and not has.isdisjoint(("label", *FACET_COLUMNS))


def table_codings(path: Path, name: str, table: Table) -> list[Coding]:
    """A coding for each observation or file that the table names."""
    # Older tabular exports of BORIS give these above the header.
    above = {column_key(cells[0]): Row(path, line, {"value": cells[1]}) for line, cells in table.above if cells[1:]}
    name = above["observationid"].text("value") if "observationid" in above else name
    offset_s = above["timeoffsets"].number("value") if "timeoffsets" in above else None
    groups: dict[str, list[Row]] = {}
    for row in table.rows:
        if not any(map(row.text, ("label", *FACET_COLUMNS))):
            continue  # a note, a total, or time that was not coded
        groups.setdefault(row.text("observation") or row.text("file") or name, []).append(row)
    codings = []
    for group, rows in (groups or {name: []}).items():
        spans = _own_spans(rows) if "start" in table.columns else _paired_spans(rows)
        events = [event for row, *span in spans for event in _events(row, *span, offset_s=offset_s or 0.0)]
        codings.append(Coding(group, tuple(events), _recordings(path, rows), exhaustive="label" not in table.columns))
    return codings


def _own_spans(rows: Sequence[Row]) -> Iterator[tuple[Row, float, float]]:
    for row in rows:
        start_s = _time(row, "start")
        if row.text("status").upper() == "POINT":
            end_s = start_s
        elif row.text("duration") and not row.text("end"):
            end_s = start_s + _time(row, "duration")
        else:
            end_s = _time(row, "end")
        if end_s < start_s:
            raise row.error(f"the end, {row.text('end')}, comes before the start, {row.text('start')}. Correct them.")
        yield row, start_s, end_s


def _paired_spans(rows: Sequence[Row]) -> Iterator[tuple[Row, float, float]]:
    opened: dict[tuple[str, ...], Row] = {}
    for row in rows:
        status, key = (
            row.text("status").upper(),
            tuple(row.text(c).casefold() for c in ("subject", "label", "modifier")),
        )
        if status == "POINT":
            yield row, _time(row, "time"), _time(row, "time")
        elif status == "START":
            if opened.setdefault(key, row) is not row:
                raise _unclosed(opened[key])
        elif status != "STOP":
            raise row.error(f"the status is {row.text('status')!r}. Write START, STOP or POINT.")
        elif (start := opened.pop(key, None)) is None:
            raise row.error(f"{row.text('label')!r} stops without having started. Add its START row.")
        elif _time(row, "time") < _time(start, "time"):
            raise row.error(f"{row.text('label')!r} stops before its start on line {start.line}. Correct the times.")
        else:
            yield start, _time(start, "time"), _time(row, "time")
    for row in opened.values():
        raise _unclosed(row)


def _unclosed(row: Row) -> DataError:
    return row.error(f"the state {row.text('label')!r} starts and is never closed. Add its STOP row.")


def _time(row: Row, column: str) -> float:
    time_s = row.seconds(column)
    if time_s is None:
        raise row.error(f"the {column} is missing. Fill it in; a single moment ends where it starts.")
    if time_s - (row.number("time offset") or 0) > MAX_TIME_S:
        raise row.error(
            f"the {column}, {row.text(column)}, is over 24 hours. Give seconds or h:mm:ss, not milliseconds, and "
            "check that a spreadsheet has not taken minutes for hours."
        )
    return time_s


def _events(row: Row, start_s: float, end_s: float, *, offset_s: float) -> Iterator[Event]:
    offset_s = row.number("time offset") or offset_s
    start_s, end_s = start_s - offset_s, end_s - offset_s
    if label := _unescaped(row, "label"):
        yield boris_event(start_s, end_s, label, *map(row.text, ("facet", "subject", "modifier")))
    if not (label and row.text("status")):  # in BORIS's exports, a column named like a facet is a project's variable
        yield from (Event(start_s, end_s, text, facet) for facet in FACET_COLUMNS if (text := _unescaped(row, facet)))


def _unescaped(row: Row, column: str) -> str:
    text = row.text(column)
    is_escaped = row.path.suffix.lower() not in WORKBOOK_SUFFIXES and text == as_spreadsheet_text(text[1:])
    return text[1:] if is_escaped else text


def _recordings(path: Path, rows: Sequence[Row]) -> tuple[LinkedFile, ...]:
    if rows and (player := re.match(r"player #1:([^|]+)", rows[0].text("source"), re.IGNORECASE)):
        files = player[1].split(";")
        lengths_s = re.findall(r"\d+(?:\.\d+)?", rows[0].text("media lengths").replace(",", "."))
        return boris_recordings(path, files, dict(zip(files, map(float, lengths_s), strict=False)))
    files = list(dict.fromkeys(filter(None, (row.text("file") or row.text("media") for row in rows))))
    # Older exports of BORIS do not say where each of several files starts.
    return tuple(LinkedFile(linked_path(path, file), 0.0 if len(files) == 1 else None) for file in files)
