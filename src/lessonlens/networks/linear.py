"""The quick baseline: text prompts, and a linear correction to them that stays small unless the examples insist."""

import math
from typing import Literal

import torch
from pydantic import PositiveFloat
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen
from lessonlens.networks.base import Network, Output, Standardise

PROMPT_SHARPNESS = 50.0  # logits per unit of cosine similarity
BIAS_FREEDOM = 2.0
TRUST_FREEDOM = 0.5
# The parameters are kept this much smaller than their effect, so that they learn at the other networks' rates.
GAIN, TRUST_GAIN = 20.0, 100.0


class LinearOptions(Frozen):
    architecture: Literal["linear"] = "linear"
    freedom: PositiveFloat = 5.0  # the prior's standard deviation of the correction to a typical logit


class LinearHead(Network):
    """`prompts` (labels, width) are the labels' text embeddings, or zeros for an encoder that reads no text."""

    reads = ("semantics",)
    prompts: Tensor

    def __init__(self, options: LinearOptions, *, prompts: Tensor) -> None:
        super().__init__()
        n_labels, width = prompts.shape
        self.scale = options.freedom / math.sqrt(width)
        self.register_buffer("prompts", prompts.clone())
        self.standardise = Standardise("semantics", width)
        self.weight = nn.Parameter(torch.zeros(n_labels, width))
        self.bias = nn.Parameter(torch.zeros(n_labels))
        self.distrust = nn.Parameter(torch.zeros(()))  # grows when the labels are codes that mean nothing as text

    def forward(self, semantics: Tensor) -> Output:
        """Map unit embeddings (batch, frames, width) to logits."""
        clip = semantics.mean(dim=1)
        # Centred, as some phrases are near every picture of a classroom.
        by_prompts = (
            PROMPT_SHARPNESS * (1 - TRUST_GAIN * self.distrust) * (clip - self.standardise.mean) @ self.prompts.T
        )
        correction = self.scale * self.standardise(clip) @ self.weight.T + BIAS_FREEDOM * self.bias
        return Output(by_prompts + GAIN * correction)

    def penalty(self) -> Tensor:
        correction = GAIN**2 * (self.weight.square().sum() + self.bias.square().sum())
        return (correction + (TRUST_GAIN * self.distrust / TRUST_FREEDOM) ** 2) / 2
