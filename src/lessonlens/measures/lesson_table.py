"""Many lessons as one tidy table: a row for each lesson, and a column for each measure."""

import datetime
import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.coding import STUDENTS, VOCABULARIES
from lessonlens.measures.copus_rules import RULES, lesson_copus
from lessonlens.measures.spans import lengths
from lessonlens.measures.st_analysis import STAnalysis, lesson_st

_LONGEST_LABEL = 40  # in a column's name, of which SPSS allows 64 bytes


@dataclass(frozen=True)
class LessonFigures:
    """What a comparison keeps of a lesson, so that hundreds fit in memory."""

    name: str
    info: LessonInfo
    shares: dict[str, dict[str, float]]  # by facet, of the labels that occur; the students' are of their sightings
    st: STAnalysis
    others: dict[str, float | None]

    @property
    def order(self) -> tuple[datetime.date, str]:
        return self.info.date or datetime.date.max, self.name


def lesson_figures(lesson: Lesson, name: str, st_step_s: float) -> LessonFigures:
    """`lesson` is no photo."""
    info, students, copus = lesson.info, lesson.students, lesson_copus(lesson)
    parts = lengths(lesson.teacher) / info.duration_s
    shares = {facet: parts.groupby(lesson.teacher[facet]).sum() for facet in FACETS}
    others = {f"copus_{r.code.lower()}": copus.code(r.actor, r.code).share_of_intervals for r in RULES}
    others["action_confirmed"] = info.review.confirmed_s["action"] / info.duration_s if info.review else 0.0
    others["class_size"] = None
    if students is not None and len(students):
        shares[STUDENTS] = students["behaviour"].value_counts(normalize=True)
        others["class_size"] = round(students["time_s"].value_counts().median())
        if "score" in students:
            others["class_score"] = students["score"].mean()
    by_label = {facet: {str(label): float(share) for label, share in found.items()} for facet, found in shares.items()}
    return LessonFigures(name, info, by_label, lesson_st(lesson, st_step_s), others)


def share_columns(lessons: Iterable[LessonFigures]) -> dict[tuple[str, str], str]:
    """A name that R and SPSS accept for each facet and label: ours, and any others that occur."""
    labels = {facet: dict.fromkeys(ours) for facet, ours in VOCABULARIES.items()}
    for lesson in lessons:
        for facet, shares in lesson.shares.items():
            labels[facet] |= dict.fromkeys(shares)
    columns: dict[tuple[str, str], str] = {}
    taken = {"action_confirmed"}
    for facet, names in labels.items():
        for label in names:
            word = re.sub(r"\W+", "_", label.casefold()).encode()[:_LONGEST_LABEL].decode(errors="ignore").strip("_")
            stem = f"{facet}_{word or 'code'}"
            name = next(
                n for n in itertools.chain([stem], (f"{stem}_{k}" for k in itertools.count(2))) if n not in taken
            )
            taken.add(name)
            columns[facet, label] = name
    return columns


def lesson_table(lessons: Sequence[LessonFigures]) -> pd.DataFrame:
    columns, seen = share_columns(lessons), dict[tuple[str, str], set[str]]()
    for lesson in lessons:
        for facet, shares in lesson.shares.items():
            seen.setdefault((models_of(lesson.info), facet), set()).update(shares)

    def share(lesson: LessonFigures, facet: str, label: str) -> float | None:
        """0 only for a label that this lesson's models can give."""
        shares, ours = lesson.shares.get(facet), set(VOCABULARIES[facet])
        if not shares:
            return None
        given = seen[models_of(lesson.info), facet]
        return shares.get(label, 0.0 if label in given or (label in ours and given <= ours) else None)

    rows = [
        {
            "lesson": lesson.name,
            "date": lesson.info.date,
            "class_name": lesson.info.class_name,
            "teacher_code": lesson.info.teacher_code,
            "duration_s": lesson.info.duration_s,
            **{column: share(lesson, *key) for key, column in columns.items()},
            **{f"st_{key}": getattr(lesson.st, key) for key in ("step_s", "n", "rt", "ch", "type")},
            **lesson.others,
            "models": models_of(lesson.info),
        }
        for lesson in lessons
    ]
    table = pd.DataFrame(rows)
    table["models"] = table.pop("models")  # after the score, which only some lessons have
    texts = dict.fromkeys(("lesson", "class_name", "teacher_code", "st_type", "models"), "str")
    types = dict.fromkeys(table.columns, "float64") | texts | {"date": "datetime64[s]", "st_n": "int64"}
    return table.astype(types)


def models_of(info: LessonInfo) -> str:
    """Lessons are comparable as far as this is the same. A local model is called by its folder's name alone."""
    names = {role: re.split(r"[/\\]", model.id)[-1] for role, model in sorted(info.models.items())}
    return " ".join(f"{name}@{info.models[role].revision[:8]}" for role, name in names.items())
