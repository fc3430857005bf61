"""Find the person whom an example is about, as `analyze` would."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from lessonlens.errors import RecordingError
from lessonlens.learning.samples import Example, Sample, Subject
from lessonlens.perception.detector import DEFAULT_DETECTOR
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.progress import progress_bar
from lessonlens.recognition.camera import Camera
from lessonlens.recognition.candidates import SURVEY_PIXELS, person_at
from lessonlens.recognition.finder import Finder
from lessonlens.recognition.models import Models, load_models
from lessonlens.recognition.moment import Moment

log = logging.getLogger(__name__)

CLOSE_LOOK = 0.15  # how far around a point to look again, as a share of the picture's longer side


def with_people_found(
    examples: Sequence[Example], subject: Subject, cache: FeatureCache | None, *, progress: bool = True
) -> list[Example]:
    """Turn points into boxes, and find the teacher where no position is given.

    A point without a person is dropped. A clip in which no teacher is found is kept whole: it may be a crop already.
    """
    locator, located, missed = _Locator(cache), [], []
    with progress_bar("Finding the people", shown=progress) as advance:
        for done, example in enumerate(examples):
            advance(done, len(examples))
            sample = example.sample
            is_point = sample.box is not None and sample.box[:2] == sample.box[2:]
            if not is_point and (sample.box or subject != "teacher"):
                located.append(example)
            elif len(box := locator.locate(sample)):
                located.append(replace(example, sample=replace(sample, box=tuple(box.tolist()))))
            else:
                missed.append(sample)
                located += [] if is_point else [example]
    for samples, outcome in (
        ([sample for sample in missed if sample.box], "Nobody is at the point given in %d examples, which are skipped"),
        ([sample for sample in missed if not sample.box], "No teacher was found in %d examples, which are used whole"),
    ):
        if samples:
            log.warning(f"{outcome}, such as %s at %g s.", len(samples), samples[0].footage.path, samples[0].middle_s)
    return located


class _Locator:
    def __init__(self, cache: FeatureCache | None) -> None:
        self._cache = cache
        # The points in one picture come one after another, and share these.
        self._moment = lru_cache(1)(lambda footage, time_s: Camera().see(footage.recording.frame_at(time_s)))
        self._everyone = lru_cache(1)(lambda moment: self._models.detector.people(moment.picture, pixels=SURVEY_PIXELS))

    @cached_property
    def _models(self) -> Models:
        return load_models()

    def locate(self, sample: Sample) -> np.ndarray:
        """The box in fractions of the frame, or an empty array."""
        key = "person", DEFAULT_DETECTOR, sample.key
        if self._cache and (found := self._cache.get(key)):
            return found["box"]
        try:
            box = self._look(sample)
        except RecordingError:
            return np.zeros(0)
        if self._cache:
            self._cache.put(key, {"box": box})
        return box

    def _look(self, sample: Sample) -> np.ndarray:
        moment = self._moment(sample.footage, sample.middle_s)
        if sample.box is None:
            teacher = Finder(self._models, moving=False).survey(moment).teacher
            box = teacher.box if teacher else None
        else:
            box = self._at_point(moment, np.multiply(sample.box[:2], moment.size))
        return np.zeros(0) if box is None else box / np.tile(moment.size, 2)

    def _at_point(self, moment: Moment, point: np.ndarray) -> np.ndarray | None:
        people = self._everyone(moment)
        if person_at(people, *point) is None:
            reach = CLOSE_LOOK * max(moment.size)
            window = np.concatenate([point - reach, point + reach])
            people = self._models.detector.people(moment.picture, pixels=SURVEY_PIXELS, window=window)
        row = person_at(people, *point)
        return None if row is None else np.asarray(people.boxes[row])
