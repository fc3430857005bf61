"""Everything known about a lesson that is not a table: its recording, its settings and the models used."""

import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from lessonlens.lesson.settings import Frozen, Proportion, Seconds, Settings, TeacherHint


class Source(Frozen):
    """One file of the recording, and where it lies on the lesson's timeline."""

    path: Annotated[Path, AfterValidator(Path.absolute)]  # later commands run from other folders
    fingerprint: str  # of the content, so that a moved file is recognised and a namesake is not
    start_s: Seconds
    duration_s: Seconds


class ModelRef(Frozen):
    id: str
    revision: str


class LabelScore(Frozen):
    n: int
    f1: Proportion


class Accuracy(Frozen):
    """How a model scored on one labelled set, on teachers or rooms left out of its fit."""

    facet: str  # action, place, slides or behaviour
    data: str
    medium: Literal["video", "photos"]
    groups: int
    n: int
    accuracy: Proportion
    labels: dict[str, LabelScore]  # a label that is missing here had no test examples in this set


class SpotCheck(Frozen):
    """How often the model agreed with a person, at random moments of this lesson that it had not learned from."""

    facet: str
    n: int
    right: int
    accuracy: Proportion
    interval: tuple[Proportion, Proportion]  # 95%, Wilson's
    not_counted: int  # the person could not tell, or the model has learned from that moment since


class Review(Frozen):
    """How much of a lesson a person has checked."""

    confirmed_s: dict[str, float]  # by the teacher's facet
    confirmed_looks: int
    removed_seats: int
    unplaced: int  # corrections of seats at which this analysis found nobody
    relearned: bool
    spot_checks: tuple[SpotCheck, ...]


class LessonInfo(Frozen):
    name: str
    kind: Literal["video", "photo", "time-lapse"]
    sources: tuple[Source, ...]
    frame_size: tuple[int, int]  # upright width and height
    start_s: Seconds  # the part that was analysed, counted from the recording's start
    end_s: Seconds
    settings: Settings = Settings()
    models: dict[str, ModelRef] = Field(default_factory=dict)  # by role: detector, encoder, voice, teacher
    accuracy: tuple[Accuracy, ...] = ()
    recipe: str = ""  # equal for two analyses of one recording with the same options, models and code
    warnings: tuple[str, ...] = ()
    pointed_at: tuple[TeacherHint, ...] = ()  # given in a review, and followed beside those in the settings
    review: Review | None = None
    date: datetime.date | None = None
    class_name: str | None = None
    teacher_code: str | None = None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s
