"""Eq. 5 of the dual-branch paper within one clip, in a form that ratings can train through.

`measures.learning_state` computes the same score over a whole lesson, without PyTorch.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from lessonlens.lesson.settings import Scoring

FACTORS = Scoring()


class ClipScore(nn.Module):
    weights: Tensor
    tires: Tensor

    def __init__(self, labels: Sequence[str], weights: Mapping[str, float], *, modulation: bool) -> None:
        super().__init__()
        self.modulation = modulation
        self.register_buffer("weights", torch.tensor([weights.get(label, 0.0) for label in labels]), persistent=False)
        self.register_buffer("tires", torch.tensor([label == "writing" for label in labels]), persistent=False)
        self.log_emphasis = nn.Parameter(torch.zeros(()))

    def attention(self, probabilities: Tensor) -> Tensor:
        """a_t (batch, frames), which favours frames where the behaviour changes. Frames are evenly spaced."""
        change = probabilities.diff(dim=1, prepend=probabilities[:, :1]).abs().sum(dim=-1)
        return (self.log_emphasis.exp() * change).softmax(dim=1)

    def forward(self, probabilities: Tensor, times_s: Tensor) -> Tensor:
        """Map (batch, frames, labels) and (batch, frames) to S_t (batch, frames)."""
        terms = self.weights * probabilities
        if not self.modulation:
            return terms.sum(dim=-1)
        top = probabilities.argmax(dim=-1)
        starts_run = top.diff(dim=1, prepend=top[:, :1] - 1) != 0
        held_s = times_s - times_s.where(starts_run, -torch.inf).cummax(dim=1).values
        consistency = torch.where(held_s >= FACTORS.consistency_after_s - 1e-4, FACTORS.consistency_factor, 1)
        tired = ((held_s - FACTORS.duration_from_s) / (FACTORS.duration_to_s - FACTORS.duration_from_s)).clamp(0, 1)
        alpha = consistency * (1 - (1 - FACTORS.duration_factor) * tired * self.tires[top])
        return (terms.sum(dim=-1) + (alpha - 1) * terms.gather(-1, top[..., None])[..., 0]).clamp(-1, 1)
