"""corrections.json, which no analysis ever writes."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from lessonlens.errors import LessonError
from lessonlens.lesson.corrections import Corrections
from lessonlens.lesson.durable import replace_durably
from lessonlens.lesson.placement import locked
from lessonlens.lesson.store import refuse_newer_format

CORRECTIONS = "corrections.json"


class ConflictError(LessonError):
    """The corrections are no longer those that a change was meant for."""


def read_corrections(folder: Path) -> Corrections:
    path = folder / CORRECTIONS
    try:
        return _parsed(folder, path.read_bytes())
    except FileNotFoundError:
        return Corrections()
    except OSError as error:
        raise LessonError(f"{path} cannot be read: {error.strerror}. Check that you may open it.") from error
    except (ValueError, AttributeError) as error:
        raise LessonError(f"{path} is damaged. Restore it from a backup, or move it away to start afresh.") from error


def change_corrections(
    folder: Path, change: Callable[[Corrections], Corrections], *, revision: int | None = None
) -> Corrections:
    """Save `change` of the corrections, unless their revision is not the given one. They are on disk on return."""
    # A lock of their own, so that an edit never waits for the report to be written.
    with locked(folder, "corrections-lock"):
        current = read_corrections(folder)
        if revision not in (None, current.revision):
            raise ConflictError("This lesson was changed in another tab or window.")
        changed = change(current)
        replace_durably(folder / CORRECTIONS, changed.model_dump_json().encode())
        return changed


@lru_cache(maxsize=1)  # a review reads the file for every request
def _parsed(folder: Path, content: bytes) -> Corrections:
    try:
        return Corrections.model_validate_json(content)
    except ValueError:
        refuse_newer_format(folder, json.loads(content).get("format_version"))
        raise
