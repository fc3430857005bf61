"""How the lesson's time divides among the labels of one facet."""

from dataclasses import dataclass

import pandas as pd

from lessonlens.lesson.vocabulary import UNCERTAIN
from lessonlens.measures.spans import bouts, lengths, ratio


@dataclass(frozen=True)
class LabelTime:
    time_s: float
    share: float | None  # of the whole lesson
    bouts: int
    mean_bout_s: float
    longest_bout_s: float


@dataclass(frozen=True)
class FacetTime:
    labels: dict[str, LabelTime]  # those that occur, longest first
    not_measured_s: float
    not_measured_share: float | None
    changes: int | None
    changes_per_min: float | None

    def share(self, label: str) -> float:
        return (self.labels[label].share or 0.0) if label in self.labels else 0.0


def facet_time(spans: pd.DataFrame, facet: str) -> FacetTime:
    runs = bouts(spans, facet).assign(length=lengths)
    whole_s = runs["length"].sum()
    labels = {
        str(label): LabelTime(float(s.sum()), ratio(s.sum(), whole_s), len(s), float(s.mean()), float(s.max()))
        for label, s in runs.groupby("label")["length"]
    }
    # Doubt is not something that the teacher did: A, uncertain, A is no change, and A, uncertain, B is one.
    known = runs[runs["label"].notna() & (runs["label"] != UNCERTAIN)]
    known_s = known["length"].sum()
    changes = len(bouts(known, "label")) - 1
    not_measured_s = float(runs.loc[runs["label"].isna(), "length"].sum())
    return FacetTime(
        labels=dict(sorted(labels.items(), key=lambda item: -item[1].time_s)),
        not_measured_s=not_measured_s,
        not_measured_share=ratio(not_measured_s, whole_s),
        changes=changes if known_s > 0 else None,
        changes_per_min=ratio(changes, known_s / 60),
    )
