"""Spans of time: tables of `start_s`, `end_s` and labels."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lessonlens.lesson.relabelling import rows_at


def bouts(spans: pd.DataFrame, facet: str) -> pd.DataFrame:
    """Join neighbouring rows that agree on one facet into rows of `start_s`, `end_s` and `label` (may be missing)."""
    codes = pd.Series(pd.factorize(spans[facet])[0], index=spans.index)
    firsts, lasts = spans[codes != codes.shift()], spans[codes != codes.shift(-1)]
    return pd.DataFrame(
        {"start_s": firsts["start_s"].array, "end_s": lasts["end_s"].array, "label": firsts[facet].array}
    )


def runs(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(n, 2): the first index of each run of true values, and the index after its last."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def label_at(spans: pd.DataFrame, facet: str, times: pd.Series[float]) -> pd.Series[str]:
    """The facet's label at each time. A boundary belongs to the span that starts there."""
    return spans[facet].take(rows_at(spans, times.to_numpy())).set_axis(times.index)


def lengths(spans: pd.DataFrame) -> pd.Series[float]:
    return spans["end_s"] - spans["start_s"]


def ratio(part: float, whole: float) -> float | None:
    """None where there is nothing to take a share of, as in a photo."""
    return float(part / whole) if whole > 0 else None
