"""Read a CSV file as people really save it: any usual separator, decimal commas, a title, empty rows, any case."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lessonlens.errors import DataError, UsageError
from lessonlens.options import parse_time

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 30
UNKNOWN = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-"})  # where a number belongs; a label may be any text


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


def column_key(heading: str) -> str:
    """What is left of a heading without its case, spaces and punctuation: "Start (s)" and "start_s" are the same."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def read_table(path: Path, columns: Mapping[str, Sequence[str]]) -> Table:
    """Read the `columns` that are present, each given by its name and the other headings that it may have."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"{path} cannot be read ({error.strerror}). Check the name and the folder.") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.") from error
    names = {column_key(heading): name for name, others in columns.items() for heading in (name, *others)}

    def known(cells: list[str]) -> int:
        return len({names[key] for key in map(column_key, cells) if key in names})

    splits = {separator: _split(path, text, separator) for separator in SEPARATORS}
    candidates = [(separator, at) for separator, rows in splits.items() for at in range(len(rows))[:HEADER_WITHIN_ROWS]]
    separator, header_at = max(candidates, key=lambda found: known(splits[found[0]][found[1]][1]), default=(",", 0))
    lines = splits[separator][header_at:]
    if not lines or not known(lines[0][1]):
        raise DataError(f"{path} has no header row. Name its columns, among: {', '.join(columns)}.")
    (_, header), *body = lines
    places: dict[str, int] = {}
    for place, key in enumerate(map(column_key, header)):
        if key in names and places.setdefault(names[key], place) != place:
            both = f"{header[places[names[key]]]!r} and {header[place]!r}"
            raise DataError(f"{path}: the columns {both} mean the same. Remove or rename one.")
    rows = []
    for line, cells in body:
        row = Row(path, line, {name: cells[place] for name, place in places.items() if place < len(cells)})
        if any(cells[len(header) :]):
            raise row.error(f"there are more cells than headings. Put quotes around a cell that holds {separator!r}.")
        if cells != header:  # tables that were pasted together repeat it
            rows.append(row)
    return Table(tuple(places), tuple(rows))


def _split(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, each with its line number."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: {error}. Check for a quote that is not closed.") from error
    return [(line, cells) for line, cells in rows if any(cells)]
