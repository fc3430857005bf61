"""Reading a lesson folder, and replacing its files without losing anything that a person wrote."""

import hashlib
import itertools
import json
import logging
from collections.abc import Mapping
from pathlib import Path

from lessonlens.errors import LessonError
from lessonlens.lesson.corrected import with_corrections
from lessonlens.lesson.details import DETAILS, SUMMARY, read_details
from lessonlens.lesson.durable import write_durably
from lessonlens.lesson.placement import SCRATCH_PREFIX
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.store import STORE, encode_store, read_header, read_store

logger = logging.getLogger(__name__)

TEACHER_CSV, STUDENTS_CSV, REPORT = "teacher.csv", "students.csv", "report.html"
_OUTPUTS = (TEACHER_CSV, STUDENTS_CSV, REPORT, SUMMARY)  # the summary comes last: it marks a folder as whole


def load_lesson(folder: Path | str) -> Lesson:
    """The lesson in `folder`, with a person's corrections and the date, class and teacher code in its summary.json."""
    return with_corrections(load_predictions(folder), Path(folder))


def load_predictions(folder: Path | str) -> Lesson:
    """The lesson as `analyze` saved it, before any correction or relearning."""
    folder = Path(folder)
    return read_store(folder).with_info(**read_details(folder))


def earlier_details(folder: Path) -> dict[str, object]:
    """The details that were set on the lesson in `folder`, if there is one."""
    if not (folder / STORE).exists():
        return {}
    details = read_header(folder).info.model_dump(include=set(DETAILS))
    try:
        details |= read_details(folder)
    except LessonError as error:
        # A typing mistake must not cost a finished analysis; the file is set aside with the mistake in it.
        logger.warning("The changes to %s were not taken over. %s", SUMMARY, error)
    return details


def write_folder(folder: Path, lesson: Lesson, outputs: Mapping[str, bytes]) -> None:
    """Replace the store and the output files of a locked folder.

    All is on disk under scratch names before anything is touched, so a full disk changes nothing. Then the old outputs
    go, the summary first, and the new ones come, the summary last: a kill never leaves outputs of two runs together.
    """
    before = read_header(folder).written if (folder / STORE).exists() else {}
    store = encode_store(lesson, {name: _digest(name, content) for name, content in outputs.items()})
    files = {STORE: store} | {name: outputs[name] for name in _OUTPUTS if name in outputs}
    scratch = {name: folder / f"{SCRATCH_PREFIX}{name}" for name in (STORE, *_OUTPUTS)}
    try:
        for name, content in files.items():
            write_durably(scratch[name], content)
        old = [folder / name for name in reversed(_OUTPUTS) if name in before or name in outputs]
        ours = {path: _is_as_written(path, before) for path in old if path.exists()}
        scratch[STORE].replace(folder / STORE)
        for path, is_ours in ours.items():
            if is_ours:
                path.unlink()
            else:
                set_aside(path)
        for name in list(files)[1:]:
            scratch[name].replace(folder / name)
    finally:
        for path in scratch.values():
            path.unlink(missing_ok=True)


def _is_as_written(path: Path, written: Mapping[str, str]) -> bool:
    if not path.is_file() or _digest(path.name, path.read_bytes()) != written.get(path.name):
        return False
    if path.name == SUMMARY:
        try:
            read_details(path.parent)
        except LessonError:
            return False
    return True


def _digest(name: str, content: bytes) -> str:
    if name == SUMMARY:  # its layout and its details may change, as nothing is lost by writing those again
        try:
            content = json.dumps(json.loads(content) | dict.fromkeys(DETAILS), sort_keys=True).encode()
        except ValueError, TypeError:
            return "unreadable"
    return hashlib.sha256(content).hexdigest()


def set_aside(path: Path) -> None:
    names = (path.with_stem(f"{path.stem}.edited{f'-{n}' if n > 1 else ''}") for n in itertools.count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    logger.warning("%s was changed outside lessonlens, so that version is kept as %s.", path, kept.name)
