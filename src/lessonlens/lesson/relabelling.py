"""Lay new labels over a lesson's tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lessonlens.lesson.confirmed import Confirmed
from lessonlens.lesson.tables import TOLERANCE
from lessonlens.lesson.vocabulary import ABSENT, FACETS, NO, UNCERTAIN, YES


def rows_at(teacher: pd.DataFrame, times: np.ndarray) -> np.ndarray:
    """The row that holds each time. A boundary belongs to the row that starts there."""
    return np.searchsorted(teacher["start_s"].to_numpy()[1:], times, side="right")


def cut(teacher: pd.DataFrame, times: np.ndarray) -> pd.DataFrame:
    """The same timeline, with a row starting at each of `times` too, to the millisecond."""
    own, end_s = teacher["start_s"].to_numpy(), teacher["end_s"].iloc[-1]
    times = np.unique(np.round(times, 3))
    times = times[(times > own[0]) & (times < end_s - TOLERANCE / 2) & ~np.isin(times, own.round(3))]
    starts = np.union1d(own, times)
    pieces = teacher.iloc[rows_at(teacher, starts)].reset_index(drop=True)
    return pieces.assign(start_s=starts, end_s=np.append(starts[1:], end_s))


def joined(teacher: pd.DataFrame) -> pd.DataFrame:
    """The same timeline, with neighbouring rows that say the same as one."""
    codes = teacher.drop(columns=["start_s", "end_s"]).apply(lambda cells: pd.factorize(cells)[0])
    firsts = teacher[(codes != codes.shift()).any(axis=1)].reset_index(drop=True)
    return firsts.assign(end_s=[*firsts["start_s"].iloc[1:], teacher["end_s"].iloc[-1]])


def confirmed_teacher(teacher: pd.DataFrame, confirmed: Confirmed) -> pd.DataFrame:
    edges = [edge for spans in confirmed.spans.values() for span in spans for edge in span[:2]]
    if not edges:
        return teacher
    table = cut(teacher, np.array(edges))
    middles = ((table["start_s"] + table["end_s"]) / 2).to_numpy()
    labels = pd.DataFrame({facet: confirmed.labels_at(facet, middles) for facet in FACETS}, dtype="str")
    given = labels.notna()
    table["place"] = table["place"].mask(labels["action"] == ABSENT)  # a teacher who is not in view has none
    table[list(FACETS)] = labels.where(given, table[list(FACETS)])
    table["confidence"] = table["confidence"].mask(given["action"], 1.0)
    table["confirmed"] = [" ".join(np.array(FACETS)[row]) or "none" for row in given.to_numpy()]
    return joined(table)


def confirmed_students(
    students: pd.DataFrame, probabilities: pd.DataFrame | None, behaviours: Mapping[int, str]
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    if not behaviours:
        return students, probabilities
    given = pd.Series(behaviours, dtype="str").reindex(students.index)
    students = students.assign(
        behaviour=given.fillna(students["behaviour"]),
        confidence=students["confidence"].mask(given.notna(), 1.0),
        confirmed=np.where(given.notna(), YES, NO),
    )
    if probabilities is not None:
        certain = pd.get_dummies(given[given.notna() & (given != UNCERTAIN)], dtype="float32")
        columns = probabilities.columns.union(certain.columns, sort=False)
        probabilities = probabilities.reindex(columns=columns, fill_value=np.float32(0))
        probabilities.loc[certain.index] = certain.reindex(columns=columns, fill_value=np.float32(0))
    return students, probabilities
