"""A trained model, and the folder that describes it."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import safetensors.torch
from filelock import FileLock
from pydantic import Field
from safetensors import SafetensorError

from lessonlens.errors import ModelError
from lessonlens.learning.calibration import Calibration
from lessonlens.learning.classifier import Classifier, Dimensions
from lessonlens.learning.encoders import Encoders
from lessonlens.learning.labels import Label
from lessonlens.learning.metrics import Figures
from lessonlens.learning.recipe import Recipe
from lessonlens.lesson.durable import replace_durably
from lessonlens.lesson.info import ModelRef
from lessonlens.lesson.placement import SCRATCH_PREFIX
from lessonlens.lesson.settings import Frozen
from lessonlens.recognition.heads import DESCRIPTION

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
Facet = Literal["action", "place", "slides", "behaviour"]


class Validation(Frozen):
    by: Literal["groups", "files"]  # files flatter, as they can share a room with the training examples
    held_out: int
    medium: Literal["video", "photos"]
    figures: Figures


class Description(Frozen):
    format_version: int = FORMAT_VERSION
    architecture: str
    facet: Facet  # the column of a lesson that this model fills
    labels: tuple[Label, ...] = Field(min_length=2)
    encoders: dict[str, ModelRef]
    recipe: Recipe
    dimensions: Dimensions
    calibration: Calibration = Calibration()
    examples: int = 0
    epochs: int = 0
    validation: Validation | None = None
    # Digests of the recordings' content and of the groups' names, so that `evaluate` can tell what was learned from.
    recordings: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    revision: str = Field(default="", pattern="^[0-9a-f]*$")  # a digest of the weights, set when they are saved


@dataclass(frozen=True)
class TrainedModel:
    description: Description
    classifier: Classifier
    folder: Path | None = None

    @property
    def labels(self) -> list[str]:
        return [label.name for label in self.description.labels]

    @cached_property
    def encoders(self) -> Encoders:
        encoders = Encoders.named_in(self.description.recipe)
        if encoders.dimensions.encoder_widths != self.description.dimensions.encoder_widths:
            raise ModelError(f"{self.folder} was trained on another {self.description.recipe.encoder}. Train it again.")
        for role, ref in encoders.refs.items():
            if ref != self.description.encoders.get(role):
                log.warning(
                    "%s has changed since %s was trained on it, so its answers may be worse.", ref.id, self.folder
                )
        return encoders


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Create a folder that is free or holds a model, and explain any failure to write in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        others = [path for path in folder.iterdir() if not path.name.startswith((".", "weights-"))]
        if others and not (folder / DESCRIPTION).exists():
            raise ModelError(
                f"{folder} holds other files, such as {others[0].name}. Choose a new folder for the model."
            )
        with FileLock(folder / f"{SCRATCH_PREFIX}lock"):
            yield
    except OSError as error:
        raise ModelError(
            f"Cannot save in {folder}: {error.strerror}. Free some space, or choose another folder."
        ) from error


def save_model(model: TrainedModel, folder: Path) -> TrainedModel:
    """The weights go under a new name, and one rename then switches the description over: an earlier model is whole
    until the new one is."""
    weights = safetensors.torch.save(
        {name: value.contiguous() for name, value in model.classifier.state_dict().items()}
    )
    description = model.description.model_copy(update={"revision": digest(weights)})
    files = {
        _weights_path(folder, description): weights,
        folder / DESCRIPTION: description.model_dump_json(indent=1).encode(),
    }
    with claimed(folder):
        for path, content in files.items():
            replace_durably(path, content)
        for path in {*folder.glob("weights-*.safetensors"), *folder.glob(f"{SCRATCH_PREFIX}checkpoint*")} - set(files):
            path.unlink()
    return TrainedModel(description, model.classifier, folder)


def load_model(folder: Path | str) -> TrainedModel:
    """Read a folder that `train` wrote. It holds JSON and safetensors, so no code in it can run."""
    folder = Path(folder)
    try:
        fields = json.loads((folder / DESCRIPTION).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{folder} was saved by a newer lessonlens. Upgrade lessonlens to use it.")
        if fields["architecture"] == "heads":
            raise ModelError(f"{folder} holds heads for `analyze`, not a model from `train`. Choose one of those.")
        description = Description.model_validate(fields)
        weights = _weights_path(folder, description).read_bytes()
        if digest(weights) != description.revision:
            raise ModelError(f"{folder} is damaged: its weights have changed. Copy it again, or train it again.")
        classifier = Classifier(description.recipe, description.labels, description.dimensions)
        classifier.load_state_dict(safetensors.torch.load(weights))
    except OSError as error:
        name = Path(error.filename).name
        raise ModelError(
            f"{folder} is not a whole model: {name} cannot be read. Choose a folder that `train` wrote."
        ) from error
    except (ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"{folder} is damaged: {DESCRIPTION} does not describe its model. Copy it again.") from error
    return TrainedModel(description, classifier, folder)


def _weights_path(folder: Path, description: Description) -> Path:
    return folder / f"weights-{description.revision}.safetensors"
