"""What every file of a recording goes through before it is decoded."""

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path

from lessonlens.errors import RecordingError

FINGERPRINT_SAMPLES = 16
SAMPLE_BYTES = 1 << 16


@contextmanager
def open_file(path: Path) -> Iterator[FileIO]:
    """Open a file with content. A failure to read it, now or later, becomes a `RecordingError`."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise RecordingError(f"{path} is a folder with no videos or photos. Check it, or name the file itself.")
        if not stat.S_ISREG(status.st_mode):
            raise RecordingError(f"{path} is a pipe or a device. Save the recording as a file first.")
        if status.st_size == 0:
            raise RecordingError(f"{path} is empty. Copy it again from the camera, or wait for it to download.")
        with FileIO(path) as file:
            yield file
    except FileNotFoundError as error:
        raise RecordingError(f"{path} does not exist. Check the name and the folder.") from error
    except OSError as error:
        raise RecordingError(
            f"{path} cannot be read ({error.strerror}). Check its permissions and that its drive is connected."
        ) from error


def fingerprint(path: Path) -> str:
    """Hash the file's size and a megabyte spread from its first byte to its last."""
    with open_file(path) as file:
        size = path.stat().st_size
        digest = hashlib.blake2b(str(size).encode(), digest_size=16)
        last = max(size - SAMPLE_BYTES, 0)
        for position in sorted({last * n // (FINGERPRINT_SAMPLES - 1) for n in range(FINGERPRINT_SAMPLES)}):
            file.seek(position)
            digest.update(file.read(SAMPLE_BYTES))
    return digest.hexdigest()
