"""Read any annotation file, or a lesson folder, as codings."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lessonlens.errors import DataError
from lessonlens.formats import event_table
from lessonlens.formats.boris import read_boris
from lessonlens.formats.code_map import read_code_map
from lessonlens.formats.copus_sheet import read_copus
from lessonlens.formats.elan import read_eaf
from lessonlens.formats.label_studio import read_label_studio
from lessonlens.formats.table_file import NoHeaderError, find_table, read_grids
from lessonlens.formats.webvtt import read_vtt
from lessonlens.formats.workbook_cells import WORKBOOK_SUFFIXES, Lines
from lessonlens.lesson.folder import load_lesson
from lessonlens.measures.coding import Coding, label_key, lesson_coding
from lessonlens.measures.naming import tidied, with_labels

logger = logging.getLogger(__name__)

TEXT_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_MOST_NAMES = 15


def read_coding(
    path: Path | str, *, observation: str | None = None, mapping: Path | str | None = None, fps: float | None = None
) -> Coding:
    """Read a lesson folder, or a file of ELAN, BORIS, COPUS, Label Studio or WebVTT, or a table of events.

    `observation` chooses among several observations, tasks, sheets or recordings in the file. `mapping` is a table
    that joins its codes to others. `fps` is the frame rate of a Label Studio project whose config is not at hand.
    """
    path = Path(path)
    return prepared([chosen(path, read_codings(path, fps=fps), observation)], mapping)[0]


def prepared(codings: Sequence[Coding], mapping: Path | str | None) -> list[Coding]:
    """Log the warnings of codings that are going to be used, apply the mapping file and tidy their names."""
    code_map = None if mapping is None else read_code_map(Path(mapping))
    for warning in dict.fromkeys(warning for coding in codings for warning in coding.warnings):
        logger.warning("%s", warning)
    return [tidied(code_map.apply(coding) if code_map else coding) for coding in map(with_labels, codings)]


def read_codings(path: Path, *, fps: float | None = None) -> list[Coding]:
    """All that the file holds, under the file's own names."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if path.is_dir():
        return [lesson_coding(load_lesson(path))]
    if suffix == ".eaf":
        return [read_eaf(path)]
    if suffix == ".boris":
        return read_boris(path)
    if suffix == ".json":
        return read_label_studio(path, fps)
    if suffix == ".vtt":
        return [read_vtt(path)]
    if suffix in (*TEXT_TABLE_SUFFIXES, *WORKBOOK_SUFFIXES):
        return _read_tables(path)
    if not path.exists():
        raise DataError(f"{path} does not exist. Check the name and the folder.")
    raise DataError(
        f"{path} is of no known kind. Give a lesson folder, or a file that ends in .eaf, .boris, .json, .vtt, .csv, "
        ".tsv or .xlsx."
    )


def _read_tables(path: Path) -> list[Coding]:
    grids, is_workbook = read_grids(path), path.suffix.lower() in WORKBOOK_SUFFIXES
    candidates: dict[str, dict[str, Lines]] = (
        {name: {name: lines} for name, lines in grids.items()} if is_workbook else {path.stem: grids}
    )
    codings = []
    for name, splits in candidates.items():
        try:
            table = find_table(path, splits, event_table.COLUMNS, enough=event_table.are_event_columns)
        except NoHeaderError:
            continue
        codings += event_table.table_codings(path, name, table)
    if codings:
        return codings
    sheets = [sheet for name, lines in grids.items() if (sheet := read_copus(path, name, lines))]
    if not sheets:
        raise NoHeaderError(
            f"{path} has no header row that names a start, an end and a label, and no COPUS codes with "
            "numbered intervals. Add a first row such as start,end,label, or export it again with its header."
        )
    return sheets if is_workbook else [replace(max(sheets, key=lambda sheet: len(sheet.events)), name=path.stem)]


def chosen(path: Path, codings: Sequence[Coding], name: str | None) -> Coding:
    if not codings:
        raise DataError(f"{path} holds no observation or annotation. Code something, and save or export it again.")
    matches = codings if name is None else [coding for coding in codings if coding.name == name]
    matches = matches or [coding for coding in codings if label_key(coding.name) == label_key(name or "")]
    if len(matches) == 1:
        return matches[0]
    names = ", ".join(repr(coding.name) for coding in codings[:_MOST_NAMES]) + ", …" * (len(codings) > _MOST_NAMES)
    problem = f"holds {len(matches)} observations" if matches else f"has no observation {name!r}"
    raise DataError(f"{path} {problem}. Choose one with --observation: {names}.")
