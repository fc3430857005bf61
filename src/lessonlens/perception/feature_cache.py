"""What frozen models saw, kept on disk so that no picture is encoded twice."""

import contextlib
import hashlib
import json
import logging
import os
import tempfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from lessonlens.perception.store import cache_folder

log = logging.getLogger(__name__)

DEFAULT_LIMIT_BYTES = 5 * 10**9


class FeatureCache:
    """Named arrays under any key that JSON can hold. Past `limit_bytes`, those unused for longest are dropped.

    Only the user can read it. An entry that is damaged, or cannot be written, is simply missing.
    """

    def __init__(self, folder: Path | None = None, *, limit_bytes: int | None = DEFAULT_LIMIT_BYTES) -> None:
        self.folder = folder or cache_folder() / "features"
        self._limit_bytes = limit_bytes
        self._room_bytes = 0  # what can be written before the folder is measured again
        self._writable = True

    def get(self, key: object) -> dict[str, np.ndarray] | None:
        path = self._path(key)
        try:
            content = path.read_bytes()
            path.touch()
        except OSError:
            return None
        return safetensors.numpy.load(content[4:]) if content[4:] and content[:4] == _checksum(content[4:]) else None

    def put(self, key: object, arrays: Mapping[str, np.ndarray]) -> None:
        if not self._writable:
            return
        content = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as draft:
                draft.write(_checksum(content) + content)
            Path(draft.name).replace(self._path(key))
        except OSError as error:
            self._writable = False
            log.warning("%s: features cannot be kept (%s), so the next run is no faster.", self.folder, error.strerror)
            return
        self._room_bytes -= len(content) + 4
        if self._limit_bytes is not None and self._room_bytes < 0:
            self._room_bytes = self._limit_bytes - self._shrink_to(0.9 * self._limit_bytes)

    def _shrink_to(self, most_bytes: float) -> int:
        entries = []
        for entry in os.scandir(self.folder):
            with contextlib.suppress(FileNotFoundError):  # another process may be doing the same
                entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        used = sum(size for _, size, _ in entries)
        for _, size, path in sorted(entries):
            if used <= most_bytes:
                break
            Path(path).unlink(missing_ok=True)
            used -= size
        return used

    def _path(self, key: object) -> Path:
        return self.folder / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:40]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
