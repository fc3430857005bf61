"""Where an analysis keeps its work until it is saved, so that the next run can go on from there."""

import contextlib
import functools
import hashlib
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from lessonlens.lesson.placement import explaining_write_errors
from lessonlens.perception.store import cache_folder

KEPT_S = 7 * 24 * 3600


def recipe_key(*ingredients: object) -> str:
    """Equal for two analyses only if the ingredients, and the code that turns them into results, are the same."""
    return hashlib.sha256(f"{_code_digest()} {ingredients!r}".encode(errors="replace")).hexdigest()[:20]


@contextlib.contextmanager
def work_folder(key: str) -> Iterator[Path]:
    """A private folder, for one run at a time. It outlives a kill or an error, and is removed on success."""
    root = cache_folder() / "unfinished"
    with explaining_write_errors(root):
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _forget_abandoned(root)
        lock = FileLock(root / f"{key}.lock")
        lock.acquire()
    try:
        with explaining_write_errors(root):
            (root / key).mkdir(exist_ok=True)
        yield root / key
        shutil.rmtree(root / key, ignore_errors=True)
    finally:
        lock.release()


def _forget_abandoned(root: Path) -> None:
    for path in root.iterdir():
        with contextlib.suppress(OSError, Timeout):  # another run is using it, or has just removed it
            if time.time() - path.stat().st_mtime > KEPT_S:
                with FileLock(path.with_suffix(".lock"), timeout=0):
                    shutil.rmtree(path.with_suffix(""), ignore_errors=True)
                path.with_suffix(".lock").unlink()


@functools.cache
def _code_digest() -> str:
    package = Path(__file__).parent
    files = [file for layer in ("media", "perception", "recognition") for file in sorted(package.glob(f"{layer}/*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
