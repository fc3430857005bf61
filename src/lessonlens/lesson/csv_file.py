"""Tables as CSV that scripts and spreadsheets read alike."""

import re
from typing import Any

import pandas as pd

# A spreadsheet runs the first kind as a formula, and turns the second (007, 1-2, 1e3) into a number or a date.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r']")
_NUMBER_OR_DATE = re.compile(r"\s*\.?\d[\d\s.,:/%eE+-]*")
_PLAIN_INTEGER = re.compile(r"0|[1-9]\d{0,8}")


def as_spreadsheet_text(label: str) -> str:
    """Put an apostrophe before a label that a spreadsheet would run or change."""
    changed = _NUMBER_OR_DATE.fullmatch(label) and not _PLAIN_INTEGER.fullmatch(label)
    return f"'{label}" if changed or _FORMULA.match(label) else label


def from_spreadsheet_text(cell: str) -> str:
    return cell[1:] if as_spreadsheet_text(cell[1:]) == cell else cell


def encode_csv(table: pd.DataFrame) -> bytes:
    # Formatting each distinct value once is several times quicker than formatting every cell.
    text = pd.DataFrame({name: _formatted(str(name), cells) for name, cells in table.items()}).to_csv(
        index=False, lineterminator="\r\n"
    )
    # Excel needs a byte order mark to read anything but ASCII, and plain CSV readers trip over one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="replace")


def _formatted(name: str, cells: pd.Series[Any]) -> pd.Series[str]:
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells).dt.strftime("%Y-%m-%d")
    is_text = cells.dtype == "str"
    codes, distinct = pd.factorize(cells if is_text else cells.round(3 if name.endswith("_s") else 4) + 0)
    texts = [as_spreadsheet_text(value) if is_text else str(value) for value in distinct.tolist()]
    return pd.Series(pd.Series([*texts, ""], dtype=object).to_numpy()[codes], dtype=object)
