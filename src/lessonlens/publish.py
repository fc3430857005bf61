"""Turn a lesson into the files of its folder."""

import datetime
from dataclasses import replace
from pathlib import Path

from lessonlens.errors import UsageError
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.details import DETAILS, SUMMARY, given_details
from lessonlens.lesson.folder import REPORT, STUDENTS_CSV, TEACHER_CSV, earlier_details, load_lesson, write_folder
from lessonlens.lesson.placement import check_writable, claimed_folder, locked
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings_file import read_settings
from lessonlens.lesson.store import read_header
from lessonlens.lesson.vocabulary import BEHAVIOURS
from lessonlens.measures.learning_state import with_scores
from lessonlens.measures.statistics import lesson_statistics
from lessonlens.report.page import render_report
from lessonlens.report.summary import render_summary

__all__ = ["check_writable", "save_lesson", "write_report"]


def save_lesson(lesson: Lesson, out: Path) -> Lesson:
    """Save a lesson in a folder of its own under `out`, and return it with that `folder`.

    A recording that was analysed before gets its folder again, and keeps its date, class and teacher code unless
    `lesson` brings new ones.
    """
    with claimed_folder(out, lesson.info) as folder:
        given = lesson.info.model_dump(include=set(DETAILS), exclude_none=True)
        lesson = replace(lesson.with_info(**earlier_details(folder) | given), folder=folder)
        _publish(lesson, folder)
    return lesson


def write_report(
    folder: Path | str,
    *,
    date: datetime.date | str | None = None,
    class_name: str | None = None,
    teacher_code: str | None = None,
    settings: Path | str | None = None,
    score: bool | None = None,
) -> Path:
    """Write a saved lesson's files again, without analysing it again, and return the path of its report.

    An argument that is None leaves the lesson as it is; empty text clears the date, class or teacher code.
    `settings` is a settings file whose weights and factors replace the lesson's; `score` switches the score on or off.
    """
    folder = Path(folder)
    details = given_details(date=date, class_name=class_name, teacher_code=teacher_code)
    read_header(folder)  # refuses a folder that is no lesson before a lock is put in it
    with locked(folder):
        lesson = load_lesson(folder).with_info(**details)
        if settings is not None or score is not None:
            lesson = _rescored(lesson, settings, score)
        _publish(lesson, folder)
    return folder / REPORT


def _rescored(lesson: Lesson, path: Path | str | None, score: bool | None) -> Lesson:
    settings, probabilities = lesson.info.settings, lesson.behaviour_probabilities
    if path is not None:
        own_behaviours = () if probabilities is None else probabilities.columns
        settings = read_settings(Path(path), settings, dict.fromkeys([*BEHAVIOURS, *own_behaviours]))
        if settings.student_every_s != lesson.info.settings.student_every_s:
            raise UsageError(
                f"{path}: student_every_s differs from the {lesson.info.settings.student_every_s:g} s that this lesson "
                "was analysed with. Remove that line, or analyse the recording again."
            )
    if score is not None:
        settings = settings.model_copy(update={"score": score})
    return with_scores(lesson.with_info(settings=settings))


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
