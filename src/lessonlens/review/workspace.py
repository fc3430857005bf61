"""A lesson folder under review. The disk is the only truth: other tabs, reviews and analyses may write there too."""

import threading
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lessonlens.lesson.confirmed import Anchors, Confirmed
from lessonlens.lesson.corrections import Corrections, Relearning
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.lesson.kept import FEATURES, Features
from lessonlens.lesson.relearned import guesses, relearning_in_force
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.store import STORE, analysis_id, read_header, read_store
from lessonlens.lesson.vocabulary import BEHAVIOUR, FACETS
from lessonlens.review.codes import model_labels
from lessonlens.review.footage import Footage


class Analysis:
    """What stays the same until the recording is analysed again."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.predicted = folder, read_store(folder)
        self.id = analysis_id(self.predicted)
        self.anchors = Anchors(self.predicted)
        self.labels = {facet: model_labels(self.predicted, facet) for facet in (*FACETS, BEHAVIOUR)}
        self.footage = Footage(folder, self.predicted.info)
        self.features = Features(folder / FEATURES)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The lesson as it stands at one revision of its corrections."""

    analysis: Analysis
    corrections: Corrections
    relearning: Relearning | None
    guessed: Lesson  # after relearning, and without the corrections

    @cached_property
    def confirmed(self) -> Confirmed:
        return self.analysis.anchors.confirmed(self.corrections)


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._analysis = Analysis(folder)
        self._stored: object = None
        self._latest: Snapshot | None = None
        self._lock = threading.Lock()

    def snapshot(self) -> Snapshot:
        with self._lock:
            analysis, corrections, last = self._current_analysis(), read_corrections(self.folder), self._latest
            last = last if last and last.analysis is analysis else None
            if last and last.corrections is corrections:
                return last
            relearning = relearning_in_force(self.folder, corrections, analysis.id)
            known = last.guessed if last and last.relearning == relearning else None
            guessed = known or guesses(analysis.predicted, self.folder, relearning)
            self._latest = Snapshot(analysis, corrections, relearning, guessed)
            return self._latest

    def _current_analysis(self) -> Analysis:
        store = self.folder / STORE
        stored = (status.st_ino, status.st_mtime_ns) if store.exists() and (status := store.stat()) else None
        if stored is None or stored != self._stored:
            header = read_header(self.folder)
            if (header.analysis, header.info) != (self._analysis.id, self._analysis.predicted.info):
                self._analysis = Analysis(self.folder)
            self._stored = stored
        return self._analysis
