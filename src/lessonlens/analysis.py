"""Analyse recordings: the public entry to everything that needs a model."""

import copy
import datetime
import logging
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from lessonlens.cluster import run_jobs
from lessonlens.errors import LessonError, RecordingError, UsageError
from lessonlens.examining import Examiner
from lessonlens.lesson.details import given_details
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Settings
from lessonlens.lesson.settings_file import read_settings
from lessonlens.lesson.vocabulary import BEHAVIOURS
from lessonlens.media import RecordingFiles, find_recordings, open_recording
from lessonlens.options import Paths, Time, as_paths, build_settings, parse_time
from lessonlens.progress import progress_bar
from lessonlens.publish import check_writable
from lessonlens.recognition.observing import Progress

log = logging.getLogger(__name__)

Outcome = Lesson | RecordingError | LessonError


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
        student_every: the time between two looks at the class; 15 s by default.
        score: False leaves the learning-state score out of every result.
        settings: a TOML settings file. The options above win over it.
        date, class_name, teacher_code: saved with each lesson.
        device: "auto" uses an NVIDIA or Apple GPU if there is one; or "cpu", "cuda" or "mps".
        cluster: "local" or the address of a Ray cluster, to analyse many recordings at once.
        again: True analyses a recording even if `out` holds the finished lesson from the same options.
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
        student_every: Time | None = None,
        score: bool | None = None,
        settings: str | Path | None = None,
        date: datetime.date | str | None = None,
        class_name: str | None = None,
        teacher_code: str | None = None,
        device: str = "auto",
        cluster: str | None = None,
        again: bool = False,
        progress: bool = True,
    ) -> None:
        chosen = build_settings(
            Settings(), start=start, end=end, exclude=exclude, teacher_at=teacher_at, students=students
        )
        self._examiner = Examiner(chosen, model or (), encoder, detector, device)
        if settings is not None:  # only now are the behaviours known that may get a weight
            labels = [label for trained in self._examiner.trained for label in trained.labels]
            chosen = read_settings(Path(settings), chosen, [*BEHAVIOURS, *labels])
        every_s = None if student_every is None else parse_time(student_every)
        self.settings = self._examiner.settings = build_settings(chosen, student_every_s=every_s, score=score)
        self._details = given_details(date=date, class_name=class_name, teacher_code=teacher_code)
        self._out = None if out is None else Path(out).absolute() if cluster else Path(out)
        self._cluster, self._again, self._progress = cluster, again, progress
        if self._out:
            check_writable(self._out)

    def analyze_each(self, inputs: Paths, *, join: bool = False) -> Iterator[Outcome]:
        """Yield a lesson for each recording in `inputs`, or the error that it gave, and go on with the next.

        A recording that breaks off early gives both: the lesson so far, and then the error.
        """
        recordings = find_recordings(as_paths(inputs), join=join)
        if self._cluster:
            yield from self._on_cluster(self._cluster, recordings)
            return
        for number, files in enumerate(recordings, start=1):
            yield from self._attempt(files, f"{number}/{len(recordings)} " if len(recordings) > 1 else "")

    def _on_cluster(self, address: str, recordings: list[RecordingFiles]) -> Iterator[Outcome]:
        worker = copy.copy(self)
        worker._progress = False
        jobs = [replace(files, paths=tuple(path.absolute() for path in files.paths)) for files in recordings]
        with progress_bar(f"{len(jobs)} recordings", shown=self._progress) as advance:
            results = run_jobs(address, partial(_work, uuid.uuid4(), worker), jobs)
            for done, (files, outcomes) in enumerate(results, start=1):
                advance(done, len(jobs))
                if isinstance(outcomes, Exception):
                    cause = str(outcomes).strip().partition("\n")[0].rstrip(".")
                    outcomes = [
                        RecordingError(f"{files.paths[0]}: its worker failed ({cause}). Run the command again.")
                    ]
                yield from outcomes

    def _attempt(self, files: RecordingFiles, count: str = "") -> list[Outcome]:
        def bar(stage: str) -> AbstractContextManager[Progress]:
            return progress_bar(f"{count}{files.name}{stage}", shown=self._progress)

        try:
            every_s = self.settings.student_every_s
            recording = open_recording(files.paths, exclude=self.settings.exclude, photo_every_s=every_s)
            if self._out:
                lesson = self._examiner.examine_and_save(
                    recording, files.name, bar, self._out, self._details, again=self._again
                )
            else:
                lesson = self._examiner.examine(recording, files.name, bar).with_info(**self._details)
        except (RecordingError, LessonError) as error:
            return [error]
        for warning in () if recording.problems else lesson.info.warnings:
            log.warning("%s: %s", files.paths[0], warning)
        return [lesson, *map(RecordingError, recording.problems)]


_worker: dict[uuid.UUID, Analyzer] = {}


def _work(batch: uuid.UUID, analyzer: Analyzer, files: RecordingFiles) -> list[Outcome]:
    """One job on a cluster. A worker keeps the batch's analyzer, and so its models, for the jobs that follow."""
    if batch not in _worker:
        _worker.clear()
    return _worker.setdefault(batch, analyzer)._attempt(files)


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
