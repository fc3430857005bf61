"""summary.json: a lesson's statistics, with all that is needed to say how they were made."""

import json
from dataclasses import asdict

from lessonlens.lesson.details import DETAILS
from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.store import FORMAT_VERSION
from lessonlens.measures.statistics import Statistics
from lessonlens.report.private_paths import without_private_paths


def render_summary(info: LessonInfo, statistics: Statistics) -> str:
    described = without_private_paths(info).model_dump()
    measured = asdict(statistics)
    if not info.settings.score:
        del described["settings"]["scoring"]
        if statistics.students:
            del measured["students"]["score"]
    summary = {
        "format_version": FORMAT_VERSION,
        **{key: described.pop(key) for key in ("name", *DETAILS)},  # near the top, where people edit them
        "duration_s": _rounded(info.duration_s),
        **described,
        "statistics": _rounded(measured),
    }
    return json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False, default=str) + "\n"


def _rounded(value: object) -> object:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 8) if isinstance(value, float) else value
