"""Write the files that a user asked for, whole or not at all, and never over someone's work."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from lessonlens.errors import DataError, UsageError
from lessonlens.lesson.corrections_file import CORRECTIONS
from lessonlens.lesson.details import SUMMARY
from lessonlens.lesson.durable import write_durably
from lessonlens.lesson.folder import REPORT, STUDENTS_CSV, TEACHER_CSV
from lessonlens.lesson.placement import SCRATCH_PREFIX, explaining_write_errors
from lessonlens.lesson.store import STORE

_LESSON_FILES = (STORE, CORRECTIONS, SUMMARY, REPORT, TEACHER_CSV, STUDENTS_CSV)


def write_outputs(
    files: Mapping[Path, bytes],
    *,
    inputs: Iterable[Path],
    force: bool,
    is_ours: Callable[[Path], bool] = lambda _: False,
) -> None:
    """The files share a folder. One that exists is replaced under `force`, or if it `is_ours` and nobody edits such."""
    folder, inputs = next(iter(files)).parent, list(inputs)
    with explaining_write_errors(folder):
        for path in files:
            _refuse_precious(path, inputs)
            if os.path.lexists(path) and not (force or _holds(path, files[path]) or is_ours(path)):
                raise DataError(f"{path} exists, and may hold someone's work. Choose another name, or add --force.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch:
            for path, content in files.items():
                write_durably(Path(scratch, path.name), content)
            for path in files:
                Path(scratch, path.name).replace(path)


def _refuse_precious(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Give --out a file's name.")
    if path.name.casefold() in _LESSON_FILES and (path.parent / STORE).exists():
        raise UsageError(f"{path} is one of a lesson's own files. Choose another name.")
    if path.exists() and any(os.path.isfile(other) and path.samefile(other) for other in inputs):  # noqa: PTH113
        raise UsageError(f"{path} is an input of this command. Choose another name.")


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
