"""The style sheet and scripts in static/, made ready to sit inside one HTML file."""

import base64
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath

_STATIC = files(__package__) / "static"


@cache
def asset(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


@cache
def import_map() -> dict[str, dict[str, str]]:
    """Each script under the bare name that the others import it by. A served page would map the names to URLs."""
    scripts = ["vendor/d3.js", *sorted(file.name for file in _STATIC.iterdir() if file.name.endswith(".js"))]
    return {
        "imports": {
            PurePosixPath(name).stem: f"data:text/javascript;base64,{base64.b64encode(asset(name).encode()).decode()}"
            for name in scripts
        }
    }
