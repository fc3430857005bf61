"""What the user asked of an analysis. Saved with every lesson."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Proportion = Annotated[float, Field(ge=0, le=1)]

# The paper gives the weights of writing, raising_hand and phone; the others are this project's.
DEFAULT_WEIGHTS = {
    "listening": 0.5,
    "reading": 0.5,
    "writing": 0.6,
    "raising_hand": 0.8,
    "phone": -0.8,
    "sleeping": -1.0,
    "chin_on_hand": 0.0,
    "turning": -0.2,
    "standing": 0.0,
}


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


class Scoring(Frozen):
    """The weights and factors of the learning-state score. A behaviour without a weight counts as 0."""

    weights: dict[str, Annotated[float, Field(ge=-1, le=1)]] = DEFAULT_WEIGHTS
    consistency_factor: Annotated[float, Field(ge=1, le=2)] = 1.2
    consistency_after_s: Seconds = 2.0
    duration_factor: Proportion = 0.4  # what long, unbroken writing falls to
    duration_from_s: Seconds = 120.0
    duration_to_s: Seconds = 600.0
    change_emphasis: Annotated[float, Field(ge=0, le=10)] = 1.0  # how much a segment favours looks that differ

    @model_validator(mode="after")
    def _falls_over_time(self) -> Self:
        if self.duration_to_s <= self.duration_from_s:
            raise ValueError("duration_to_s must be greater than duration_from_s")
        return self


class Settings(Frozen):
    from_s: Seconds = 0.0
    to_s: Seconds | None = None
    exclude: tuple[Region, ...] = ()
    teacher_at: tuple[TeacherHint, ...] = ()
    students: bool = True
    student_every_s: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 15.0
    st_step_s: Annotated[float, Field(ge=1, allow_inf_nan=False)] = 30.0  # between the samples of S-T analysis
    score: bool = True
    scoring: Scoring = Scoring()

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.to_s is not None and self.to_s <= self.from_s:
            raise ValueError("the end (--to) must come after the start (--from)")
        return self
