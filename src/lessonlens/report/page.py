"""report.html: one file that opens offline and holds no picture of anyone."""

import html
from pathlib import Path

from lessonlens.lesson.result import Lesson
from lessonlens.measures.statistics import Statistics


def render_report(lesson: Lesson, statistics: Statistics, folder: Path) -> str:
    return f"<!doctype html><meta charset=utf-8><h1>{html.escape(lesson.info.name)}</h1>{lesson.teacher.to_html()}"
