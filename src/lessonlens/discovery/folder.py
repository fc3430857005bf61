"""Read and write a discovery folder. A person's names lie in a file of their own, which no run replaces."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from lessonlens.discovery.naming import Naming, Verdict
from lessonlens.discovery.page import render_page
from lessonlens.discovery.result import Discovery
from lessonlens.discovery.tables import clusters_table, examples_table, summary
from lessonlens.errors import DataError
from lessonlens.learning.annotations import DISCOVERY, NAMED_EXAMPLES
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.details import SUMMARY
from lessonlens.lesson.durable import replace_durably
from lessonlens.lesson.folder import REPORT, set_aside
from lessonlens.lesson.placement import SCRATCH_PREFIX, check_writable, locked

NAMES, CLUSTERS = "names.json", "clusters.csv"
_WRITTEN = f"{SCRATCH_PREFIX}written.json"  # a digest per output, to tell ours from what a person has edited


def check_folder(folder: Path) -> None:
    """Raise now what `save_discovery` would raise after the long work."""
    check_writable(folder)
    others = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if others and not {DISCOVERY, NAMES} & set(others):
        raise DataError(f"{folder} holds other files, such as {others[0]}. Choose a new folder for the discovery.")
    _read_verdicts(folder)


def load_discovery(folder: Path) -> Discovery:
    return _read(folder / DISCOVERY, Discovery, "Run `lessonlens discover` again; the names are kept.")


def load_naming(folder: Path, discovery: Discovery) -> Naming:
    return Naming(discovery, _read_verdicts(folder))


def save_discovery(discovery: Discovery, folder: Path) -> Naming:
    with locked(folder):
        naming = load_naming(folder, discovery)
        replace_durably(folder / DISCOVERY, _encoded(discovery.model_dump()))
        _write_outputs(folder, naming)
    return naming


@contextmanager
def changing_names(folder: Path, discovery: Discovery) -> Iterator[Naming]:
    """Yield the names as they are on disk, and then save them and all that follows from them."""
    with locked(folder):
        naming = load_naming(folder, discovery)
        yield naming
        verdicts = [one.model_dump(exclude_defaults=True) for one in naming.verdicts.values()]
        replace_durably(folder / NAMES, _encoded(verdicts))
        _write_outputs(folder, naming)


def _write_outputs(folder: Path, naming: Naming) -> None:
    outputs = {
        NAMED_EXAMPLES: encode_csv(examples_table(naming)),
        CLUSTERS: encode_csv(clusters_table(naming)),
        REPORT: render_page(naming, folder.resolve().name),
        SUMMARY: _encoded(summary(naming), indent=1),
    }
    record = folder / _WRITTEN
    before = _read(record, dict[str, str], "Delete it.") if record.exists() else {}
    for name, content in outputs.items():
        path = folder / name
        if path.exists() and _digest(path.read_bytes()) not in (before.get(name), _digest(content)):
            set_aside(path)
        replace_durably(path, content)
    replace_durably(record, _encoded({name: _digest(content) for name, content in outputs.items()}))


def _read_verdicts(folder: Path) -> list[Verdict]:
    path = folder / NAMES
    return _read(path, list[Verdict], "Restore it, or move it away to lose the names.") if path.exists() else []


def _read[Content](path: Path, kind: type[Content], way_out: str) -> Content:
    try:
        return TypeAdapter(kind).validate_python(json.loads(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise DataError(f"{path} is damaged, or from another version of lessonlens. {way_out}") from error


def _encoded(content: object, indent: int | None = None) -> bytes:
    # The json module, unlike pydantic, can write a file name that is not valid Unicode.
    return json.dumps(content, default=str, indent=indent).encode()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
