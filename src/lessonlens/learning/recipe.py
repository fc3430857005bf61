"""Everything that decides how a model is trained, and the presets for a laptop and for each paper."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, ValidationError

from lessonlens.errors import UsageError
from lessonlens.learning.clips import Sampling
from lessonlens.learning.loop import Schedule
from lessonlens.learning.samples import Subject
from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.acr import Cnn3dOptions, CnnLstmOptions, ConvLstmOptions
from lessonlens.networks.augmentation import Augmentation
from lessonlens.networks.dual_branch import DualBranchOptions
from lessonlens.networks.linear import LinearOptions
from lessonlens.networks.losses import LossOptions
from lessonlens.networks.tbrnet import TBRNetOptions
from lessonlens.perception.encoder import DEFAULT_ENCODER
from lessonlens.recognition.posture import DEFAULT_BACKBONE
from lessonlens.recognition.views import CLOSE, TIGHT, WIDE, WITH_DESK

NetworkOptions = LinearOptions | TBRNetOptions | Cnn3dOptions | ConvLstmOptions | CnnLstmOptions | DualBranchOptions


class Recipe(Frozen):
    subject: Subject
    network: Annotated[NetworkOptions, Field(discriminator="architecture")]
    encoder: str | None = None  # none for the networks that learn from pixels
    backbone: str | None = None  # TBRNet's second encoder
    sampling: Sampling = Sampling()
    schedule: Schedule = Schedule()
    objective: LossOptions = LossOptions()
    augmentation: Augmentation = Augmentation()  # of pixels; a frozen encoder's features are computed once
    mirror: bool = False  # also learn from each example's mirror image
    centre: bool = False  # subtract each group's mean features, and in `analyze` the lesson's
    linear_share: Proportion = 0.0  # of the logits that come from a linear head trained beside the network
    # n examples of one label from one group are near copies, and together count as n ** (1 - tempering).
    tempering: Proportion = 0.5
    validation_share: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    refit: bool = True  # after validation, train again on everything


_PARTS: dict[str, type[Frozen]] = {
    "sampling": Sampling,
    "schedule": Schedule,
    "objective": LossOptions,
    "augmentation": Augmentation,
}
_ENCODERS = {
    "linear": {"encoder": DEFAULT_ENCODER},
    "tbrnet": {"encoder": DEFAULT_ENCODER, "backbone": DEFAULT_BACKBONE},
    "3dcnn": {},
    "convlstm": {},
    "cnn-lstm": {"encoder": DEFAULT_ENCODER},
    "dual-branch": {"encoder": DEFAULT_BACKBONE},
}
_FROM_PIXELS = {"normalise": True, "smoothing": 0.1, "flip": 0.5, "brightness": 0.5, "reframe": 0.9, "batch_size": 16}
_LINEAR = {"rate": 5e-4, "epochs": 40, "batch_size": 128, "weight_decay": 0, "patience": None}
# With hundreds of examples, where the papers had ten thousand, a large head learns the rooms. A linear one does less.
_BESIDE_LINEAR = {"linear_share": 0.5, "smoothing": 0.1}
_LAPTOP: dict[str, Mapping[str, object]] = {
    "linear": _LINEAR,
    "tbrnet": _BESIDE_LINEAR | {"rate": 3e-4, "epochs": 10},
    "3dcnn": _FROM_PIXELS | {"frames": 4, "size": (48, 64), "epochs": 60, "patience": 30, "dropout": 0.1},
    "convlstm": _FROM_PIXELS | {"frames": 4, "size": (32, 32), "epochs": 40, "patience": 20, "dropout": 0.2},
    "cnn-lstm": {"epochs": 20, "smoothing": 0.1},
    "dual-branch": _BESIDE_LINEAR | {"width": 64, "grid": 7, "dropout": 0.3, "epochs": 4},
}
_AS_PUBLISHED = {"epochs": 100, "warm_up": 0, "patience": 100, "balance": 0, "tempering": 0, "refit": False}
_ACR = {"frames": 75, "size": (240, 360), "batch_size": 1, "optimiser": "adam", "epsilon": 1e-7, "weight_decay": 0}
_PAPER: dict[str, Mapping[str, object]] = {
    "linear": _LINEAR,
    "tbrnet": _AS_PUBLISHED
    | {"frames": 16, "rate": 5e-5, "optimiser": "adam", "weight_decay": 1e-4, "annealing": "restarts", "loss": "bce"},
    **dict.fromkeys(("3dcnn", "convlstm", "cnn-lstm"), _AS_PUBLISHED | _ACR | {"annealing": "none", "patience": 10}),
    "dual-branch": _AS_PUBLISHED | {"frames": 8, "weight_decay": 1e-4, "encoder": "timm/resnet18.a1_in1k"},
}
PRESETS = {"laptop": _LAPTOP, "paper": _PAPER}
ARCHITECTURES = tuple(_ENCODERS)


def build_recipe(
    architecture: str, subject: str, preset: str = "laptop", settings: Mapping[str, object] = {}
) -> Recipe:
    """A preset with `settings` laid over it. Each is named by its field alone, such as `epochs` or `cca`."""
    for what, given, choices in (("architecture", architecture, ARCHITECTURES), ("preset", preset, tuple(PRESETS))):
        if given not in choices:
            raise UsageError(f"There is no {what} {given!r}. Choose from: {', '.join(choices)}.")
    for role in {"encoder", "backbone"} & set(settings) - set(_ENCODERS[architecture]):
        raise UsageError(f"{architecture} has no {role}. Leave out --{role}, or choose another architecture.")
    flat: dict[str, object] = {}
    if subject == "student":
        # Balanced in full, as the rare behaviours are the ones that people look for.
        flat |= {"upper_body": True, "margins": (WITH_DESK,), "balance": 1}
        if architecture == "dual-branch":
            flat |= {"margins": (CLOSE,), "centre": preset == "laptop"}
    elif architecture == "linear":
        flat |= {"margins": (TIGHT, WIDE)}
    flat |= {**_ENCODERS[architecture], **PRESETS[preset][architecture], **settings}
    nested: dict[str, Any] = {"subject": subject, "network": {"architecture": architecture}} | {
        part: {} for part in _PARTS
    }
    for name, value in flat.items():
        part = next((part for part, fields in _PARTS.items() if name in fields.model_fields), "network")
        is_own = name in Recipe.model_fields and name not in ("network", *_PARTS)
        (nested if is_own else nested[part])[name] = value
    try:
        recipe = Recipe.model_validate(nested)
    except ValidationError as error:
        problem = error.errors()[0]
        name = next(part for part in reversed(problem["loc"]) if isinstance(part, str))
        if problem["type"] == "extra_forbidden":
            raise UsageError(f"{architecture} has no setting {name!r}. The guide to training lists them.") from None
        raise UsageError(f"{name}: {problem['msg'].removeprefix('Value error, ')}.") from None
    if recipe.linear_share and not recipe.encoder:
        raise UsageError(f"linear_share needs an encoder, and {architecture} has none. Leave it out.")
    return recipe
