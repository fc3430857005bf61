"""The page of `compare`. Groups are in order of name and lessons in order of date, never of a result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import pandas as pd

from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN, YES
from lessonlens.measures.coding import STUDENTS
from lessonlens.measures.lesson_table import LessonFigures, share_columns
from lessonlens.report.generated import render_page
from lessonlens.report.labels import MUTED, Label, describe
from lessonlens.report.research_charts import round_ticks

GROUPINGS = ("teacher", "class", "month")


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    rows: list[dict[str, Any]]  # of the table, with None for what was not measured
    mean: dict[str, Any]  # in which each lesson counts once


@dataclass(frozen=True)
class Trend:
    title: str
    column: str
    ticks: list[float]


def render_comparison(
    lessons: Sequence[LessonFigures], table: pd.DataFrame, by: Sequence[str], table_name: str, table_digest: str
) -> bytes:
    """`table` has the lessons' rows, in their order."""
    columns = share_columns(lessons)
    occurring = [key for key, column in columns.items() if table[column].sum() > 0]
    labels = {
        facet: describe(described_as, [label for of, label in occurring if of == facet])
        for facet, described_as in {"action": "action", STUDENTS: "behaviour"}.items()
    }
    first, last = table["date"].min(), table["date"].max()
    dated = table["date"].nunique() > 1
    table = table.assign(along=(table["date"] - first) / (last - first) if dated else None)
    return render_page(
        "comparison.html",
        groups=list(_groups(table, by)),
        n_lessons=len(table),
        dates=[] if pd.isna(first) else [first, last],
        undated=int(table["date"].isna().sum()),
        n_models=table["models"].nunique(),
        warned=[lesson.name for lesson in lessons if lesson.info.warnings],
        stacks={facet: {columns[facet, key]: label for key, label in found.items()} for facet, found in labels.items()},
        trends=list(_trends(table, columns, labels)) if dated else [],
        table_name=table_name,
        table_digest=table_digest,
    )


def _groups(table: pd.DataFrame, by: Sequence[str]) -> Iterator[Group]:
    keys = pd.DataFrame(
        {
            "teacher": "Teacher " + table["teacher_code"],
            "class": "Class " + table["class_name"],
            "month": table["date"].dt.strftime("%Y-%m"),
        }
    )[list(by)]
    names = keys.apply(lambda row: " · ".join(row.dropna()), axis="columns")
    found = sorted(table.groupby(names), key=lambda group: (not group[0], str(group[0]).casefold()))
    for (name, rows), colour in zip(found, cycle(MUTED)):
        mean = rows.mean(numeric_only=True).to_frame().T
        fallback = "Other lessons" if len(found) > 1 else "All lessons"
        yield Group(str(name) or fallback, colour, _records(rows), _records(mean)[0])


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _trends(
    table: pd.DataFrame, columns: dict[tuple[str, str], str], labels: dict[str, dict[str, Label]]
) -> Iterator[Trend]:
    def titles(facet: str, who: str) -> dict[str, str]:
        shown = {key: label for key, label in labels[facet].items() if key not in (ABSENT, UNCERTAIN)}
        return {columns[facet, key]: f"{who}: {label.phrase}" for key, label in shown.items()}

    setting = {("place", "among"): "Teacher: among the desks", ("slides", YES): "Slides", ("speech", YES): "Speech"}
    named = titles("action", "Teacher") | {columns[key]: title for key, title in setting.items()}
    for column, title in (named | titles(STUDENTS, "Students")).items():
        if (largest := table.loc[table["date"].notna(), column].max()) >= 0.05:
            # Without a least range, noise in a rare label would look like a trend.
            yield Trend(title, column, round_ticks(max(largest, 0.2)))
