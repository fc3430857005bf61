"""The page of `agree`."""

from dataclasses import replace
from pathlib import Path

from lessonlens.measures.agreement import Agreement
from lessonlens.report.agreement_text import longest_differences
from lessonlens.report.generated import render_page


def render_agreement(agreement: Agreement) -> bytes:
    # The page is for sharing, and a path may hold the user's name.
    a, b = (Path(name).parts for name in (agreement.a, agreement.b))
    kept = 1 if a[-1:] != b[-1:] else 2
    named = replace(agreement, a="/".join(a[-kept:]), b="/".join(b[-kept:]))
    return render_page("agreement.html", agreement=named, longest=longest_differences)
