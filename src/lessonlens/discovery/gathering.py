"""From the paths that a user gives to samples, some of them labelled."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from lessonlens.analysis import Analyzer
from lessonlens.discovery.lessons import lesson_annotations
from lessonlens.discovery.result import Excerpt
from lessonlens.errors import LessonError, RecordingError
from lessonlens.learning.annotations import (
    GROUP_IN_NAME,
    TABLE_SUFFIXES,
    Annotation,
    read_unlabelled,
)
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.labels import Spellings
from lessonlens.learning.locating import with_people_found
from lessonlens.learning.samples import Example, Subject
from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.settings import Region
from lessonlens.lesson.store import lesson_folders
from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN
from lessonlens.media import Recording, find_recordings, open_recording
from lessonlens.perception.detector import DEFAULT_DETECTOR
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.perception.store import RECIPE
from lessonlens.progress import progress_bar

log = logging.getLogger(__name__)

LONGEST_CLIP_S = 30.0  # in anything longer the teacher is followed, as in `analyze`
LARGEST_CROP = 400  # pixels; a larger picture of students is taken to show a class


@dataclass
class Gatherer:
    subject: Subject
    window_s: float
    exclude: tuple[Region, ...]
    cache: FeatureCache
    progress: bool
    skipped: list[str] = field(default_factory=list)

    def examples(self, inputs: Sequence[Path], known: Sequence[Annotation]) -> list[Example]:
        """Each sample once, with one label or none, in the order of files and times."""
        spelled = Spellings()
        items = [
            replace(
                item,
                path=item.path.resolve(),
                group=item.group or ((named := GROUP_IN_NAME.search(item.path.name)) and named[1]),
                # An example that may be either of two classes pins down neither.
                labels=tuple(map(spelled, item.labels)) if len(item.labels) == 1 else (),
                exclude=(*item.exclude, *self.exclude),
            )
            for item in (*known, *self._read(inputs))
        ]
        examples = cut_examples(items, self.subject, self.window_s, progress=self.progress)
        opened = {example.sample.footage.path for example in examples}
        wanted = dict.fromkeys(item.path for item in items if not {ABSENT, UNCERTAIN} & set(item.labels))
        self.skipped += [f"{path} gave no samples." for path in wanted if path not in opened]
        distinct: dict[object, Example] = {}
        for example in with_people_found(examples, self.subject, self.cache, progress=self.progress):
            first = distinct.setdefault(identity := Excerpt.of(example).identity, example)
            distinct[identity] = replace(
                first, labels=first.labels or example.labels, group=first.group or example.group
            )
        return list(distinct.values())

    def _read(self, inputs: Sequence[Path]) -> Iterator[Annotation]:
        files, analysed = [], set()
        for path in inputs:
            table = path / "truth.csv" if path.is_dir() else path
            if table.suffix.lower() in TABLE_SUFFIXES and table.is_file():
                yield from read_unlabelled(table)
                continue
            lessons = lesson_folders(path)
            for folder in lessons:
                try:
                    lesson = load_lesson(folder)
                    analysed |= {source.path.resolve() for source in lesson.info.sources}
                    yield from lesson_annotations(lesson, self.subject, self.window_s)
                except (RecordingError, LessonError) as error:
                    self._skip(error)
            files += [] if lessons else [path]
        recordings = [
            one.paths[0] for one in find_recordings(files, join=False) if one.paths[0].resolve() not in analysed
        ]
        with progress_bar("Reading the recordings", shown=self.progress) as advance:
            for done, path in enumerate(recordings):
                advance(done, len(recordings))
                try:
                    yield from self._unanalysed(path)
                except RecordingError as error:
                    self._skip(error)

    def _unanalysed(self, path: Path) -> list[Annotation]:
        whole = Annotation(path, (), str(path))
        recording = open_recording([path])
        is_long = recording.duration_s > LONGEST_CLIP_S
        shows_many = self.subject == "student" and max(recording.frame_size) > LARGEST_CROP
        if self.subject == "frame" or not (is_long or shows_many):
            return [whole]
        people = self._people(recording).tolist()
        return [replace(whole, start_s=start_s, end_s=end_s, box=tuple(box)) for start_s, end_s, *box in people]

    def _people(self, recording: Recording) -> np.ndarray:
        """A row of start, end and box for each sample. The analysis is slow, so they are kept for the next run."""
        source, blanked = recording.sources[0], [region.model_dump() for region in self.exclude]
        key = "people", RECIPE, DEFAULT_DETECTOR, source.fingerprint, blanked, self.subject, self.window_s
        if kept := self.cache.get(key):
            return kept["people"]
        lesson = next(self._analyzer.analyze_each(source.path))
        if not isinstance(lesson, Lesson):
            raise lesson
        found = lesson_annotations(lesson, self.subject, self.window_s)
        people = np.array([(one.start_s, one.end_s, *(one.box or ())) for one in found], float).reshape(-1, 6)
        self.cache.put(key, {"people": people})
        return people

    @cached_property
    def _analyzer(self) -> Analyzer:
        regions = [tuple(region.model_dump().values()) for region in self.exclude]
        return Analyzer(students=self.subject == "student", exclude=regions, progress=self.progress)

    def _skip(self, error: Exception) -> None:
        log.warning("Skipped: %s", error)
        self.skipped.append(str(error))


def confirmed_in(folder: Path, subject: Subject, window_s: float) -> list[Annotation]:
    found = [one for one in lesson_annotations(load_lesson(folder), subject, window_s) if one.labels]
    if not found:
        log.warning("%s has no confirmed corrections to learn from. Make some with `lessonlens review`.", folder)
    return found
