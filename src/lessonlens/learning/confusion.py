"""A confusion matrix as a picture. SVG keeps labels as text, in any script."""

import unicodedata
from collections.abc import Mapping
from importlib import resources

import jinja2

from lessonlens.formats.plain_text import one_line

CELL, LETTER = 46, 7.5  # pixels


def confusion_svg(confusion: Mapping[str, Mapping[str, int]], *, rows: str = "Truth", columns: str = "Answer") -> str:
    """Draw counts by row and then by column. Each cell is shaded by its share of its row."""
    answers = list(next(iter(confusion.values())))
    longest = max(sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in label) for label in answers)
    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        finalize=lambda text: one_line(text) if isinstance(text, str) else text,
    )
    template = environment.from_string(resources.files(__package__).joinpath("confusion.svg.jinja").read_text("utf-8"))
    return template.render(
        confusion=confusion, answers=answers, cell=CELL, margin=round(50 + LETTER * longest), rows=rows, columns=columns
    )
