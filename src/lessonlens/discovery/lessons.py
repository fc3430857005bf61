"""The people of an analysed lesson, as annotations of its files. What a person confirmed is their label."""

from collections.abc import Iterator

import numpy as np

from lessonlens.errors import LessonError, RecordingError
from lessonlens.learning.annotations import Annotation
from lessonlens.learning.relabel import student_samples, teacher_samples
from lessonlens.learning.samples import Footage, Sample, Subject
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.tables import TOLERANCE
from lessonlens.lesson.vocabulary import UNCERTAIN, YES
from lessonlens.media import open_recording


def lesson_annotations(lesson: Lesson, subject: Subject, window_s: float) -> Iterator[Annotation]:
    """Raises `RecordingError` if the lesson's recording has gone, and `LessonError` if it has no students to give."""
    info, exclude = lesson.info, lesson.info.settings.exclude
    paths = [source.path for source in info.sources]
    footage = Footage(open_recording(paths, exclude=exclude, photo_every_s=info.settings.student_every_s), exclude)
    if footage.fingerprint != "+".join(source.fingerprint for source in info.sources):
        raise RecordingError(f"{paths[0]} has changed since {lesson.folder} was made. Analyse it again.")
    found = (
        _students(lesson, footage, window_s) if subject == "student" else _teacher(lesson, footage, subject, window_s)
    )
    starts_s = [source.start_s for source in info.sources]
    for sample, label in found:
        # Times count from the start of the one file that holds the sample.
        source = info.sources[int(np.searchsorted(starts_s, sample.middle_s + TOLERANCE, side="right")) - 1]
        start_s, end_s = np.clip([sample.start_s - source.start_s, sample.end_s - source.start_s], 0, source.duration_s)
        yield Annotation(
            source.path,
            (label,) if label and label != UNCERTAIN else (),
            str(lesson.folder or info.name),
            group=info.name.casefold() if len(paths) > 1 else None,
            start_s=float(start_s),
            end_s=float(end_s),
            box=sample.box,
            exclude=exclude,
        )


def _students(lesson: Lesson, footage: Footage, window_s: float) -> Iterator[tuple[Sample, str | None]]:
    if (students := lesson.students) is None:
        raise LessonError(f"{lesson.folder} was analysed without its students. Analyse it again with them.")
    confirmed = students["confirmed"] == YES if "confirmed" in students else np.zeros(len(students), bool)
    labels = np.where(confirmed, students["behaviour"].to_numpy(object), np.array(None))
    return zip(student_samples(students, footage, window_s), labels.tolist(), strict=True)


def _teacher(
    lesson: Lesson, footage: Footage, subject: Subject, window_s: float
) -> Iterator[tuple[Sample, str | None]]:
    table = lesson.teacher
    facets = table["confirmed"] if "confirmed" in table else [""] * len(table)
    labels = [action if "action" in own.split() else None for action, own in zip(table["action"], facets, strict=True)]
    for sample in filter(None, teacher_samples(lesson, footage, window_s, whole_frame=subject == "frame")):
        # A label counts if it holds through the middle half of the window.
        first, last = rows_at(table, np.array([0.25, 0.75]) * (sample.end_s - sample.start_s) + sample.start_s)
        own = set(labels[first : last + 1])
        yield sample, own.pop() if len(own) == 1 else None
