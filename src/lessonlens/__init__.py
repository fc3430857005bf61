"""Turn a lesson recording into a timeline of what the teacher and the students did."""

import importlib
from typing import TYPE_CHECKING

from lessonlens.errors import DataError, LessonError, LessonlensError, ModelError, RecordingError, UsageError

if TYPE_CHECKING:
    from lessonlens.agreeing import agree
    from lessonlens.analysis import Analyzer, analyze
    from lessonlens.comparing import compare
    from lessonlens.discovery.discovering import discover
    from lessonlens.exporting import export
    from lessonlens.formats.reading import read_coding
    from lessonlens.learning.evaluation import evaluate
    from lessonlens.learning.training import train
    from lessonlens.lesson.folder import load_lesson
    from lessonlens.lesson.result import Lesson
    from lessonlens.measures.coding import Coding
    from lessonlens.measures.statistics import lesson_statistics
    from lessonlens.publish import write_report
    from lessonlens.review.opening import review_lesson

__all__ = [
    "Analyzer",
    "Coding",
    "DataError",
    "Lesson",
    "LessonError",
    "LessonlensError",
    "ModelError",
    "RecordingError",
    "UsageError",
    "agree",
    "analyze",
    "compare",
    "discover",
    "evaluate",
    "export",
    "lesson_statistics",
    "load_lesson",
    "read_coding",
    "review_lesson",
    "train",
    "write_report",
]

# Imported on first use, so that `lessonlens --help` does not wait for pandas or a model runtime.
_MODULES = {
    "Analyzer": "analysis",
    "analyze": "analysis",
    "discover": "discovery.discovering",
    "evaluate": "learning.evaluation",
    "train": "learning.training",
    "agree": "agreeing",
    "compare": "comparing",
    "export": "exporting",
    "read_coding": "formats.reading",
    "Coding": "measures.coding",
    "lesson_statistics": "measures.statistics",
    "Lesson": "lesson.result",
    "load_lesson": "lesson.folder",
    "write_report": "publish",
    "review_lesson": "review.opening",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
