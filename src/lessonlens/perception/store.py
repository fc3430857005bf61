"""Pretrained models in the form that runs fastest on this computer, prepared on first use and kept."""

import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import platformdirs
from filelock import FileLock

from lessonlens.errors import ModelError
from lessonlens.lesson.info import ModelRef
from lessonlens.perception.compiled import processor

log = logging.getLogger(__name__)

Role = Literal["detector", "encoder", "prompts", "backbone"]
CACHE_PARTS = ("models", "features", "unfinished")
RECIPE = 7  # raise it when `prepare` starts to write something else, so that older results are not reused


@dataclass(frozen=True)
class Prepared:
    folder: Path
    ref: ModelRef

    @property
    def traits(self) -> Any:
        """What `prepare` noted about the model."""
        return json.loads((self.folder / "traits.json").read_text())


def cache_folder() -> Path:
    return Path(os.environ.get("LESSONLENS_CACHE") or platformdirs.user_cache_path("lessonlens", appauthor=False))


def cache_sizes() -> dict[str, int]:
    """The bytes in each part of the cache."""
    return {part: sum(file.stat().st_size for file in (cache_folder() / part).rglob("*")) for part in CACHE_PARTS}


def clear_cache(*, models: bool = False) -> None:
    for part in CACHE_PARTS:
        if models or part != "models":
            shutil.rmtree(cache_folder() / part, ignore_errors=True)


def prepared(role: Role, model: str, **options: object) -> Prepared:
    """Find `model`, a Hugging Face id or a folder, made ready for `role`. Only the first call uses the network."""
    files = sorted((str(file.resolve()), file.stat().st_mtime_ns) for file in Path(model).glob("*"))
    key = hashlib.sha256(json.dumps([RECIPE, processor(), model, files, options]).encode()).hexdigest()[:16]
    folder = cache_folder() / "models" / f"{role}-{key}"
    if not folder.exists():
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.parent / "lock"):
                if not folder.exists():
                    _prepare(role, model, options, folder)
        except OSError as error:
            raise ModelError(
                f"{folder.parent}: cannot store models ({error.strerror}). Set LESSONLENS_CACHE to another folder."
            ) from error
    return Prepared(folder, ModelRef(id=model, revision=(folder / "revision").read_text()))


def _prepare(role: Role, model: str, options: dict[str, object], folder: Path) -> None:
    log.info("Preparing the %s from %s. This happens once, and may download it.", role, model)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="draft-"))
    try:
        (draft / "options.json").write_text(json.dumps(options))
        # In a process of its own, so that PyTorch's gigabyte of memory is given back before the analysis starts.
        command = [sys.executable, "-P", "-m", "lessonlens.perception.prepare", role, model, str(draft)]
        result = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=False)
        if result.returncode:
            cause = result.stdout.strip().rstrip(".") or f"exit status {result.returncode}"
            raise ModelError(
                f"{model}: cannot be loaded as the {role} ({cause}). Check its name and the free disk space; "
                "the first run also needs the internet."
            )
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
