"""What a lesson folder keeps for its review: the encoder's features, and a copy of the video that browsers can play."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.placement import SCRATCH_PREFIX, explaining_write_errors
from lessonlens.lesson.relearned import RELEARNED
from lessonlens.lesson.store import read_header

FEATURES = "features"


@dataclass(frozen=True)
class Features:
    """A file per subject, of records that are only ever appended, so that memory stays flat however long the lesson."""

    folder: Path

    @property
    def heads(self) -> Path:
        """Where the model that read these features is kept."""
        return self.folder / "model"

    @property
    def trained(self) -> Path:
        """A JSON list of the folders of the models from `train` that the analysis also used."""
        return self.heads / "trained.json"

    def keep(self, subject: str, time_s: float, boxes: np.ndarray, embeddings: np.ndarray) -> None:
        """Add `boxes` (n, 4), in fractions of the frame, and their `embeddings` (n, width)."""
        if not len(boxes):
            return
        width = embeddings.shape[1]
        records = np.zeros(len(boxes), _record(width))
        records["time_s"], records["box"], records["embedding"] = time_s, boxes, embeddings
        with explaining_write_errors(self.folder):
            self.folder.mkdir(exist_ok=True)
            with (self.folder / f"{subject}-{width}.bin").open("ab") as file:
                if torn := file.tell() % records.itemsize:  # left by a process that was killed
                    file.truncate(file.tell() - torn)
                file.write(records.tobytes())

    def read(self, subject: str) -> np.ndarray:
        """Records of `time_s`, `box` and `embedding`, in the order in which they were kept."""
        for path in self.folder.glob(f"{subject}-*.bin"):
            record = _record(int(path.stem.rpartition("-")[2]))
            if count := path.stat().st_size // record.itemsize:
                return np.memmap(path, record, "r", shape=count)
        return np.zeros(0, _record(0))


def _record(width: int) -> np.dtype[np.void]:
    return np.dtype([("time_s", "<f8"), ("box", "<f4", 4), ("embedding", "<f2", (width,))])


@contextmanager
def spooled_features(out: Path) -> Iterator[Features]:
    """Features on their way to a lesson folder in `out`, which is only chosen once the analysis is done."""
    with explaining_write_errors(out):
        scratch = tempfile.TemporaryDirectory(dir=out, prefix=SCRATCH_PREFIX)
    with scratch:
        yield Features(Path(scratch.name, FEATURES))


def playable_copy(folder: Path, info: LessonInfo) -> Path:
    """Its name changes with what it may show, so a copy from before a region was excluded is never used."""
    shown = [source.fingerprint for source in info.sources], info.start_s, info.end_s, info.settings.exclude
    return folder / f"playable-{hashlib.sha256(repr(shown).encode()).hexdigest()[:12]}.mp4"


def renew_kept(folder: Path, info: LessonInfo, features: Path | None) -> None:
    """Drop what was kept for an earlier analysis, which may show what is now excluded, and move `features` in."""
    for copy in set(folder.glob(f"playable-{'[0-9a-f]' * 12}.mp4")) - {playable_copy(folder, info)}:
        copy.unlink()
    for path in (folder / RELEARNED).glob("*.npz"):
        if read_header(path.parent, path.name).info.settings.exclude != info.settings.exclude:
            path.unlink()
    kept = Features(folder / FEATURES)
    for path in [*kept.folder.glob("teacher-*.bin"), *kept.folder.glob("student-*.bin")]:
        path.unlink()
    shutil.rmtree(kept.heads, ignore_errors=True)
    if features is not None and features.exists():
        kept.folder.mkdir(exist_ok=True)
        for path in features.iterdir():
            path.rename(kept.folder / path.name)
