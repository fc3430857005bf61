"""Turn a lesson into the files of its folder."""

import datetime
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lessonlens.errors import UsageError
from lessonlens.lesson.corrected import with_corrections
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.details import DETAILS, SUMMARY, given_details
from lessonlens.lesson.folder import REPORT, STUDENTS_CSV, TEACHER_CSV, earlier_details, load_predictions, write_folder
from lessonlens.lesson.info import Source
from lessonlens.lesson.kept import renew_kept
from lessonlens.lesson.placement import check_writable, claimed_folder, locked
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.scores import with_scores
from lessonlens.lesson.settings_file import read_settings
from lessonlens.lesson.store import read_header
from lessonlens.lesson.vocabulary import BEHAVIOURS
from lessonlens.measures.statistics import lesson_statistics
from lessonlens.report.page import render_report
from lessonlens.report.summary import render_summary

__all__ = ["check_writable", "replace_analysis", "save_lesson", "set_sources", "write_report"]


def save_lesson(lesson: Lesson, out: Path, features: Path | None = None) -> Lesson:
    """Save a lesson in a folder of its own under `out`, and return it as `load_lesson` would.

    A recording that was analysed before gets its folder again. It keeps its corrections, and its date, class and
    teacher code unless `lesson` brings new ones. `features` is a folder that `spooled_features` made, and is moved in.
    """
    with claimed_folder(out, lesson.info) as folder:
        return _save_analysis(lesson, folder, features)


def replace_analysis(lesson: Lesson, folder: Path, features: Path | None = None) -> Lesson:
    """Like `save_lesson`, for a lesson folder that exists, whatever it is called by now."""
    with locked(folder):
        return _save_analysis(lesson, folder, features)


def _save_analysis(lesson: Lesson, folder: Path, features: Path | None) -> Lesson:
    given = lesson.info.model_dump(include=set(DETAILS), exclude_none=True)
    saved = _publish(replace(lesson.with_info(**earlier_details(folder) | given), folder=folder), folder)
    renew_kept(folder, lesson.info, features)
    return saved


def set_sources(folder: Path, sources: Sequence[Source]) -> None:
    """Note where a lesson's recording is now."""
    with locked(folder):
        _publish(load_predictions(folder).with_info(sources=sources), folder)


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
        lesson = load_predictions(folder).with_info(**details)
        if settings is not None or score is not None:
            lesson = _rescored(lesson, folder, settings, score)
        _publish(lesson, folder)
    return folder / REPORT


def _rescored(lesson: Lesson, folder: Path, path: Path | str | None, score: bool | None) -> Lesson:
    settings, probabilities = lesson.info.settings, with_corrections(lesson, folder).behaviour_probabilities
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


def _publish(predicted: Lesson, folder: Path) -> Lesson:
    lesson = with_corrections(predicted, folder)
    statistics = lesson_statistics(lesson)
    outputs = {
        TEACHER_CSV: encode_csv(lesson.teacher),
        # A file name need not be valid Unicode.
        REPORT: render_report(lesson, statistics, folder).encode(errors="replace"),
        SUMMARY: render_summary(lesson.info, statistics).encode(errors="replace"),
    }
    if lesson.students is not None:
        outputs[STUDENTS_CSV] = encode_csv(lesson.students)
    write_folder(folder, predicted, outputs)
    return lesson
