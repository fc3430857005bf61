"""From the paths that a user gives to the files of each recording."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

RECORDING_SUFFIX = re.compile(
    r"\.(h?26[45]|3g[2p]|asf|avi|dav|divx|dv|f4v|flv|hevc|m2ts?|m4v|mjpe?g|mkv|mod|mov|mp4|mpe?g|mts|mxf|ogv|qt|rm|rmvb"
    r"|tod|ts|vob|webm|wmv|wtv|avif|bmp|hei[cf]|jfif|jpe?g|png|tiff?|webp)",
    re.IGNORECASE,
)
# Thumbnails that cameras and network drives keep beside the recordings, and what systems leave on a card.
SIDECAR_FOLDERS = frozenset({"thmbnl", "avchdtn", "@eadir", "__macosx", "$recycle.bin", "system volume information"})
# GoPro puts the chapter before the recording's number: GH010042, GH020042; older ones GOPR0042, GP010042.
GOPRO_NAME = re.compile(r"(?:gopr|g[hxp](?P<chapter>\d\d))(?P<number>\d{4})\.mp4")


@dataclass(frozen=True)
class RecordingFiles:
    name: str
    paths: tuple[Path, ...]


def find_recordings(inputs: Sequence[Path], *, join: bool) -> list[RecordingFiles]:
    """List the recordings among files and folders: one per file, or with `join` one of them all.

    Nothing is opened. A missing path or a folder without recordings is listed as it is, and fails in `open_recording`.
    """
    paths = _without_repeats(path for given in inputs for path in (list(_search(given)) or [given]))
    if join and paths:
        return [RecordingFiles(_name(inputs[0]), paths)]
    return [RecordingFiles(_name(path), (path,)) for path in paths]


def _search(folder: Path) -> Iterator[Path]:
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name.lower() not in SIDECAR_FOLDERS]
        found += [Path(parent, name) for name in files if not name.startswith(".")]
    for path in sorted(found, key=lambda path: [_natural_order(part) for part in path.parts]):
        if RECORDING_SUFFIX.fullmatch(path.suffix):
            yield path


def _natural_order(name: str) -> tuple[list[str | int], str]:
    key = name.casefold()
    if gopro := GOPRO_NAME.fullmatch(key):
        key = f"gopr{gopro['number']}-{gopro['chapter'] or 0}"
    # Without its suffix, "lesson.mp4" comes before "lesson (2).mp4" and "lesson-2.mp4".
    pieces = re.split(r"(\d+)", re.sub(r"\.[a-z]\w{1,4}$", "", key))
    return [int(piece) if piece.isdecimal() else piece for piece in pieces], name


def _without_repeats(paths: Iterable[Path]) -> tuple[Path, ...]:
    first_spelling: dict[str, Path] = {}
    for path in paths:
        first_spelling.setdefault(os.path.realpath(path), path)
    return tuple(first_spelling.values())


def _name(path: Path) -> str:
    return (path.resolve().name if os.path.isdir(path) else path.stem) or "lesson"  # noqa: PTH112 (never raises)
