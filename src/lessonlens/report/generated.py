"""The pages of `agree` and `compare`, which a later run may replace as nobody edits them."""

from pathlib import Path

from lessonlens.report.page import environment

_OPENING = b"<!doctype html>\n<!-- Written by lessonlens -->\n"


def render_page(template: str, **values: object) -> bytes:
    # A file name need not be valid Unicode.
    return _OPENING + environment().get_template(template).render(**values).encode(errors="replace")


def is_generated(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING
