"""The sheets of a lesson's workbooks."""

from collections.abc import Sequence
from dataclasses import astuple, fields
from importlib import metadata

import pandas as pd

from lessonlens.formats.copus_sheet import copus_rows
from lessonlens.formats.workbook import Sheet
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.copus import CODES, INSTRUCTOR, STUDENT, Copus
from lessonlens.measures.copus_rules import RULES
from lessonlens.measures.facets import facet_time
from lessonlens.measures.sequences import Transition, lesson_sequences
from lessonlens.measures.st_analysis import lesson_st


def copus_sheets(lesson: Lesson, copus: Copus) -> list[Sheet]:
    return [_copus(copus), _copus_rules(), _about(lesson)]


def lesson_sheets(lesson: Lesson, copus: Copus) -> list[Sheet]:
    sheets = [_about(lesson), Sheet.of("Teacher", lesson.teacher), _shares(lesson)]
    if lesson.students is not None and len(lesson.students):
        sheets += [_students("Class", lesson.students, "time_s"), _students("Seats", lesson.students, "seat")]
    if copus.intervals:
        sheets += [_copus(copus), _copus_rules(), _st(lesson), _sequences(lesson)]
    return sheets


def _about(lesson: Lesson) -> Sheet:
    info = lesson.info
    sources = info.sources if info.kind == "video" else info.sources[:1]
    rows: list[Sequence[object]] = [
        ["Lesson", info.name],
        *(["Recording", source.path] for source in sources),
        ["Date", info.date],
        ["Class", info.class_name],
        ["Teacher code", info.teacher_code],
        ["Analysed", f"From {info.start_s:g} s to {info.end_s:g} s of the recording"],
        ["Checked by a person", "In part: see the column confirmed" if "confirmed" in lesson.teacher else "No"],
        ["Made by", f"lessonlens {metadata.version('lessonlens')}"],
        *([f"{role.capitalize()} model", f"{model.id} {model.revision[:12]}"] for role, model in info.models.items()),
        *(["Warning", warning] for warning in info.warnings),
        ["Note", "A computer estimated all this. An empty cell was not measured. Shares run from 0 to 1."],
    ]
    return Sheet("About", rows)


def _shares(lesson: Lesson) -> Sheet:
    rows: list[list[object]] = [["facet", "label", "time_s", "share", "bouts", "mean_bout_s", "longest_bout_s"]]
    for facet in FACETS:
        time = facet_time(lesson.teacher, facet)
        rows += [[facet, label, *astuple(measured)] for label, measured in time.labels.items()]
        if time.not_measured_s:
            rows.append([facet, "(not measured)", time.not_measured_s, time.not_measured_share])
    return Sheet("Time shares", rows)


def _students(name: str, students: pd.DataFrame, key: str) -> Sheet:
    """Counts of each behaviour. A row per seat and look would be slow to write and to open, and is in students.csv."""
    counts = students.groupby([key, "behaviour"]).size().unstack(fill_value=0)
    totals = {"sightings": counts.sum(axis="columns")}
    if "score" in students:
        totals["mean score"] = students.groupby(key)["score"].mean()
    return Sheet.of(name, pd.concat([pd.DataFrame(totals), counts], axis="columns").reset_index(allow_duplicates=True))


def _copus(copus: Copus) -> Sheet:
    titles = {STUDENT: "1. Students doing", INSTRUCTOR: "2. Instructor doing"}
    rows = copus_rows(copus)
    actors = [None, *(titles.pop(code.actor, None) for code in CODES), None, None, None]
    blank = [column for column, code in enumerate(copus.codes, 1) if code.share_of_intervals is None]
    return Sheet("COPUS", [actors, *rows], header_rows=2, shaded=blank, widest=30)


def _copus_rules() -> Sheet:
    rows = [[f"{rule.actor} {rule.code}", rule.fit, str(rule)] for rule in RULES]
    blank = [
        ["any of these", "blank", "what the rule needs was seen for under half of the interval"],
        ["the other 21", "blank", "they depend on what is said, by whom, or on the task"],
    ]
    return Sheet("COPUS rules", [["code", "fit", "rule"], *rows, *blank])


def _st(lesson: Lesson) -> Sheet:
    st = lesson_st(lesson)
    header = ["step_s", "samples", "unknown", "Rt", "Ch", "type (an estimate)", "sequence"]
    return Sheet("S-T", [header, [st.step_s, st.n, st.unknown, st.rt, st.ch, st.type, st.samples]])


def _sequences(lesson: Lesson) -> Sheet:
    names = [field.name for field in fields(Transition) if field.name != "yules_q"]
    rows = [[getattr(transition, name) for name in names] for transition in lesson_sequences(lesson).transitions]
    return Sheet("Sequences", [names, *rows])
