"""predictions.npz: a whole lesson in one file, from which every other file of its folder is written.

It holds a JSON header and one NumPy array per column. Nothing in it is pickled, so loading it runs no code.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.errors import LessonError
from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Frozen

FORMAT_VERSION = 1
STORE = "predictions.npz"
_TABLES = ("teacher", "positions", "students", "behaviour_probabilities")


class Column(Frozen):
    name: str
    values: list[str | bool] | None  # when given, the array holds indices into it, and -1 for a missing cell


class Header(Frozen):
    format_version: int
    info: LessonInfo
    tables: dict[str, list[Column]]
    analysis: str = ""  # see `analysis_id`
    written: dict[str, str]  # a digest per file written beside the store, to tell ours from what a person changed


def encode_store(lesson: Lesson, written: Mapping[str, str]) -> bytes:
    arrays: dict[str, NDArray[Any]] = {}
    tables: dict[str, list[Column]] = {}
    for name in _TABLES:
        table: pd.DataFrame | None = getattr(lesson, name)
        if table is None:
            continue
        tables[name] = []
        for index, (column, cells) in enumerate(table.items()):
            if isinstance(cells.dtype, np.dtype):
                array, values = cells.to_numpy(), None
            else:
                codes, distinct = pd.factorize(cells)
                array, values = codes.astype("int32"), distinct.tolist()
            arrays[f"{name}.{index}"] = array
            tables[name].append(Column(name=str(column), values=values))
    header = Header(
        format_version=FORMAT_VERSION,
        info=lesson.info,
        tables=tables,
        analysis=analysis_id(lesson),
        written=dict(written),
    )
    # Unlike pydantic's writer, json keeps file names that are not valid UTF-8.
    arrays["header"] = np.frombuffer(json.dumps(header.model_dump(), default=str).encode(), dtype="uint8")
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def analysis_id(lesson: Lesson) -> str:
    """A digest of what the models saw, which the details, the score and the recording's path do not change."""
    digest = hashlib.sha256(lesson.teacher.to_csv().encode(errors="replace"))
    for table in (lesson.positions, lesson.students, lesson.behaviour_probabilities):
        if table is not None:
            digest.update(table.select_dtypes("number").drop(columns="score", errors="ignore").to_numpy().tobytes())
    return digest.hexdigest()[:16]


def refuse_newer_format(folder: Path, version: object) -> None:
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise LessonError(f"{folder} was written by a newer lessonlens (format {version}). Upgrade to open it.")


def lesson_folders(path: Path) -> list[Path]:
    """`path` if `analyze` wrote it, or else the lessons directly in it."""
    return [path] if (path / STORE).is_file() else sorted(store.parent for store in path.glob(f"*/{STORE}"))


def read_header(folder: Path, name: str = STORE) -> Header:
    with _opened(folder, name) as (header, _):
        return header


def read_store(folder: Path, name: str = STORE) -> Lesson:
    with _opened(folder, name) as (header, arrays):
        tables = {
            name: pd.DataFrame({c.name: _cells(c, arrays[f"{name}.{index}"]) for index, c in enumerate(columns)})
            for name, columns in header.tables.items()
        }
        return Lesson(info=header.info, folder=folder, **tables)


def _cells(column: Column, array: NDArray[Any]) -> NDArray[Any]:
    return array if column.values is None else np.array([*column.values, None], dtype=object)[array]


@contextmanager
def _opened(folder: Path, name: str) -> Iterator[tuple[Header, Mapping[str, NDArray[Any]]]]:
    path = folder / name
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            header = json.loads(arrays["header"].tobytes())
            refuse_newer_format(folder, header["format_version"])
            yield Header.model_validate(header), arrays
    except FileNotFoundError, NotADirectoryError:
        cause = f"it has no {STORE}" if folder.is_dir() else "it is a file" if folder.exists() else "it does not exist"
        raise LessonError(f"{folder} is not a lesson folder: {cause}. Give a folder that `analyze` wrote.") from None
    except OSError as error:
        raise LessonError(f"{path} cannot be read: {error.strerror}. Check that you may open it.") from error
    except (zipfile.BadZipFile, EOFError, KeyError, IndexError, TypeError, ValueError) as error:
        raise LessonError(f"{path} is damaged. Restore it from a backup, or analyse the recording again.") from error
