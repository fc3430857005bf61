"""Write a lesson in the format of another program."""

import gzip
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from lessonlens.errors import LessonError, RecordingError, UsageError
from lessonlens.formats import label_studio
from lessonlens.formats.boris import Media, encode_boris
from lessonlens.formats.copus_sheet import copus_rows
from lessonlens.formats.elan import encode_eaf
from lessonlens.formats.lesson_sheets import copus_sheets, lesson_sheets
from lessonlens.formats.output_file import write_outputs
from lessonlens.formats.plain_text import one_line
from lessonlens.formats.webvtt import encode_vtt
from lessonlens.formats.workbook import encode_workbook
from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.info import Source
from lessonlens.lesson.result import Lesson
from lessonlens.measures.coding import Coding, lesson_coding
from lessonlens.measures.copus_rules import lesson_copus

logger = logging.getLogger(__name__)
Files = dict[Path, bytes]


class _Format(NamedTuple):
    suffixes: tuple[str, ...]
    files: Callable[[Lesson, Path], Files]


def export(lesson: Lesson | Path | str, to: str, out: Path | str, *, force: bool = False) -> list[Path]:
    """Write a lesson, or the one in a folder, as eaf, boris, copus, label-studio, vtt or xlsx. Return the files.

    Label Studio's config is written beside `out`. A file that exists is replaced only under `force`.
    """
    out, kind = Path(out), _FORMATS.get(to.lower())
    if kind is None:
        raise UsageError(f"{to!r} is no format to export to. Choose one of {', '.join(_FORMATS)}.")
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Give --out a file's name, such as lesson{kind.suffixes[0]}.")
    lesson = lesson if isinstance(lesson, Lesson) else load_lesson(lesson)
    if lesson.info.duration_s == 0 and to.lower() != "xlsx":
        raise LessonError(
            f"{lesson.folder or lesson.info.name} is of a photo, which has no timeline. Export it to xlsx."
        )
    recordings = [source.path for source in lesson.info.sources]
    files = kind.files(lesson, out)
    write_outputs(files, inputs=recordings, force=force)
    if not out.name.lower().endswith(kind.suffixes):
        logger.warning("Programs will expect the name of %s to end in %s.", out, kind.suffixes[0])
    for missing in [path for path in recordings if not path.exists()][:1]:
        logger.warning("The export links to %s, which is no longer there. `review` takes its new place.", missing)
    return list(files)


def _coding(lesson: Lesson) -> Coding:
    """With labels that any format can hold, and with links only to what a player can play."""
    coding = lesson_coding(lesson)
    labels = {label: one_line(label) for label in {event.label for event in coding.events}}
    coding = coding.with_events(event._replace(label=labels[event.label]) for event in coding.events)
    return replace(
        coding, name=one_line(coding.name), recordings=coding.recordings if lesson.info.kind == "video" else ()
    )


def _eaf(lesson: Lesson, out: Path) -> Files:
    coding = _coding(lesson)
    if len(coding.recordings) > 1:
        logger.warning("ELAN cannot play files one after another, so only the first is linked. Link a joined copy.")
    return {out: encode_eaf(coding, out.resolve().parent)}


def _boris(lesson: Lesson, out: Path) -> Files:
    media = [_media(source) for source in lesson.info.sources if lesson.info.kind == "video"]
    content = encode_boris(_coding(lesson), media, lesson.info.date)
    return {out: gzip.compress(content) if out.suffix.lower() == ".gz" else content}


def _media(source: Source) -> Media:
    from lessonlens.media.container import open_container  # slow to import, and only BORIS needs it

    try:
        with open_container(source.path) as container:
            rates = [float(stream.average_rate or 0) for stream in container.streams.video]
            return Media(source.path, source.duration_s, next(iter(rates), 0.0), bool(container.streams.audio))
    except RecordingError:
        return Media(source.path, source.duration_s, 0.0, False)


def _copus(lesson: Lesson, out: Path) -> Files:
    copus = lesson_copus(lesson)
    if out.suffix.lower() != ".csv":
        return {out: encode_workbook(copus_sheets(lesson, copus))}
    rows = pd.DataFrame(copus_rows(copus), dtype=object)
    return {out: rows.to_csv(index=False, header=False, lineterminator="\r\n").encode()}


def _label_studio(lesson: Lesson, out: Path) -> Files:
    coding = _coding(lesson)
    if not coding.recordings:
        raise LessonError(
            f"{lesson.folder or coding.name} is of photos, and Label Studio needs a video. Export it to xlsx."
        )
    return {out: label_studio.encode_tasks(coding), label_studio.config_path(out): label_studio.encode_config(coding)}


_FORMATS = {
    "eaf": _Format((".eaf",), _eaf),
    "boris": _Format((".boris", ".boris.gz"), _boris),
    "copus": _Format((".xlsx", ".csv"), _copus),
    "label-studio": _Format((".json",), _label_studio),
    "vtt": _Format((".vtt",), lambda lesson, out: {out: encode_vtt(_coding(lesson))}),
    "xlsx": _Format(
        (".xlsx",), lambda lesson, out: {out: encode_workbook(lesson_sheets(lesson, lesson_copus(lesson)))}
    ),
}
