"""From logits to answers: how sure a model may sound, and when it says `uncertain`."""

from typing import Self

import numpy as np
import torch
from pydantic import PositiveFloat
from torch import Tensor

from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.losses import surprise

SCALES = 2 ** torch.linspace(-3, 1, 33)  # a small validation set without mistakes must not make a model boastful
ABOVE_CHANCE = 0.01
DEFAULT_THRESHOLD = 0.5
MOST_RIGHT_ANSWERS_LOST = 0.02
NO_ANSWER = -1


class Calibration(Frozen):
    scale: PositiveFloat = 1.0
    threshold: Proportion = DEFAULT_THRESHOLD

    @classmethod
    def fitted(cls, logits: Tensor, allowed: np.ndarray, weights: np.ndarray) -> Self:
        """Fit on validation examples. It gives up only where answers are wrong over twice as often as right."""
        scale = float(SCALES[scaled_losses(logits, allowed, weights).argmin()])
        confidence, answers = (values.numpy() for values in (scale * logits).softmax(dim=1).max(dim=1))
        order = confidence.argsort()
        confidence, right = confidence[order], allowed[order, answers[order]]
        lost = right.cumsum()
        gains = (~right).cumsum() - 2 * lost
        gains[(lost > MOST_RIGHT_ANSWERS_LOST * right.sum()) | (confidence >= DEFAULT_THRESHOLD)] = 0
        return cls(scale=scale, threshold=float(confidence[gains.argmax()]) if gains.max() > 0 else 0)

    def probabilities(self, logits: Tensor) -> np.ndarray:
        return (self.scale * logits).softmax(dim=1).numpy()

    def answers(self, probabilities: np.ndarray) -> np.ndarray:
        """The column of each row's label, or `NO_ANSWER`."""
        threshold = max(self.threshold, 1 / probabilities.shape[1] + ABOVE_CHANCE)
        return np.where(probabilities.max(axis=1) > threshold, probabilities.argmax(axis=1), NO_ANSWER)


def scaled_losses(logits: Tensor, allowed: np.ndarray, weights: np.ndarray) -> Tensor:
    """The mean cross-entropy at each of `SCALES`."""
    return surprise(SCALES[:, None, None] * logits, torch.tensor(allowed)) @ torch.tensor(weights / weights.sum())
