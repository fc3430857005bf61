"""Find a lesson's recording again after it has moved."""

from collections.abc import Sequence
from pathlib import Path

from lessonlens.errors import RecordingError
from lessonlens.lesson.info import Source
from lessonlens.media.files import fingerprint


def is_in_place(source: Source) -> bool:
    try:
        return fingerprint(source.path) == source.fingerprint
    except RecordingError:
        return False


def relocated(sources: Sequence[Source], paths: Sequence[Path]) -> list[Source]:
    """`sources` at `paths`: files, whatever their names are now, or folders that hold them under their old names."""
    named = [path / source.path.name for path in paths if path.is_dir() for source in sources]
    files = [path for path in paths if not path.is_dir()] + [path for path in named if path.is_file()]
    found = {fingerprint(path): path.resolve() for path in files}
    moved = [source.model_copy(update={"path": found.get(source.fingerprint, source.path)}) for source in sources]
    for source in moved:
        if source.fingerprint not in found and not is_in_place(source):
            raise RecordingError(
                f"{source.path.name}, as it was analysed, is not at {', '.join(map(str, paths))}. "
                "Give --recording that same file, not an edited or converted copy."
            )
    if found.keys().isdisjoint(source.fingerprint for source in sources):
        raise RecordingError(f"{paths[0]} is not the recording that this lesson was made from. Leave --recording out.")
    return moved
