"""Spans of time: tables of `start_s`, `end_s` and labels."""

import pandas as pd


def bouts(spans: pd.DataFrame, facet: str) -> pd.DataFrame:
    """Join neighbouring rows that agree on one facet into rows of `start_s`, `end_s` and `label` (may be missing)."""
    codes = pd.Series(pd.factorize(spans[facet])[0], index=spans.index)
    firsts, lasts = spans[codes != codes.shift()], spans[codes != codes.shift(-1)]
    return pd.DataFrame(
        {"start_s": firsts["start_s"].array, "end_s": lasts["end_s"].array, "label": firsts[facet].array}
    )


def lengths(spans: pd.DataFrame) -> "pd.Series[float]":
    return spans["end_s"] - spans["start_s"]


def ratio(part: float, whole: float) -> float | None:
    """None where there is nothing to take a share of, as in a photo."""
    return float(part / whole) if whole > 0 else None
