"""report.html of a discovery: one file that opens offline. Unlike a lesson's report, it shows people."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lessonlens.discovery.naming import Naming, Standing
from lessonlens.discovery.pictures import BORDERLINE, TYPICAL
from lessonlens.discovery.result import Cut, Discovery, Excerpt
from lessonlens.report import generated
from lessonlens.report.labels import MUTED
from lessonlens.report.wording import clock

NAMED_SOURCES = 3


@dataclass(frozen=True)
class Spread:
    """Where a category's samples come from."""

    recordings: int
    largest: list[tuple[str, float]]  # groups, or failing those files, with their shares


def colour_of(category: int) -> str:
    return MUTED[category % len(MUTED)]


def caption_of(excerpt: Excerpt) -> str:
    return f"{excerpt.path.name}, {clock(excerpt.start_s)}" if excerpt.end_s else excerpt.path.name


def spread_of(excerpts: Sequence[Excerpt]) -> Spread:
    counts = Counter(excerpt.group or excerpt.path.name for excerpt in excerpts)
    largest = [(name, count / len(excerpts)) for name, count in counts.most_common(NAMED_SOURCES)]
    return Spread(len({excerpt.fingerprint for excerpt in excerpts}), largest)


def shown_rows(members: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
    """The typical and the borderline examples."""
    typical = min(TYPICAL, len(members) - min(BORDERLINE, len(members) // 3))
    return members[:typical], members[typical:][-BORDERLINE:]


def render_page(naming: Naming, name: str) -> bytes:
    discovery, standings = naming.discovery, naming.standings()
    return generated.render_page(
        "discovery.html",
        name=name,
        discovery=discovery,
        cards=[_card(discovery, number, standing) for number, standing in enumerate(standings)],
        recordings=spread_of(discovery.excerpts).recordings,
        labelled=sum(excerpt.label is not None for excerpt in discovery.excerpts),
        earlier=naming.names_without_a_category(),
        lines=_lines(discovery.curve),
    )


def _card(discovery: Discovery, number: int, standing: Standing) -> dict[str, object]:
    excerpts, kept = [discovery.excerpts[row] for row in standing.kept], set(standing.kept)
    typical, borderline = (
        [
            (discovery.pictures[row], caption_of(discovery.excerpts[row]))
            for row in rows
            if row in kept and row in discovery.pictures
        ]
        for rows in shown_rows(standing.category.members)
    )
    places = [discovery.places[row] for row in standing.kept if row in discovery.places]
    return {
        "number": number + 1,
        "colour": colour_of(number),
        "standing": standing,
        "size": len(excerpts),
        "spread": spread_of(excerpts),
        "labels": Counter(excerpt.label for excerpt in excerpts if excerpt.label).most_common(NAMED_SOURCES),
        "typical": typical,
        "borderline": borderline,
        "places": places,
        "centre": np.median(places, axis=0).tolist() if places else None,
    }


def _lines(curve: Sequence[Cut]) -> list[dict[str, object]]:
    """A chart for each measure behind K, with its points in fractions of the plot."""
    measures: dict[str, list[float | None]] = {
        "Known examples sorted correctly": [cut.accuracy for cut in curve],
        "How well the categories stand apart (silhouette)": [cut.silhouette for cut in curve],
    }
    charts: list[dict[str, object]] = []
    for title, values in measures.items():
        if len(curve) > 1 and None not in values:
            heights = np.array(values, float)
            low, high = np.floor(20 * heights.min() - 0.01) / 20, np.ceil(20 * heights.max()) / 20
            points = zip(curve, np.linspace(0, 1, len(curve)), (heights - low) / (high - low), heights, strict=True)
            charts.append({"title": title, "low": low, "high": high, "points": list(points)})
    return charts
