"""What all networks share: how they name their inputs, and what they return."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Output(NamedTuple):
    logits: Tensor  # (batch, labels)
    auxiliary: Tensor | None = None  # (batch, labels): the logits of a head that only helps training
    score: Tensor | None = None  # (batch,): the learning-state score


class Network(nn.Module):
    """`forward` takes the inputs named in `reads`, in that order, and returns an `Output`."""

    reads: tuple[str, ...]

    def penalty(self) -> Tensor | float:
        """The negative log prior of the weights, for a network that has one."""
        return 0.0


class Standardise(nn.Module):
    """Centre and scale the last axis of a frozen encoder's features, which mostly point the same way."""

    mean: Tensor
    spread: Tensor

    def __init__(self, source: str, width: int) -> None:
        super().__init__()
        self.source = source
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def adapt(self, features: Tensor) -> None:
        variance, mean = torch.var_mean(features.flatten(0, -2), dim=0, correction=0)
        self.mean.copy_(mean)
        # Halfway to the mean variance, so that a channel that barely varied in training cannot blow up later.
        self.spread.copy_(((variance + variance.mean()) / 2).sqrt().clamp(min=1e-5))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread
