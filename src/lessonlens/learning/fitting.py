"""Fit a classifier to inputs that are already extracted. This knows nothing of files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from lessonlens.learning.calibration import Calibration, scaled_losses
from lessonlens.learning.classifier import Classifier
from lessonlens.learning.features import Inputs
from lessonlens.learning.loop import run_epochs
from lessonlens.learning.recipe import Recipe
from lessonlens.learning.targets import Targets
from lessonlens.networks.augmentation import augmented
from lessonlens.networks.base import Output
from lessonlens.networks.losses import joint_loss
from lessonlens.progress import progress_bar


@dataclass(frozen=True)
class Fitted:
    classifier: Classifier
    calibration: Calibration
    epochs: int
    validated: Output | None  # for the validation rows, from the classifier that had not seen them


class _Objective(nn.Module):
    def __init__(
        self, classifier: Classifier, recipe: Recipe, inputs: Inputs, targets: Targets, rows: np.ndarray
    ) -> None:
        super().__init__()
        self.classifier, self._recipe = classifier, recipe
        self._inputs, self._targets, self._rows = inputs, targets[rows], rows
        self._evidence = self._targets.evidence(recipe.tempering)
        allowed = self._targets.allowed
        counts = 1 + self._evidence @ (allowed / allowed.sum(axis=1, keepdims=True))
        self._log_shares = np.log(counts / counts.mean()).astype(np.float32)

    def forward(self, chosen: np.ndarray) -> Tensor:
        batch = self.classifier.batch(self._inputs, self._rows[chosen])
        if "pixels" in batch:
            batch["pixels"] = augmented(batch["pixels"], self._recipe.augmentation)
        outputs = self.classifier(batch)
        on_device = outputs[0].logits.new_tensor
        losses = [
            joint_loss(
                output,
                allowed=on_device(self._targets.allowed[chosen]).bool(),
                weights=on_device(self._evidence[chosen] / self._evidence.mean()),
                ratings=on_device(self._targets.ratings[chosen]),
                log_shares=on_device(self._log_shares),
                options=self._recipe.objective,
            )
            + part.penalty() / float(self._evidence.sum())
            for part, output in zip(self.classifier.parts, outputs, strict=True)
        ]
        return torch.stack(losses).sum()


def fit(
    build: Callable[[], Classifier],
    recipe: Recipe,
    inputs: Inputs,
    targets: Targets,
    *,
    training: np.ndarray,
    validation: np.ndarray | None = None,
    checkpoints: Path | None = None,
    progress: bool = True,
) -> Fitted:
    """Train a classifier from `build` on the rows `training` of `inputs` and `targets`.

    The rows `validation` choose the epoch and calibrate it; if the recipe says so, it is then refitted on both.
    `checkpoints` starts the names of the files from which an interrupted call resumes.
    """

    def train(
        stage: str, rows: np.ndarray, loss: Callable[[Classifier], float] | None = None, epochs: int | None = None
    ) -> tuple[Classifier, int]:
        torch.manual_seed(recipe.schedule.seed)
        classifier = build()
        classifier.adapt(inputs, rows)
        with progress_bar(stage, shown=progress) as advance:
            return classifier, run_epochs(
                _Objective(classifier, recipe, inputs, targets, rows),
                len(rows),
                recipe.schedule,
                validation_loss=(lambda: loss(classifier)) if loss else None,
                stop_after=epochs,
                checkpoint=checkpoints and checkpoints.with_name(f"{checkpoints.name}-{stage.lower()}"),
                advance=advance,
            )

    if validation is None or not len(validation):
        classifier, epochs = train("Training", training)
        return Fitted(classifier, Calibration(), epochs, None)
    truth = targets.allowed[validation], targets[validation].evidence(recipe.tempering)

    def calibrated_loss(classifier: Classifier) -> float:
        """The plain loss rises with overconfidence, which calibration cures, long before answers get worse."""
        return float(scaled_losses(classifier.predict(inputs, validation).logits, *truth).min())

    classifier, epochs = train("Training", training, calibrated_loss)
    validated = classifier.predict(inputs, validation)
    if recipe.refit:
        classifier, _ = train("Refitting", np.union1d(training, validation), epochs=epochs)
    return Fitted(classifier, Calibration.fitted(validated.logits, *truth), epochs, validated)
