"""The cells of an Excel workbook, as text."""

import datetime
import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

from lessonlens.errors import DataError
from lessonlens.formats.input_file import read_bytes, refuse_large

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_CELLS = 3_000_000
Lines = list[tuple[int, list[str]]]  # the rows that are not empty, each with its number


def read_sheets(path: Path) -> dict[str, Lines]:
    from openpyxl import load_workbook  # slow to import, and most tables are CSV

    content, sheets, n_cells = io.BytesIO(read_bytes(path)), dict[str, Lines](), 0
    try:
        with zipfile.ZipFile(content) as archive:
            refuse_large(path, sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            for sheet in load_workbook(content, read_only=True, data_only=True, keep_links=False).worksheets:
                sheet.reset_dimensions()  # some programs state a wrong size
                lines = sheets[sheet.title] = []
                for number, row in enumerate(sheet.iter_rows(), 1):
                    if (n_cells := n_cells + len(row) + 1) > MAX_CELLS:
                        raise DataError(
                            f"{path} has over {MAX_CELLS:,} cells. Copy the table to a workbook of its own."
                        )
                    if any(cells := [_text(cell) for cell in row]):
                        lines.append((number, cells))
    except DataError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises
        raise DataError(f"{path} is damaged, locked or no workbook. Open it and save it again as .xlsx.") from error
    return sheets


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        # Excel takes a typed 1:30 for an hour and a half, and shows it without seconds. Read what it shows.
        return str(value.total_seconds() / (1 if "s" in cell.number_format.lower() else 60))
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").rstrip(".")
    return "" if value is None else str(value).strip()
