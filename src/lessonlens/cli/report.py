"""`lessonlens report`"""

from lessonlens.cli.messages import say
from lessonlens.cli.shared_options import ClassName, Date, LessonFolder, TeacherCode


def report(
    lesson: LessonFolder, date: Date = None, class_name: ClassName = None, teacher_code: TeacherCode = None
) -> None:
    """Write a lesson's summary and report again, without analysing it again."""
    from lessonlens import publish

    say(f"Wrote {publish.report(lesson, date=date, class_name=class_name, teacher_code=teacher_code)}")
