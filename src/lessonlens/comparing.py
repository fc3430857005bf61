"""Put the lessons of a term or a study side by side."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lessonlens.errors import LessonError, UsageError
from lessonlens.formats.output_file import write_outputs
from lessonlens.formats.workbook import Sheet, encode_workbook
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.store import lesson_folders
from lessonlens.measures.lesson_table import LessonFigures, lesson_figures, lesson_table
from lessonlens.report.comparison_page import GROUPINGS, render_comparison
from lessonlens.report.generated import is_generated


@dataclass(frozen=True, eq=False)
class Comparison:
    table: pd.DataFrame  # a row per lesson, by date
    files: list[Path]
    failures: list[LessonError]  # of the lessons that are left out


def compare(
    lessons: Iterable[Path | str] | Path | str,
    out: Path | str | None = None,
    *,
    by: Sequence[str] = ("teacher", "class"),
    st_step_s: float = 30.0,
    force: bool = False,
) -> Comparison:
    """Compare lesson folders, or all those in a folder.

    `out` names the page (.html) or the table (.csv or .xlsx), and the other is written beside it. `by` groups the page.
    Ch depends on the step, so `st_step_s` holds for all lessons, whatever their own settings.
    """
    out = None if out is None else Path(out)
    if out and out.suffix.lower() not in (".html", ".csv", ".xlsx"):
        raise UsageError(f"{out} must end in .html, .csv or .xlsx. The page and the table are both written.")
    if not by or not set(by) <= set(GROUPINGS):
        raise UsageError(f"Group by one or more of {', '.join(GROUPINGS)}.")
    if not 1 <= st_step_s < math.inf:
        raise UsageError("The S-T step must be at least 1 s.")
    found, failures = _read(_folders([lessons] if isinstance(lessons, Path | str) else lessons), st_step_s)
    if not found:
        raise failures[0] if failures else UsageError("Give at least one lesson folder.")
    found.sort(key=lambda lesson: lesson.order)
    table = lesson_table(found)
    return Comparison(table, _write(found, table, list(dict.fromkeys(by)), out, force) if out else [], failures)


def _folders(given: Iterable[Path | str]) -> list[Path]:
    folders: dict[Path, Path] = {}
    for path in map(Path, given):
        for folder in lesson_folders(path) or [path]:
            folders.setdefault(folder.resolve(), folder)
    return list(folders.values())


def _read(folders: Sequence[Path], st_step_s: float) -> tuple[list[LessonFigures], list[LessonError]]:
    found, failures = [], []
    for folder, name in zip(folders, _names(folders), strict=True):
        try:
            lesson = load_lesson(folder)
            if lesson.info.duration_s == 0:
                raise LessonError(f"{folder} is of a photo, which has no time to compare. Leave it out.")
            found.append(lesson_figures(lesson, name, st_step_s))
        except LessonError as error:
            failures.append(error)
    return found, failures


def _names(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, with as many of its parents as tell it from its namesakes."""
    parts = [folder.resolve().parts for folder in folders]
    endings = Counter(each[-n:] for each in parts for n in range(1, len(each) + 1))
    return ["/".join(next(each[-n:] for n in range(1, len(each) + 1) if endings[each[-n:]] == 1)) for each in parts]


def _write(
    lessons: Sequence[LessonFigures], table: pd.DataFrame, by: Sequence[str], out: Path, force: bool
) -> list[Path]:
    page, sheet = (out, out.with_suffix(".csv")) if out.suffix.lower() == ".html" else (out.with_suffix(".html"), out)
    if sheet.suffix.lower() == ".csv":
        content = encode_csv(table)
    else:
        content = encode_workbook([Sheet.of("Lessons", table.assign(date=table["date"].dt.date))])

    def is_ours(path: Path) -> bool:
        # People add columns to the table. The page holds its digest, which tells whether anyone has.
        return is_generated(page) and (path == page or _digest(path.read_bytes()).encode() in page.read_bytes())

    files = {page: render_comparison(lessons, table, by, sheet.name, _digest(content)), sheet: content}
    write_outputs(files, inputs=[], force=force, is_ours=is_ours)
    return list(files)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
