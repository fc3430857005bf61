"""Read a CSV file or workbook as people save it: any usual separator, decimal commas, a title, empty rows, any case."""

import csv
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonlens.errors import DataError, UsageError
from lessonlens.formats.input_file import read_text
from lessonlens.formats.workbook_cells import WORKBOOK_SUFFIXES, Lines, read_sheets
from lessonlens.options import parse_time

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
UNKNOWN = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})  # where a number belongs; a label may be any text


class NoHeaderError(DataError):
    """No row names the columns that were asked for."""


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: Mapping[str, str]

    def text(self, column: str) -> str:
        """The cell without the space around it; empty if the table lacks the column."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float | None:
        text = self.text(column)
        if text.lower() in UNKNOWN:
            return None
        try:
            value = float(text.removesuffix("%").replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{column} is {text!r}, which is not a number. Correct it, or leave the cell empty.")
        return value / 100 if text.endswith("%") else value

    def seconds(self, column: str) -> float | None:
        text = self.text(column)
        try:
            return None if text.lower() in UNKNOWN else parse_time(text)
        except UsageError as error:
            raise self.error(f"{column} {error}") from None

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    above: Lines  # the title, and whatever else comes before the header


def column_key(heading: str) -> str:
    """What is left of a heading without its case, spaces and punctuation: "Start (s)" and "start_s" are the same."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> Table:
    """Read the `columns` that are present, each given by its name and the other headings that it may have."""
    return find_table(path, read_grids(path), columns)


def read_grids(path: Path) -> dict[str, Lines]:
    """The cells of each sheet of a workbook, or of a text file under each separator that it may have."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return read_sheets(path)
    text = read_text(path, "In a spreadsheet, save it as “CSV UTF-8”.")
    return {separator: _split(path, text, separator) for separator in SEPARATORS}


def find_table(
    path: Path,
    splits: Mapping[str, Lines],
    columns: Mapping[str, Sequence[str]],
    enough: Callable[[set[str]], bool] = bool,
) -> Table:
    """The table under the row that names the most `columns`, if those are `enough`."""
    names = {column_key(heading): name for name, others in columns.items() for heading in (name, *others)}

    def known(cells: list[str]) -> int:
        found = {names[key] for key in map(column_key, cells) if key in names}
        return len(found) if enough(found) else 0

    candidates = [(separator, at) for separator, rows in splits.items() for at in range(len(rows))[:HEADER_WITHIN_ROWS]]
    separator, header_at = max(candidates, key=lambda found: known(splits[found[0]][found[1]][1]), default=(",", 0))
    lines = splits.get(separator, [])[header_at:]
    if not lines or not known(lines[0][1]):
        raise NoHeaderError(f"{path} has no header row. Name its columns, among: {', '.join(columns)}.")
    (_, header), *body = lines
    places: dict[str, int] = {}
    for place, key in enumerate(map(column_key, header)):
        if key in names and places.setdefault(names[key], place) != place:
            both = f"{header[places[names[key]]]!r} and {header[place]!r}"
            raise DataError(f"{path}: the columns {both} mean the same. Remove or rename one.")
    rows = []
    for line, cells in body:
        row = Row(path, line, {name: cells[place] for name, place in places.items() if place < len(cells)})
        if any(cells[len(header) :]) and path.suffix.lower() not in WORKBOOK_SUFFIXES:
            raise row.error(f"there are more cells than headings. Put quotes around a cell that holds {separator!r}.")
        if any(cell.count("\n") * (len(header) - 1) == cell.count(separator) > 0 for cell in cells[-1:]):
            raise row.error("a quote is not closed, so the rows after it are lost. Close it or remove it.")
        if cells != header:  # tables that were pasted together repeat it
            rows.append(row)
    return Table(tuple(places), tuple(rows), splits[separator][:header_at])


def _split(path: Path, text: str, separator: str) -> Lines:
    """The rows that are not empty, each with its line number."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{path}, line {line}: {error}. Check for a quote that is not closed.") from error
    return [(line, cells) for line, cells in rows if any(cells)]
