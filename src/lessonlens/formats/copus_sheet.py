"""COPUS sheets: the original layout, with an interval in each row, and its transpose."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from openpyxl.utils import get_column_letter

from lessonlens.errors import DataError
from lessonlens.formats.table_file import UNKNOWN, Row, column_key
from lessonlens.formats.workbook_cells import Lines
from lessonlens.measures.coding import Coding, Event
from lessonlens.measures.copus import CODES, INTERVAL_S, Code, Copus, Interval, Mark, codes_called
from lessonlens.measures.copus_rules import RULES

FEWEST_CODES = 3
_TICKS = dict.fromkeys(("1", "x", "y", "yes", "true", "✓", "✔", "√"), 1) | dict.fromkeys(("0", "n", "no", "false"), 0)
_TIMES = ("start_s", "end_s")  # only our own sheets have these columns
Grid = dict[int, dict[int, str]]  # the cells that are not empty: by interval or header, then by code


def copus_rows(copus: Copus) -> list[list[str | float | None]]:
    """The header and a row per interval, in the original order of columns. Times in the recording follow."""
    rows: list[list[str | float | None]] = [["min", *(code.name for code in CODES), "Comments", *_TIMES]]
    rules = " ".join(f"{rule.code} ({rule.fit}): {rule}." for rule in RULES)
    for n, interval in enumerate(copus.intervals):
        comments = ["Short interval."] * interval.short + [f"An empty cell was not measured. {rules}"] * (n == 0)
        marks = (code.marks[n] for code in copus.codes)
        rows.append([2 * n, *marks, " ".join(comments) or None, round(interval.start_s, 3), round(interval.end_s, 3)])
    return rows


def read_copus(path: Path, name: str, lines: Lines) -> Coding | None:
    """None unless some row or column of `lines` names several COPUS codes, and intervals follow."""
    cells = [(line, at, text) for line, row in lines for at, text in enumerate(row, 1) if text]
    named = [(line, at, codes[0]) for line, at, text in cells if (codes := codes_called(text))]
    by_row = Counter(line for line, _ in {(line, code) for line, _, code in named})
    by_column = Counter(at for at, _ in {(at, code) for _, at, code in named})
    transposed = max(by_column.values(), default=0) > max(by_row.values(), default=0)
    counts = by_column if transposed else by_row
    if max(counts.values(), default=0) < FEWEST_CODES:
        return None
    grid: Grid = {}
    for line, at, text in cells:
        grid.setdefault(at if transposed else line, {})[line if transposed else at] = text

    def address(line: int, place: int) -> str:
        column, row = (line, place) if transposed else (place, line)
        return f"{path}, cell {get_column_letter(column)}{row}"

    header_at = min(counts, key=lambda line: (-counts[line], line))
    header = grid[header_at]
    body = {line: grid[line] for line in sorted(grid) if line > header_at}
    return _coding(path, name, header, _columns(header, lambda place: address(header_at, place)), body, address)


def _columns(header: Mapping[int, str], address: Callable[[int], str]) -> dict[Code, int]:
    meanings = {place: codes for place, text in sorted(header.items()) if (codes := codes_called(text))}
    actor = next((codes[0].actor for codes in meanings.values() if len(codes) == 1), CODES[0].actor)
    columns: dict[Code, int] = {}
    for place, codes in meanings.items():
        if [header.get(place + step, "").upper() for step in range(3)] == ["L", "M", "H"]:
            continue  # low, medium and high engagement
        # AnQ, W and O belong to the actor whose codes they follow.
        code = next((code for code in codes if code.actor == actor), codes[0])
        actor = code.actor
        if columns.setdefault(code, place) != place:
            raise DataError(
                f"{address(place)}: {header[place]!r} is there twice. Say whose it is, as in SAnQ and TAnQ."
            )
    return columns


def _coding(
    path: Path,
    name: str,
    header: Mapping[int, str],
    columns: Mapping[Code, int],
    body: Grid,
    address: Callable[[int, int], str],
) -> Coding | None:
    places = {column_key(text): place for place, text in header.items()}
    is_ours = all(column_key(heading) in places for heading in _TIMES)
    labels = _interval_labels(body, before=min(columns.values()))
    if not labels:
        return None  # a key to the codes
    warnings = []
    for line, row in body.items():
        ticked = [place for place in columns.values() if _TICKS.get(row.get(place, "").casefold())]
        if ticked and line not in labels:
            problem = f"{address(line, ticked[0])}: this mark's interval has no minute or number"
            if line < max(labels):
                raise DataError(f"{problem}. Fill it in.")
            if min(row) >= min(columns.values()):
                warnings.append(f"{problem}, so it is taken for a total and left out.")

    def mark(line: int, place: int) -> Mark:
        text = body[line].get(place, "")
        if not text:  # no tick is a 0, in an interval that a person coded
            return None if is_ours or body[line].keys().isdisjoint(columns.values()) else 0
        tick = _TICKS.get(re.sub(r"[.,]0+$", "", text.casefold()))
        if tick is None and text.casefold() not in UNKNOWN:
            warnings.append(f"{address(line, place)}: {text!r} is neither a mark nor 0, so it is left blank.")
        return tick

    rows = {line: [mark(line, place) for place in columns.values()] for line in labels}
    if is_ours:
        timed = [Row(path, n, {key: body[n].get(places[column_key(key)], "") for key in _TIMES}) for n in rows]
        intervals = list(_stated_intervals(timed))
    else:
        last = max((line for line, marks in rows.items() if 1 in marks), default=0)
        rows = {line: marks for line, marks in rows.items() if line <= last}  # the rest is padding
        starts = _starts([labels[line] for line in rows])
        if starts is None:
            warnings.append(
                f"{path}: the intervals' names do not rise in even steps, so they are taken in order from 0."
            )
            starts = [INTERVAL_S * n for n in range(len(rows))]
        intervals = [Interval.of(start_s, start_s + INTERVAL_S) for start_s in starts]
    marks = {code: [row[n] for row in rows.values()] for n, code in enumerate(columns)}
    return sheet_coding(name, Copus.of(intervals, marks), tuple(warnings))


def sheet_coding(name: str, copus: Copus, warnings: tuple[str, ...] = ()) -> Coding:
    events = [
        Event(interval.start_s, interval.end_s, code.code, code.actor)
        for n, interval in enumerate(copus.intervals)
        for code in copus.codes
        if code.marks[n]
    ]
    return Coding(name, tuple(events), sheet=copus, warnings=warnings)


def _interval_labels(body: Grid, before: int) -> dict[int, str]:
    """The column before the codes that best tells rows apart by number. Totals and repeated headers have none."""
    numbered: dict[int, dict[int, str]] = {}
    for line, row in body.items():
        for place, text in row.items():
            if place < before and re.match(r"(?i)(min(ute)?s?|interval)?\W*\d", text):
                numbered.setdefault(place, {})[line] = text
    return max(numbered.values(), key=lambda labels: len(set(labels.values())), default={})


def _stated_intervals(rows: Sequence[Row]) -> Iterator[Interval]:
    for row in rows:
        start_s, end_s = map(row.seconds, _TIMES)
        if start_s is None or end_s is None or end_s <= start_s:
            raise row.error("the interval needs a start_s and a later end_s. Correct them.")
        yield Interval.of(start_s, end_s)


def _starts(labels: Sequence[str]) -> list[float] | None:
    """From names such as 1, 2, 3, or minutes such as 0 - 2, 2, 4, or seconds. Some may be skipped."""
    numbers = [int(re.findall(r"\d{1,9}", label)[0]) for label in labels]
    step = min((later - earlier for earlier, later in pairwise(numbers)), default=1)
    if step not in (1, 2, INTERVAL_S) or any((number - numbers[0]) % step for number in numbers):
        return None
    first = 1 if step == 1 and numbers and numbers[0] else 0
    return [(number - first) * INTERVAL_S / step for number in numbers]
