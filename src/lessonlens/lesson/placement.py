"""Which folder a lesson gets, and the lock that lets one process at a time write there."""

import itertools
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from lessonlens.errors import LessonError
from lessonlens.lesson.info import LessonInfo, Source
from lessonlens.lesson.store import read_header

SCRATCH_PREFIX = ".lessonlens-"  # the lock, and files that are still being written
_MAX_NAME_BYTES = 240  # leaves room for a number within the usual limit of 255


def check_writable(out: Path) -> None:
    """Create `out` if need be, and raise a LessonError unless lessons can be saved in it."""
    with explaining_write_errors(out):
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()


@contextmanager
def locked(folder: Path, lock: str = "lock") -> Iterator[None]:
    with explaining_write_errors(folder), FileLock(folder / f"{SCRATCH_PREFIX}{lock}"):
        yield


def earlier_folder(out: Path, name: str, sources: Sequence[Source]) -> Path | None:
    """The folder in `out` that already holds this recording's lesson."""
    return next((path for path in _namesakes(out, name) if _holds(path, name, sources)), None)


@contextmanager
def claimed_folder(out: Path, info: LessonInfo) -> Iterator[Path]:
    """Lock and yield the folder that holds this recording's lesson, or else the first free one of name, name-2..."""
    with explaining_write_errors(out):
        out.mkdir(parents=True, exist_ok=True)
        for folder in _candidates(out, info):
            folder.mkdir(exist_ok=True)
            with locked(folder):
                # Another run may have taken it since it was listed.
                if _is_free(folder) or _holds(folder, info.name, info.sources):
                    yield folder
                    return


def _candidates(out: Path, info: LessonInfo) -> Iterator[Path]:
    name, namesakes = _folder_name(info.name), _namesakes(out, info.name)
    yield from (path for path in namesakes if _holds(path, info.name, info.sources))
    for number in itertools.count(1):
        folder = out / (name if number == 1 else f"{name}-{number}")
        # Names that differ only in case are kept apart on every disk, so that results can be copied to any other.
        alike = [path for path in namesakes if _folded(path.name) == _folded(folder.name)]
        if all(path == folder and (_is_free(path) or _holds(path, info.name, info.sources)) for path in alike):
            yield folder


def _namesakes(out: Path, name: str) -> list[Path]:
    family = re.compile(re.escape(_folded(_folder_name(name))) + r"(-\d+)?")
    return sorted(path for path in out.iterdir() if family.fullmatch(_folded(path.name)))


def _folder_name(name: str) -> str:
    # Windows drops trailing dots and spaces, and a name of dots alone would leave `out`.
    name = re.sub(r"[/\\\0]", "_", name).rstrip(". ") or "lesson"
    while len(name.encode(errors="replace")) > _MAX_NAME_BYTES:
        name = name[:-1]
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_free(folder: Path) -> bool:
    return folder.is_dir() and all(path.name.startswith(SCRATCH_PREFIX) for path in folder.iterdir())


def _holds(folder: Path, name: str, sources: Sequence[Source]) -> bool:
    try:
        held = read_header(folder).info
    except LessonError:
        return False
    return _identity(held.name, held.sources) == _identity(name, sources)


def _identity(name: str, sources: Sequence[Source]) -> list[str]:
    return [_folded(name), *(source.fingerprint for source in sources)]


@contextmanager
def explaining_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileExistsError, NotADirectoryError) as error:
        raise LessonError(f"Cannot save in {folder}: a file is in the way. Choose another folder.") from error
    except OSError as error:
        raise LessonError(
            f"Cannot save in {folder}: {error.strerror}. "
            "Free some space, close any program that has its files open, or choose another folder."
        ) from error
