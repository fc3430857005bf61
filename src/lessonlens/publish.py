"""Turn a lesson into the files of its folder."""

import datetime
from dataclasses import replace
from pathlib import Path

from lessonlens.errors import UsageError
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.details import SUMMARY, parse_details
from lessonlens.lesson.folder import REPORT, STUDENTS_CSV, TEACHER_CSV, earlier_details, load_lesson, write_folder
from lessonlens.lesson.placement import check_writable, claimed_folder, locked
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.store import read_header
from lessonlens.measures.statistics import lesson_statistics
from lessonlens.report.page import render_report
from lessonlens.report.summary import render_summary

__all__ = ["check_writable", "report", "save_lesson"]


def save_lesson(lesson: Lesson, out: Path) -> Lesson:
    """Save a lesson in a folder of its own under `out`, and return it with that `folder`.

    A recording that was analysed before gets its folder again, and keeps its date, class and teacher code.
    """
    with claimed_folder(out, lesson.info) as folder:
        lesson = replace(lesson.with_info(**earlier_details(folder)), folder=folder)
        _publish(lesson, folder)
    return lesson


def report(
    folder: Path | str,
    *,
    date: datetime.date | str | None = None,
    class_name: str | None = None,
    teacher_code: str | None = None,
) -> Path:
    """Write a saved lesson's files again, without analysing it again, and return the path of its report.

    An argument that is None leaves the lesson as it is; empty text clears the date, class or teacher code.
    """
    folder = Path(folder)
    given = {"date": date, "class_name": class_name, "teacher_code": teacher_code}
    try:
        details = parse_details({key: value for key, value in given.items() if value is not None})
    except ValueError as error:
        raise UsageError(f"Cannot update {folder}: {error}.") from None
    read_header(folder)  # refuses a folder that is no lesson before a lock is put in it
    with locked(folder):
        _publish(load_lesson(folder).with_info(**details), folder)
    return folder / REPORT


def _publish(lesson: Lesson, folder: Path) -> None:
    statistics = lesson_statistics(lesson)
    outputs = {
        TEACHER_CSV: encode_csv(lesson.teacher),
        # A file name need not be valid Unicode.
        REPORT: render_report(lesson, statistics, folder).encode(errors="replace"),
        SUMMARY: render_summary(lesson.info, statistics).encode(errors="replace"),
    }
    if lesson.students is not None:
        outputs[STUDENTS_CSV] = encode_csv(lesson.students)
    write_folder(folder, lesson, outputs)
