"""What a discovery found. It is saved whole, and every other file of its folder is written from it."""

from pathlib import Path
from typing import Self

from lessonlens.learning.clips import Sampling
from lessonlens.learning.samples import Box, Example, Subject
from lessonlens.lesson.info import ModelRef
from lessonlens.lesson.settings import Frozen, Region

FORMAT_VERSION = 1


class Excerpt(Frozen):
    """A sample as it is saved: a stretch of a file, and a place in its picture."""

    path: Path
    fingerprint: str
    start_s: float
    end_s: float
    box: Box | None = None
    exclude: tuple[Region, ...] = ()
    group: str | None = None
    label: str | None = None  # as given with the known examples

    @classmethod
    def of(cls, example: Example) -> Self:
        sample = example.sample
        return cls(
            path=sample.footage.path,
            fingerprint=example.recording,
            start_s=sample.start_s,
            end_s=sample.end_s,
            box=sample.box,
            exclude=sample.footage.exclude,
            group=example.group,
            label=example.labels[0] if example.labels else None,
        )

    @property
    def identity(self) -> tuple[object, ...]:
        """The same in every run, even if the file has moved."""
        return self.fingerprint, *(round(value, 3) for value in (self.start_s, self.end_s, *(self.box or ())))


class Category(Frozen):
    title: str  # a known label, or new-1, new-2...
    is_new: bool
    suggestion: str | None = None
    members: tuple[int, ...]  # rows of the excerpts, from the most typical to the most borderline


class Cut(Frozen):
    """How well one number of categories fits."""

    k: int
    accuracy: float | None  # on the known examples
    silhouette: float


class Discovery(Frozen):
    format_version: int = FORMAT_VERSION
    subject: Subject
    settings: dict[str, object]
    encoders: dict[str, ModelRef]
    sampling: Sampling
    excerpts: tuple[Excerpt, ...]
    categories: tuple[Category, ...]
    curve: tuple[Cut, ...]  # empty if K was given
    epoch: int  # 0 is the untrained head
    room_nmi: float | None  # none if there are no rooms to compare
    places: dict[int, tuple[float, float]]  # on the map, by row
    pictures: dict[int, str]  # JPEG in base 64, by row
    skipped: tuple[str, ...] = ()  # why each unreadable input was left out
    warnings: tuple[str, ...] = ()

    @property
    def k(self) -> int:
        return len(self.categories)
