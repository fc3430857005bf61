"""The small linear classifiers that turn pretrained features into labels, and the folder that holds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import safetensors.numpy
from pydantic import ValidationError
from safetensors import SafetensorError

from lessonlens.errors import ModelError
from lessonlens.lesson.info import Accuracy, ModelRef
from lessonlens.lesson.settings import Frozen

DESCRIPTION, WEIGHTS = "model.json", "weights.safetensors"
SHIPPED = Path(__file__).with_name("classroom")


@dataclass(frozen=True)
class Head:
    labels: tuple[str, ...]
    weight: np.ndarray  # (labels, features)
    bias: np.ndarray  # (labels,)

    def logits(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(features @ self.weight.T + self.bias)

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        logits = self.logits(features)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        """Of the second label against the first, for a head that answers a yes-or-no question."""
        return np.diff(self.logits(features), axis=-1)[..., 0]


class Description(Frozen):
    format_version: Literal[1] = 1
    architecture: Literal["heads"] = "heads"
    name: str
    revision: str
    encoder: str
    backbone: str | None = None  # reads the students' posture
    labels: dict[str, tuple[str, ...]]  # of each head
    accuracy: tuple[Accuracy, ...] = ()


@dataclass(frozen=True)
class Heads:
    """A set of heads, by the question that each answers."""

    description: Description
    by_name: dict[str, Head]

    def __getitem__(self, name: str) -> Head:
        return self.by_name[name]

    @property
    def ref(self) -> ModelRef:
        return ModelRef(id=self.description.name, revision=self.description.revision)


def save_heads(heads: Heads, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {name: np.column_stack([head.weight, head.bias]) for name, head in heads.by_name.items()}
    weights = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(weights))
    (folder / DESCRIPTION).write_text(heads.description.model_dump_json(indent=1) + "\n", encoding="utf-8")


def load_heads(folder: Path) -> Heads:
    try:
        description = Description.model_validate_json((folder / DESCRIPTION).read_bytes())
        arrays = safetensors.numpy.load((folder / WEIGHTS).read_bytes())
        heads = {
            name: Head(labels, arrays[name][:, :-1], arrays[name][:, -1]) for name, labels in description.labels.items()
        }
    except OSError as error:
        raise ModelError(
            f"{folder} is not a model: {Path(error.filename).name} cannot be read. Choose a model folder, or `prompts`."
        ) from error
    except (ValidationError, SafetensorError, KeyError) as error:
        raise ModelError(
            f"{folder} is damaged, or was saved by a newer lessonlens. Copy it again, or upgrade lessonlens."
        ) from error
    return Heads(description, heads)
