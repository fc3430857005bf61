"""report.html: one file that opens offline and holds no picture of anyone."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from lessonlens.lesson.info import LessonInfo
from lessonlens.lesson.result import Lesson
from lessonlens.measures.statistics import Statistics
from lessonlens.measures.whereabouts import longest_shots
from lessonlens.report import research_charts, trust, wording
from lessonlens.report.assets import asset, import_map
from lessonlens.report.labels import describe
from lessonlens.report.lanes import FACET_TITLES, class_lanes, teacher_lanes
from lessonlens.report.private_paths import recording_links, without_private_paths
from lessonlens.report.room import room_data
from lessonlens.report.sentences import opening_paragraphs

_MAP_COLUMNS = 32
_MOST_MAPS = 4


def render_report(lesson: Lesson, statistics: Statistics, folder: Path) -> str:
    """The page for a lesson. `folder` is where it will lie, since it links to the recording from there."""
    info = lesson.info
    aspect = info.frame_size[0] / info.frame_size[1]
    grid = (_MAP_COLUMNS, max(1, round(_MAP_COLUMNS / aspect)))
    charts: dict[str, Any] = {}
    if info.duration_s > 0:
        charts["range"] = [info.start_s, info.end_s]
        charts["timelines"] = {"teacher": teacher_lanes(lesson, statistics), "class": class_lanes(lesson, statistics)}
        charts["recording"] = _recording(info, folder)
    if lesson.students is not None and statistics.students:
        charts["room"] = room_data(lesson, lesson.students, statistics.students)
    template = environment().get_template("report.html")
    return template.render(
        info=without_private_paths(info),
        statistics=statistics,
        paragraphs=opening_paragraphs(lesson, statistics),
        aspect=aspect,
        shots=longest_shots(lesson, most=_MOST_MAPS, grid=grid),
        n_shots=lesson.positions["shot"].nunique(),
        charts=charts,
    )


def _recording(info: LessonInfo, folder: Path) -> dict[str, Any]:
    parts = [
        {"name": source.path.name, "start": source.start_s, "links": recording_links(source.path, folder)}
        for source in info.sources
    ]
    return {"parts": parts, "stills": info.kind != "video"}


@cache
def environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(
        clock=wording.clock, duration=wording.duration, percent=wording.percent, counted=wording.counted
    )
    environment.filters["figure"] = wording.figure
    environment.globals["research"] = research_charts
    environment.globals.update(
        asset=asset, import_map=import_map, describe=describe, trust=trust, facet_titles=FACET_TITLES
    )
    return environment
