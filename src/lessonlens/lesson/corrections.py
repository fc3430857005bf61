"""What a person said about a lesson, as a history that can be undone.

Nothing here names a row or a seat number, which belong to one analysis. Times and boxes belong to the recording.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from lessonlens.lesson.settings import Frozen, Seconds, TeacherHint

MAX_LABEL_LENGTH = 200
Label = Annotated[str, Field(min_length=1, max_length=MAX_LABEL_LENGTH)]
TeacherFacet = Literal["action", "place", "slides", "speech"]
Facet = Literal[TeacherFacet, "behaviour"]
_Edge = Annotated[float, Field(allow_inf_nan=False)]
Box = tuple[_Edge, _Edge, _Edge, _Edge]  # x1, y1, x2, y2 in fractions of the upright frame


class SpanLabel(Frozen):
    """A teacher's facet over [start, end). No label hands that time back to the model."""

    kind: Literal["span"] = "span"
    facet: TeacherFacet
    start_s: Seconds
    end_s: Seconds
    label: Label | None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.end_s <= self.start_s:
            raise ValueError("a span must end after it starts")
        return self


class Split(Frozen):
    """A boundary between two parts of a span that are yet to get different labels."""

    kind: Literal["split"] = "split"
    facet: TeacherFacet
    time_s: Seconds


class SeatLabel(Frozen):
    """One student's behaviour in one look. No label hands it back to the model."""

    kind: Literal["seat"] = "seat"
    time_s: Seconds
    box: Box
    label: Label | None


class SeatRemoval(Frozen):
    """The seat that has this box at this time is no student, in any look."""

    kind: Literal["removal"] = "removal"
    time_s: Seconds
    box: Box
    removed: bool = True


class TeacherPoint(Frozen):
    kind: Literal["teacher"] = "teacher"
    hint: TeacherHint


class OwnCode(Frozen):
    kind: Literal["code"] = "code"
    facet: Facet
    label: Label


class SpotAnswer(Frozen):
    """An answer in the spot check. It corrects nothing and teaches nothing. No label means "cannot tell"."""

    kind: Literal["spot"] = "spot"
    facet: Facet
    time_s: Seconds
    box: Box | None = None  # of a student
    label: Label | None


class Relearning(Frozen):
    """The model learned from all before this, and its new guesses for one analysis are in a file."""

    kind: Literal["relearning"] = "relearning"
    analysis: str
    guesses: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


Edit = Annotated[
    SpanLabel | Split | SeatLabel | SeatRemoval | TeacherPoint | OwnCode | SpotAnswer | Relearning,
    Field(discriminator="kind"),
]


class Step(Frozen):
    """What one undo takes back."""

    title: Annotated[str, Field(max_length=1000)]
    edits: Annotated[tuple[Edit, ...], Field(min_length=1)]


class Corrections(Frozen):
    format_version: Literal[1] = 1
    revision: int = 0  # rises with every change, so that a writer can tell that it missed one
    done: tuple[Step, ...] = ()
    undone: tuple[Step, ...] = ()

    def edits[Kind](self, *kinds: type[Kind]) -> Iterator[Kind]:
        """Those in force, oldest first."""
        wanted = set(kinds)  # `isinstance` is slow with pydantic's classes
        return (edit for step in self.done for edit in step.edits if type(edit) in wanted)  # type: ignore[misc]

    def teacher_hints(self) -> tuple[TeacherHint, ...]:
        return tuple(point.hint for point in self.edits(TeacherPoint))

    def before(self, edit: Edit) -> Self:
        """The corrections as they stood when `edit` was last made."""
        last = max(index for index, step in enumerate(self.done) if any(made is edit for made in step.edits))
        return self.model_copy(update={"done": self.done[:last]})

    def add(self, step: Step) -> Self:
        return self._next((*self.done, step), ())

    def undo(self) -> Self:
        return self._next(self.done[:-1], self.undone + self.done[-1:])

    def redo(self) -> Self:
        return self._next(self.done + self.undone[-1:], self.undone[:-1])

    def _next(self, done: tuple[Step, ...], undone: tuple[Step, ...]) -> Self:
        return self.model_copy(update={"revision": self.revision + 1, "done": done, "undone": undone})
