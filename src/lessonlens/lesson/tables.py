"""The columns of a lesson's tables, and the checks that they pass when a lesson is built."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.vocabulary import FACETS

BOX = ("x1", "y1", "x2", "y2")
_BOX_TYPES = dict.fromkeys(BOX, "float64")
TEACHER_TYPES = {"start_s": "float64", "end_s": "float64", **dict.fromkeys(FACETS, "str"), "confidence": "float64"}
POSITION_TYPES = {"time_s": "float64", "shot": "int64", **_BOX_TYPES, "student_near": "boolean"}
STUDENT_TYPES = {
    "time_s": "float64",
    "seat": "int64",
    **_BOX_TYPES,
    "behaviour": "str",
    "confidence": "float64",
    "score": "float64",
    "confirmed": "str",
}
TOLERANCE = 1e-3  # times are written to the millisecond


def checked_teacher(table: pd.DataFrame, info: LessonInfo) -> pd.DataFrame:
    table = _typed("teacher", table, TEACHER_TYPES | {"confirmed": "str"}, optional={"confirmed"})
    _require(len(table) > 0, "teacher needs at least one row")
    starts, ends = table["start_s"].to_numpy(), table["end_s"].to_numpy()
    if info.duration_s == 0:
        _require(len(table) == 1, "teacher needs exactly one row for a photo")
    else:
        _require((ends > starts).all(), "teacher has a row that does not end after it starts")
    _require(
        np.allclose([*starts, info.end_s], [info.start_s, *ends], rtol=0, atol=TOLERANCE),
        f"teacher must cover {info.start_s} to {info.end_s} s in order, without gaps or overlaps",
    )
    _require_within("teacher", table["confidence"].dropna(), 0, 1)
    # What is left of a gap is rounding; closing it makes times add up exactly.
    return table.assign(start_s=[info.start_s, *ends[:-1]], end_s=[*ends[:-1], info.end_s])


def checked_positions(table: pd.DataFrame, info: LessonInfo) -> pd.DataFrame:
    table = _typed("positions", table, POSITION_TYPES, optional={"student_near"})
    _require_boxes_in_time_order("positions", table, info)
    return table if "student_near" in table else table.assign(student_near=pd.array([None] * len(table), "boolean"))


def checked_students(table: pd.DataFrame, info: LessonInfo) -> pd.DataFrame:
    table = _typed("students", table, STUDENT_TYPES, optional={"score", "confirmed"})
    _require_boxes_in_time_order("students", table, info)
    _require((table["seat"] >= 1).all(), "students' seats are numbered from 1")
    _require(not table.duplicated(["time_s", "seat"]).any(), "students has one seat twice in one look")
    _require(table["behaviour"].notna().all(), "students has a row without a behaviour; use 'uncertain'")
    _require_within("students", table["confidence"].dropna(), 0, 1)
    return table if info.settings.score else table.drop(columns="score", errors="ignore")


def checked_probabilities(table: pd.DataFrame, students: pd.DataFrame | None) -> pd.DataFrame:
    _require(students is not None and len(students) == len(table), "behaviour_probabilities needs students' rows")
    table = table.astype("float32").reset_index(drop=True)
    for behaviour in table:
        _require_within("behaviour_probabilities", table[behaviour], 0, 1)
    return table


def _typed(name: str, table: pd.DataFrame, types: Mapping[str, str], optional: Collection[str] = ()) -> pd.DataFrame:
    wanted = {column: dtype for column, dtype in types.items() if column in table or column not in optional}
    _require(set(table.columns) == set(wanted), f"{name} needs the columns {list(wanted)}, got {list(table.columns)}")
    return table[list(wanted)].astype(wanted).reset_index(drop=True)


def _require_boxes_in_time_order(name: str, table: pd.DataFrame, info: LessonInfo) -> None:
    _require(table["time_s"].is_monotonic_increasing, f"{name} must be ordered by time_s")
    _require_within(name, table["time_s"], info.start_s, info.end_s)
    for edge in BOX:
        _require_within(name, table[edge], 0, 1)
    _require(((table["x1"] <= table["x2"]) & (table["y1"] <= table["y2"])).all(), f"{name} has an inverted box")


def _require_within(name: str, values: pd.Series[Any], low: float, high: float) -> None:
    inside = values.between(low - TOLERANCE, high + TOLERANCE)
    if not inside.all():
        raise ValueError(f"{name}: {values.name} must lie between {low} and {high}, got {values[~inside].iloc[0]}")


def _require(holds: bool | np.bool_, message: str) -> None:
    if not holds:
        raise ValueError(message)
