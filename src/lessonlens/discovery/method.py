"""Everything that decides how samples are sorted, with the presets and the variants of STNA."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from lessonlens.errors import UsageError
from lessonlens.lesson.settings import Proportion
from lessonlens.networks.stna import StnaOptions


class Method(StnaOptions):
    # Describing a sample
    window_s: Annotated[float, Field(ge=1, allow_inf_nan=False)] = 3.0
    frames: PositiveInt = 4
    views: NonNegativeInt = 0  # augmented ones, each of which costs another pass of the encoder
    posture: str | None = None  # a second encoder, for the head and the arms
    phrases: bool = False  # describe a sample by its likeness to many actions
    centre: Literal["none", "room", "seat"] = "seat"
    dimensions: PositiveInt | None = 96  # principal components that are kept
    # Learning
    neighbours: PositiveInt = 24
    alpha: Proportion = 0.7
    neighbours_from: Literal["elsewhere", "anywhere"] = "elsewhere"
    epochs: NonNegativeInt | None = None  # by default, as many as suit the number of samples
    rate: PositiveFloat = 2e-3
    batch_size: Annotated[int, Field(ge=2)] = 128
    most_samples: Annotated[int, Field(ge=100)] = 4096  # that train the head and build the tree
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    # Clustering
    frozen_share: Proportion = 0.5  # of the similarity; the head alone forgets what tells new classes apart
    cluster_on: Literal["prototypes", "embeddings"] = "prototypes"
    refine: bool = True  # halve oversized categories and move stray samples, with the known examples held in place
    k_max: Annotated[int, Field(ge=2)] | None = None


_PLAIN_WARD: dict[str, object] = {"posture": None, "phrases": False, "centre": "none", "dimensions": None}
_PLAIN_WARD |= {"neighbours_from": "anywhere", "frozen_share": 0, "cluster_on": "embeddings", "refine": False}
PRESETS: dict[str, Mapping[str, object]] = {
    "laptop": {},
    "paper": {**_PLAIN_WARD, "frames": 8, "views": 2, "neighbours": 8, "alpha": 0.5, "epochs": 50, "rate": 1e-3},
}
VARIANTS: dict[str, Mapping[str, object]] = {
    "full": {},
    "frozen": {**_PLAIN_WARD, "views": 0, "epochs": 0},
    "no-aggregation": {"alpha": 0},
    "no-filter": {"filter": "none"},
    "literal-filter": {"filter": "literal"},
    "no-supervised-loss": {"beta": 0},
}


def build_method(
    defaults: Mapping[str, object], preset: str = "laptop", variant: str = "full", settings: Mapping[str, object] = {}
) -> Method:
    for what, given, choices in (("preset", preset, PRESETS), ("variant", variant, VARIANTS)):
        if given not in choices:
            raise UsageError(f"There is no {what} {given!r}. Choose from: {', '.join(choices)}.")
    try:
        return Method.model_validate({**defaults, **PRESETS[preset], **VARIANTS[variant], **settings})
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "extra_forbidden":
            choices_text = ", ".join(Method.model_fields)
            raise UsageError(f"There is no setting {problem['loc'][0]!r}. Choose from: {choices_text}.") from None
        raise UsageError(f"{problem['loc'][0]}: {problem['msg']}.") from None
