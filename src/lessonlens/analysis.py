"""Analyse recordings: the public entry to everything that needs a model."""

import datetime
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from lessonlens.errors import LessonError, RecordingError, UsageError
from lessonlens.learning.choosing import choose_models
from lessonlens.lesson.details import given_details
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Settings
from lessonlens.media import RecordingFiles, find_recordings, open_recording
from lessonlens.options import Paths, Time, as_paths, build_settings
from lessonlens.progress import progress_bar
from lessonlens.publish import check_writable, save_lesson
from lessonlens.recognition.models import Models, load_models
from lessonlens.recognition.observing import observe

log = logging.getLogger(__name__)


class Analyzer:
    """Analyses any number of recordings with one set of options, loading the models once.

    Args:
        out: where each lesson's folder is written. None keeps the results in memory only.
        model: a model folder or "prompts", or several. By default, the heads that ship with lessonlens.
            A model from `train` takes over the teacher's action or the students' behaviour from those.
        encoder, detector: Hugging Face ids or folders of other pretrained models.
        start, end: the part to analyse, in seconds or as text such as "1:30".
        exclude: regions (x1, y1, x2, y2) to blank before any model sees them, in fractions of the frame.
        teacher_at: moments (time, x, y) at which the teacher is at that point of the frame.
        students: False leaves the students out, which is faster.
        date, class_name, teacher_code: saved with each lesson.
        progress: False hides the progress bar, which goes to standard error.
    """

    def __init__(
        self,
        out: str | Path | None = None,
        *,
        model: Paths = (),
        encoder: str | None = None,
        detector: str | None = None,
        start: Time | None = None,
        end: Time | None = None,
        exclude: Iterable[str | Sequence[float]] = (),
        teacher_at: Iterable[str | Sequence[Time]] = (),
        students: bool | None = None,
        date: datetime.date | str | None = None,
        class_name: str | None = None,
        teacher_code: str | None = None,
        progress: bool = True,
    ) -> None:
        self.settings = build_settings(
            Settings(), start=start, end=end, exclude=exclude, teacher_at=teacher_at, students=students
        )
        self._details = given_details(date=date, class_name=class_name, teacher_code=teacher_code)
        self._out = None if out is None else Path(out)
        self._encoder, self._detector = encoder, detector
        self._heads, self._trained = choose_models(model or (), students=self.settings.students)
        self._progress = progress
        if self._out:
            check_writable(self._out)

    @cached_property
    def models(self) -> Models:
        return load_models(self._heads, encoder=self._encoder, detector=self._detector)

    def analyze_each(self, inputs: Paths, *, join: bool = False) -> Iterator[Lesson | RecordingError | LessonError]:
        """Yield a lesson for each recording in `inputs`, or the error that it gave, and go on with the next.

        A recording that breaks off early gives both: the lesson so far, and then the error.
        """
        recordings = find_recordings(as_paths(inputs), join=join)
        for number, files in enumerate(recordings, start=1):
            try:
                yield from self._analyze(files, f"{number}/{len(recordings)} " if len(recordings) > 1 else "")
            except (RecordingError, LessonError) as error:
                yield error

    def _analyze(self, files: RecordingFiles, count: str) -> Iterator[Lesson | RecordingError]:
        recording = open_recording(files.paths, exclude=self.settings.exclude)
        models = self.models
        with progress_bar(count + files.name, shown=self._progress) as advance:
            lesson = observe(recording, files.name, self.settings, models, advance).with_info(**self._details)
        for trained in self._trained:
            with progress_bar(f"{count}{files.name}: {trained.facet}", shown=self._progress) as advance:
                lesson = trained.relabel(lesson, recording, advance)
        for warning in lesson.info.warnings:
            if not recording.problems:
                log.warning("%s: %s", files.paths[0], warning)
        yield save_lesson(lesson, self._out) if self._out else lesson
        yield from map(RecordingError, recording.problems)


def analyze(recording: Paths, out: str | Path | None = None, **options: object) -> Lesson:
    """Analyse one lesson and return it. With `out`, also write its folder there.

    `recording` is a video or a photo. Several files, or a folder of them, need `join=True` and make one lesson.
    The other options are those of `Analyzer`, which also runs batches.
    """
    paths, join = as_paths(recording), bool(options.pop("join", False))
    if len(find_recordings(paths, join=join)) != 1:
        raise UsageError("analyze takes one lesson. Pass join=True to join the files, or use Analyzer for a batch.")
    results = list(Analyzer(out, **options).analyze_each(paths, join=join))  # type: ignore[arg-type]
    if not isinstance(results[-1], Lesson):
        raise results[-1]
    return results[-1]
