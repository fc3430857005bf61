"""The losses. `allowed` (batch, labels) marks the right label of each sample, or several if any of them will do."""

from typing import Literal

import torch
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.base import Output

AUXILIARY_WEIGHT = 0.3
CLASS_WEIGHT, RATING_WEIGHT = 0.6, 0.4  # Eq. 6 of the dual-branch paper


class LossOptions(Frozen):
    loss: Literal["softmax", "bce"] = "softmax"  # TBRNet's Eq. 16 is bce
    smoothing: Proportion = 0.0
    balance: Proportion = 0.5  # 1 makes every label equally likely beforehand; 0 keeps the shares of the examples


def surprise(logits: Tensor, allowed: Tensor) -> Tensor:
    """The cross-entropy of each sample."""
    return -logits.log_softmax(dim=-1).masked_fill(~allowed, -torch.inf).logsumexp(dim=-1)


def classification_loss(logits: Tensor, allowed: Tensor, options: LossOptions) -> Tensor:
    """The loss of each sample."""
    if options.loss == "bce":
        targets = allowed / allowed.sum(dim=-1, keepdim=True)
        return nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").mean(dim=-1)
    return torch.lerp(surprise(logits, allowed), -logits.log_softmax(dim=-1).mean(dim=-1), options.smoothing)


def rating_loss(scores: Tensor, ratings: Tensor) -> Tensor:
    """The mean squared error over the samples whose rating is not NaN, and 0 if there are none."""
    rated = ~ratings.isnan()
    return (scores[rated] - ratings[rated]).square().sum() / rated.sum().clamp(min=1)


def joint_loss(
    output: Output, *, allowed: Tensor, weights: Tensor, ratings: Tensor, log_shares: Tensor, options: LossOptions
) -> Tensor:
    """The loss of a batch.

    The labels' `log_shares` are added to the logits here and not in use, so the network need not learn to favour
    common labels (logit adjustment). Unlike weighting, that still works once the examples are all fitted.
    """

    def mean_loss(logits: Tensor) -> Tensor:
        return (weights * classification_loss(logits + options.balance * log_shares, allowed, options)).mean()

    loss = mean_loss(output.logits)
    if output.auxiliary is not None:
        loss = loss + AUXILIARY_WEIGHT * mean_loss(output.auxiliary)
    return loss if output.score is None else CLASS_WEIGHT * loss + RATING_WEIGHT * rating_loss(output.score, ratings)
