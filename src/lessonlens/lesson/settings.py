"""What the user asked of an analysis. Saved with every lesson."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Proportion = Annotated[float, Field(ge=0, le=1)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Region(Frozen):
    """A rectangle in fractions of the upright frame, from its top left."""

    x1: Proportion
    y1: Proportion
    x2: Proportion
    y2: Proportion

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.x1 >= self.x2 or self.y1 >= self.y2:
            raise ValueError("a region needs x1 < x2 and y1 < y2")
        return self


class TeacherHint(Frozen):
    """A moment of the recording and a point on the teacher at that moment."""

    time_s: Seconds
    x: Proportion
    y: Proportion


class Settings(Frozen):
    from_s: Seconds = 0.0
    to_s: Seconds | None = None
    exclude: tuple[Region, ...] = ()
    teacher_at: tuple[TeacherHint, ...] = ()
    students: bool = True

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.to_s is not None and self.to_s <= self.from_s:
            raise ValueError("the end (--to) must come after the start (--from)")
        return self
