"""`lessonlens report`"""

from typing import Annotated

import typer

import lessonlens
from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import ClassName, Date, LessonFolder, SettingsFile, TeacherCode


def report(
    lesson: LessonFolder,
    date: Date = None,
    class_name: ClassName = None,
    teacher_code: TeacherCode = None,
    settings: SettingsFile = None,
    score: Annotated[bool | None, typer.Option(help="Add or remove the learning-state score.")] = None,
) -> None:
    """Write a lesson's summary and report again, without analysing it again."""
    path = lessonlens.write_report(
        lesson, date=date, class_name=class_name, teacher_code=teacher_code, settings=settings, score=score
    )
    say(f"Wrote {path}")
