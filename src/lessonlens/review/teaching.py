"""Asking, relearning and saving a model, with the features that they share held ready."""

import importlib
import threading
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lessonlens.errors import LessonError
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import BEHAVIOUR
from lessonlens.measures.spans import bouts
from lessonlens.recognition.heads import Heads
from lessonlens.review.jobs import Progress
from lessonlens.review.learner import Answers, Basis, Learner, reduce
from lessonlens.review.lesson_models import compute_missing, heads_of
from lessonlens.review.relearning import changes, relearned
from lessonlens.review.room_model import save_room_model
from lessonlens.review.samples import Samples, find_samples
from lessonlens.review.topics import SUBJECTS, Topic, build_topic
from lessonlens.review.workspace import Analysis, Snapshot

QUESTION_S = 3.0
MOST_MISSING = 0.05  # a few samples without a feature are not worth loading the models for


class Teaching:
    """For one analysis."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._samples: dict[str, Samples] = {}
        self._reduced: dict[str, tuple[Basis, np.ndarray]] = {}
        self._completed: set[str] = set()
        self._lock = threading.RLock()

    @cached_property
    def _heads(self) -> Heads:
        return heads_of(self.analysis)

    def complete_features(self, facets: Collection[str], progress: Progress) -> None:
        lacking = [samples for subject in {SUBJECTS[facet] for facet in facets} if (samples := self._lacking(subject))]
        if lacking:
            compute_missing(self.analysis, lacking, progress)
        with self._lock:
            for samples in lacking:
                self._completed.add(samples.subject)
                self._samples.pop(samples.subject, None)
                self._reduced.pop(samples.subject, None)

    def questions(self, snapshot: Snapshot, facet: str, skipped: Collection[int], count: int) -> list[object] | None:
        """Each has an `id`, a `time`, a `guess`, and a student's `row` or a `span`. None while features are missing."""
        if self._lacking(SUBJECTS[facet]):
            return None
        if (topic := self._topic(snapshot, facet)) is None:
            return []
        rows, learner = topic.samples.rows, topic.learner
        times = topic.samples.table["time_s"].to_numpy()[rows]
        probabilities = learner.probabilities(topic.answers)
        # The seconds around a skipped moment are as hard to tell.
        near = [np.abs(times - times[sample]) < QUESTION_S for sample in skipped if sample < len(times)]
        closed = [*np.flatnonzero(topic.closed | np.any(near if facet != BEHAVIOUR else [], axis=0)), *skipped]
        questions: list[object] = []
        taken = [span[:2] for span in snapshot.confirmed.spans.get(facet, [])]
        for sample in learner.questions(probabilities, topic.answers, closed, count):
            question = {"id": sample, "time": times[sample], "guess": topic.labels[probabilities[sample].argmax()]}
            if facet == BEHAVIOUR:
                questions.append(question | {"row": int(rows[sample])})
            elif span := _moment_around(times[sample], snapshot.guessed, facet, taken):
                taken.append(span)
                questions.append(question | {"span": span})
        return questions

    def relearn(self, snapshot: Snapshot) -> tuple[Lesson, list[dict[str, object]]]:
        """Always from the analysis and all corrections, so that it does not matter how often it was done before."""
        lesson, topics = self.analysis.predicted, self._taught_topics(snapshot)
        for topic in topics:
            lesson = relearned(lesson, topic)
        return lesson, [changes(snapshot.guessed, lesson, snapshot.confirmed, topic.facet) for topic in topics]

    def save_model(self, snapshot: Snapshot) -> Path:
        topics = self._taught_topics(snapshot)
        for topic in topics:
            if self._is_trained(topic.facet):
                raise LessonError(
                    f"The {topic.facet} in {self.analysis.folder} came from a model that `train` made. "
                    "Train it again, with this lesson among its data."
                )
        return save_room_model(self._heads, topics, self.analysis.predicted.info.frame_size, self.analysis.folder)

    def _is_trained(self, facet: str) -> bool:
        return facet in self.analysis.predicted.info.models or facet not in self._heads.by_name

    def _taught_topics(self, snapshot: Snapshot) -> list[Topic]:
        topics = [self._topic(snapshot, facet) for facet in corrected_facets(snapshot)]
        if taught := [topic for topic in topics if topic and len(topic.answers.samples)]:
            return taught
        raise LessonError(
            "There is nothing to learn from yet. Confirm or correct the teacher's action or place, or a student, "
            "or press A to be asked."
        )

    def _found(self, subject: str) -> Samples:
        with self._lock:
            if subject not in self._samples:
                self._samples[subject] = find_samples(self.analysis.predicted, self.analysis.features, subject)
            return self._samples[subject]

    def _lacking(self, subject: str) -> Samples | None:
        samples = self._found(subject)
        lacks = (samples.record_of < 0).sum() > MOST_MISSING * len(samples.table)
        return samples if lacks and subject not in self._completed else None

    def _topic(self, snapshot: Snapshot, facet: str) -> Topic | None:
        _warm_up()
        with self._lock:
            samples = self._found(SUBJECTS[facet])
            if not len(samples.rows):
                return None
            if samples.subject not in self._reduced:
                self._reduced[samples.subject] = reduce(samples.embeddings, samples.rows)
            reduced = self._reduced[samples.subject]
        analysis = self.analysis
        head = None if self._is_trained(facet) else self._heads[facet]
        return build_topic(
            facet, analysis.predicted, snapshot.confirmed, samples, reduced, analysis.labels[facet], head
        )


@cache
def _warm_up() -> None:
    """The first fit takes seconds to load, which it can do while features are read and the first questions answered."""
    importlib.import_module("torch")  # not in the background: SciPy fails while another thread has it half imported
    nothing = Learner(np.zeros((1, 1)), np.zeros((1, 2))), Answers(np.zeros(1, int), np.zeros(1, int), np.ones(1))
    threading.Thread(target=Learner.fit, args=nothing).start()


def corrected_facets(snapshot: Snapshot) -> list[str]:
    confirmed = snapshot.confirmed
    return [facet for facet in SUBJECTS if confirmed.spans.get(facet, confirmed.behaviours)]


def _moment_around(
    time_s: float, lesson: Lesson, facet: str, taken: list[tuple[float, float]]
) -> tuple[float, float] | None:
    """A few seconds that stay within one guess and clear of what is `taken`, so that one label can hold for them."""
    runs = bouts(lesson.teacher, facet)
    first, last, _ = runs.iloc[rows_at(runs, np.array([time_s]))[0]]
    if any(start_s <= time_s < end_s for start_s, end_s in taken):
        return None
    middle_s = round(2 * time_s + 0.01) / 2  # on the timeline's half seconds, so that no slivers are left
    start_s = max(first, middle_s - QUESTION_S / 2, *(end_s for _, end_s in taken if end_s <= time_s))
    end_s = min(last, middle_s + QUESTION_S / 2, *(start_s for start_s, _ in taken if start_s > time_s))
    if lesson.info.kind != "video":  # the whole photo
        source = next(source for source in reversed(lesson.info.sources) if source.start_s <= time_s)
        start_s, end_s = source.start_s, source.start_s + (source.duration_s or 1)
    return round(start_s, 3), round(end_s, 3)
