"""Read DATA: a folder per class, a table of files, a list of classes, or another program's annotations."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lessonlens.errors import DataError, UsageError
from lessonlens.formats.code_map import CodeMap, read_code_map
from lessonlens.formats.input_file import read_text
from lessonlens.formats.reading import read_codings
from lessonlens.formats.table_file import NoHeaderError, Row, column_key, read_table
from lessonlens.learning.coded_recordings import Reading, coded_spans
from lessonlens.learning.labels import Label, Spellings
from lessonlens.lesson.csv_file import from_spreadsheet_text
from lessonlens.lesson.settings import Region
from lessonlens.lesson.tables import BOX
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.media import find_recordings
from lessonlens.options import parse_region

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
LABEL_COLUMNS = {"label": ("class", "code", "category"), "action": (), "behaviour": ("behavior",)}
COLUMNS = {
    "file": ("filename", "path", "file path", "video", "clip", "image", "photo", "recording"),
    "group": (),
    "start": ("start_s", "start time", "from", "begin", "time", "time_s"),
    "end": ("end_s", "end time", "to", "stop"),
    **dict.fromkeys((*BOX, "x", "y", "kind", "rating", "weight", "exclude_regions", "sample_of"), ()),
    "description": ("definition", "meaning"),
}
DISCOVERY, NAMED_EXAMPLES = "discovery.json", "examples.csv"  # in a folder that `discover` wrote
CLASS_LINE = re.compile(r"([^:\t]+):\s(.*)")
GROUP_IN_NAME = re.compile(r"(?:^|[_-])(g\d+)[_-]")  # as in UCF101's v_Archery_g08_c01


@dataclass(frozen=True)
class Annotation:
    """One thing that a person said about one file."""

    path: Path
    labels: tuple[str, ...]  # any of them is right
    where: str  # for messages: the table and line
    group: str | None = None
    start_s: float | None = None  # without an end, one moment; without either, the whole file
    end_s: float | None = None
    box: tuple[float, ...] | None = None  # x1, y1, x2, y2 in fractions or pixels; without area, a point on the person
    rating: float | None = None
    exclude: tuple[Region, ...] = ()


@dataclass
class Annotations:
    items: list[Annotation] = field(default_factory=list)
    described: dict[str, Label] = field(default_factory=dict)  # from lists of classes
    columns: set[str] = field(default_factory=set)  # that the labels came from
    subject: str | None = None  # if the data says whom it is about


def read_annotations(
    paths: Iterable[Path], *, column: str | None = None, known: Iterable[str] = (), reading: Reading | None = None
) -> Annotations:
    """`column` names the labels' column or tier. Labels that differ only in case are spelled as in `known`."""
    found, spelled, reading = Annotations(), Spellings(known), reading or Reading()
    for path in paths:
        if not path.exists():
            raise DataError(f"{path} does not exist. Give a folder with a folder for each class, or a CSV file.")
        table = path / "truth.csv" if path.is_dir() else path
        if (path / DISCOVERY).is_file():
            _read_discovery(path, found, reading)
        elif not table.is_file():
            found.items += _mapped(_read_folders(path), "label", reading)
        elif table.suffix.lower() == ".txt" and (listed := _listed_classes(table)):
            found.described |= listed
        elif table.suffix.lower() in TABLE_SUFFIXES and not _is_timeline(table):
            _read_table(table, column, found, reading)
        else:
            for file, start_s, end_s, labels, facet, where in coded_spans(table, column, reading):
                found.items.append(Annotation(file, labels, where, start_s=start_s, end_s=end_s))
                found.columns.add(facet if facet in FACETS else "label")
    found.described = {
        spelled(name): label.model_copy(update={"name": spelled(name)}) for name, label in found.described.items()
    }
    found.items = [replace(item, labels=tuple(dict.fromkeys(map(spelled, item.labels)))) for item in found.items]
    return found


def read_unlabelled(path: Path) -> list[Annotation]:
    """The files, times, boxes and groups of a table. Its labels are not read."""
    table = read_table(path, COLUMNS)
    if "file" not in table.columns:
        raise DataError(f"{path} has no column file. List a recording in each row, or give the recordings themselves.")
    return [_annotation(row, "label") for row in table.rows]


def _read_discovery(folder: Path, found: Annotations, reading: Reading) -> None:
    before = len(found.items)
    _read_table(folder / NAMED_EXAMPLES, None, found, reading)
    if len(found.items) == before:
        raise DataError(f"{folder} has no named categories yet. Name some with `lessonlens review`.")


def _is_timeline(path: Path) -> bool:
    """Whether a table is of events or COPUS marks in one recording, rather than of files or classes."""
    try:
        if {"file"} < set(read_table(path, COLUMNS).columns):
            return False
    except NoHeaderError:
        pass
    try:
        return bool(read_codings(path))
    except NoHeaderError:
        return False


def _mapped(items: Iterable[Annotation], column: str, reading: Reading) -> Iterator[Annotation]:
    code_map = CodeMap({}) if reading.mapping is None else read_code_map(Path(reading.mapping))
    for item in items:
        if labels := tuple(new for label in item.labels for new in code_map.labels_for(label, column)):
            yield replace(item, labels=labels)


def _read_folders(root: Path) -> Iterator[Annotation]:
    files = [found.paths[0] for found in find_recordings([root], join=False)]
    in_classes = [(file, parts) for file in files if len(parts := file.relative_to(root).parts) > 1]
    if not in_classes:
        raise DataError(f"{root} has no class folders. Put the clips or photos of each class in a folder of its name.")
    for file, (label, *folders, name) in in_classes:
        named = GROUP_IN_NAME.search(name)
        yield Annotation(file, (label,), str(root), group=folders[0] if folders else named and named[1])


def _listed_classes(path: Path) -> dict[str, Label]:
    """From lines of "label: description"; nothing if the file has any other kind of line."""
    lines = [CLASS_LINE.fullmatch(line) for line in read_text(path).splitlines() if line.strip()]
    return {line[1]: Label(name=line[1], description=line[2].strip()) for line in lines if line and all(lines)}


def _read_table(path: Path, column: str | None, found: Annotations, reading: Reading) -> None:
    table = read_table(path, {**COLUMNS, **LABEL_COLUMNS, **({column: ()} if column else {})})
    present = [name for name in LABEL_COLUMNS if name in table.columns]
    if "file" not in table.columns:
        if not present or not table.rows or "start" in table.columns:
            raise DataError(
                f"{path} needs the columns file and label, or for a list of classes, label and description."
            )
        for row in table.rows:
            if name := row.text(present[0]):
                found.described[name] = Label(
                    name=name, description=row.text("description"), weight=_score(row, "weight")
                )
        return
    choices = [name for name in table.columns if column_key(name) == column_key(column)] if column else present
    if len(choices) != 1:
        problem = f"has both {' and '.join(choices)}" if choices else f"has no column {column or 'label'}"
        raise DataError(f"{path} {problem}. Name the column that holds the labels with --column.")
    found.columns.add(column_key(choices[0]))
    found.subject = next((row.text("sample_of") for row in table.rows), None) or found.subject
    items = (_annotation(row, choices[0]) for row in table.rows if row.text(choices[0]).strip("| "))
    found.items += _mapped(items, choices[0], reading)


def _annotation(row: Row, column: str) -> Annotation:
    file = row.path.parent / row.text("file").replace("\\", "/")
    if not file.is_file():
        problem = f"{file} does not exist" if row.text("file") else "the file is not given"
        raise row.error(f"{problem}. Paths count from the table's folder; correct the name or remove the row.")
    start_s, end_s = row.seconds("start"), row.seconds("end")
    if start_s is None and end_s is not None:
        raise row.error("there is an end but no start. Fill in the start, or remove the row.")
    if start_s is not None and end_s is not None and end_s < start_s:
        raise row.error(f"the end, {end_s:g} s, comes before the start, {start_s:g} s. Correct the times.")
    return Annotation(
        file,
        tuple(label for label in from_spreadsheet_text(row.text(column)).split("|") if label.strip()),
        f"{row.path}, line {row.line}",
        group=row.text("group").casefold() or None,
        start_s=start_s,
        end_s=end_s,
        box=_box(row),
        rating=_score(row, "rating"),
        exclude=_regions(row),
    )


def _regions(row: Row) -> tuple[Region, ...]:
    try:
        return tuple(map(parse_region, filter(None, from_spreadsheet_text(row.text("exclude_regions")).split(";"))))
    except UsageError as error:
        raise row.error(str(error)) from None


def _box(row: Row) -> tuple[float, ...] | None:
    if point := _all_or_none(row, ("x", "y")):
        return point * 2
    if not (box := _all_or_none(row, BOX)):
        return None
    x1, y1, x2, y2 = box
    if x2 < x1 or y2 < y1:
        raise row.error("the box is inside out. Give its top left corner as x1, y1 and its bottom right as x2, y2.")
    # Networks are shown the whole person, as in `analyze`, so a head only says where to look.
    return ((x1 + x2) / 2, (y1 + y2) / 2) * 2 if row.text("kind").lower() == "head" else box


def _all_or_none(row: Row, columns: Sequence[str]) -> tuple[float, ...]:
    values = tuple(value for column in columns if (value := row.number(column)) is not None)
    if 0 < len(values) < len(columns):
        raise row.error(f"only some of {', '.join(columns)} are given. Fill in all of them or none.")
    return values


def _score(row: Row, column: str) -> float | None:
    value = row.number(column)
    if value is not None and not -1 <= value <= 1:
        raise row.error(f"the {column} is {value:g}. Scale it to lie between -1 and 1.")
    return value
