"""Write Excel workbooks in which text stays text."""

import datetime
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from lessonlens.formats.plain_text import writable

_HEADING = {"font": Font("Calibri", 11, bold=True), "fill": PatternFill("solid", fgColor="E2E5E7")}
_LINK = {"font": Font("Calibri", 11, color="1D6B62", underline="single")}


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Sequence[Sequence[object]]  # a Path becomes a link
    header_rows: int = 1
    shaded: Sequence[int] = ()  # the columns, from 0, that are greyed out
    widest: int = 90  # characters

    @classmethod
    def of(cls, name: str, table: pd.DataFrame) -> Sheet:
        cells = table.astype(object)
        return cls(name, [list(table.columns), *cells.where(cells.notna(), None).to_numpy().tolist()])


def encode_workbook(sheets: Sequence[Sheet]) -> bytes:
    workbook = Workbook(write_only=True)
    workbook.properties.creator = "lessonlens"
    for sheet in sheets:
        _add(workbook.create_sheet(sheet.name), sheet)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _add(target: Any, sheet: Sheet) -> None:
    sample = sheet.rows[sheet.header_rows - 1 :][:200]
    for column in range(len(sample[0])):
        longest = max(len(str(_value(row[column]) or "")) for row in sample if column < len(row))
        target.column_dimensions[get_column_letter(column + 1)].width = min(longest + 3, sheet.widest)
    target.freeze_panes = f"B{sheet.header_rows + 1}"
    for number, row in enumerate(sheet.rows):
        if number < sheet.header_rows:
            target.append([_cell(target, value, **_HEADING) for value in row])
        else:
            target.append([_body_cell(target, value, column in sheet.shaded) for column, value in enumerate(row)])


def _body_cell(target: Any, value: object, shaded: bool) -> object:
    if isinstance(value, Path):
        return _cell(target, value, hyperlink=value.as_uri(), **_LINK)
    if shaded:
        return _cell(target, value, fill=PatternFill("solid", fgColor="F3F4F4"))
    if isinstance(value, datetime.date):
        return _cell(target, value, alignment=Alignment(horizontal="left"))
    # openpyxl takes the first for a formula and the second for an error. Other values need no cell, which is slow.
    return (
        _cell(target, value, quotePrefix=True)
        if isinstance(value, str) and value.startswith(tuple("=#+-@"))
        else _value(value)
    )


def _cell(target: Any, value: object, **style: object) -> object:
    cell = WriteOnlyCell(target, _value(value))
    if isinstance(cell.value, str):
        cell.data_type = "s"
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _value(value: object) -> Any:
    if isinstance(value, str | Path):
        return writable(value.name if isinstance(value, Path) else value)
    return round(value, 4) if isinstance(value, float) else value
