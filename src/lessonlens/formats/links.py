"""Find the recording that an annotation file links to, which may have been written on another computer."""

import os
from pathlib import Path, PurePosixPath


def linked_path(annotations: Path, *links: str) -> Path:
    """The first of `links` that exists, from the file's own folder; failing that, its namesake in that folder."""
    names = [link.replace("\\", "/") for link in links if link]
    beside = annotations.parent / PurePosixPath(names[0] if names else "").name
    # Merely looking at //host/share makes Windows connect to that host.
    local = (annotations.parent / name for name in names if not name.startswith("//"))
    return next(filter(os.path.isfile, local), beside)
