"""The CSV files and the summary of a discovery folder."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lessonlens.discovery.naming import Naming
from lessonlens.discovery.result import Excerpt
from lessonlens.lesson.tables import BOX
from lessonlens.lesson.vocabulary import NO, YES


def clusters_table(naming: Naming) -> pd.DataFrame:
    excerpts, cells = naming.discovery.excerpts, {}
    for number, standing in enumerate(naming.standings(), start=1):
        for row in standing.category.members:
            verdict = naming.verdict(row)
            status = "rejected" if standing.rejected else "proposed"
            if verdict and verdict.removed:
                status = "removed"
            elif verdict and verdict.name and verdict.name == standing.name:
                status = "named"
            cells[row] = standing.title, YES if standing.is_new else NO, number, status, excerpts[row].label
    columns = ["category", "is_new", "cluster", "status", "known_label"]
    found = pd.DataFrame([cells[row] for row in range(len(excerpts))], columns=columns).astype({"known_label": "str"})
    where = _whereabouts(excerpts)
    return pd.concat([where.iloc[:, :3], found, where.iloc[:, 3:]], axis=1)


def examples_table(naming: Naming) -> pd.DataFrame:
    """In the form that `train` reads."""
    examples = naming.examples()
    texts = {"label": [label for _, label in examples], "sample_of": naming.discovery.subject}
    return _whereabouts([excerpt for excerpt, _ in examples]).assign(**texts).astype(dict.fromkeys(texts, "str"))


def _whereabouts(excerpts: Sequence[Excerpt]) -> pd.DataFrame:
    rows = [
        (str(one.path), one.start_s, one.end_s, *(one.box or [np.nan] * 4), one.group, _regions(one))
        for one in excerpts
    ]
    numbers = dict.fromkeys(("start_s", "end_s", *BOX), "float64")
    types = {"file": "str", **numbers, "group": "str", "exclude_regions": "str"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _regions(excerpt: Excerpt) -> str:
    return ";".join(f"{region.x1} {region.y1} {region.x2} {region.y2}" for region in excerpt.exclude)


def summary(naming: Naming) -> dict[str, object]:
    discovery = naming.discovery
    categories = [
        {
            "cluster": number,
            "category": standing.title,
            "is_new": standing.is_new,
            "size": len(standing.kept),
            "suggestion": standing.category.suggestion,
            "rejected": standing.rejected,
        }
        for number, standing in enumerate(naming.standings(), start=1)
    ]
    return {
        "k": discovery.k,
        "k_is_estimated": bool(discovery.curve),
        "samples": len(discovery.excerpts),
        "known": sorted(naming.known),
        "categories": categories,
        **discovery.model_dump(exclude={"excerpts", "categories", "places", "pictures"}),
    }
