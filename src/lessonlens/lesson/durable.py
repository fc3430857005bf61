"""Writing that outlasts a killed process or a power cut."""

import os
from pathlib import Path

from lessonlens.lesson.placement import SCRATCH_PREFIX


def write_durably(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def replace_durably(path: Path, content: bytes) -> None:
    """Readers find the old content or the new, never a part. Writers must take turns."""
    scratch = path.with_name(f"{SCRATCH_PREFIX}{path.name}")
    try:
        write_durably(scratch, content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
    if os.name == "posix":  # the new name is on disk only once its folder is
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
