"""STNA (Cai et al. 2025): a residual head, filtered neighbourhood aggregation and two contrastive losses.

Labels are class numbers, and `UNLABELLED` where there is none.
"""

from typing import Literal, NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion

UNLABELLED = -1
Filter = Literal["majority", "literal", "none"]


class StnaOptions(Frozen):
    neighbours: PositiveInt = 8
    alpha: Proportion = 0.5  # the neighbours' share in a prototype
    beta: NonNegativeFloat = 0.35  # the weight of the supervised loss
    tau_u: PositiveFloat = 0.25
    tau_s: PositiveFloat = 0.07
    filter: Filter = "majority"


class ResidualHead(nn.Module):
    """Maps features (..., width) to unit vectors. Untrained, it changes no direction."""

    def __init__(self, width: int) -> None:
        super().__init__()
        last = nn.Linear(width, width)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.mlp = nn.Sequential(nn.Linear(width, width), nn.GELU(), last)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(features + self.mlp(features), dim=-1)


class Bank(NamedTuple):
    """The embeddings among which neighbours are sought. None comes from the anchor's own source."""

    vectors: Tensor
    labels: Tensor
    sources: Tensor

    def prototypes_of(self, anchors: Tensor, labels: Tensor, sources: Tensor, options: StnaOptions) -> Tensor:
        similarities = (anchors.detach() @ self.vectors.T).masked_fill_(sources[:, None] == self.sources, -torch.inf)
        similarities, rows = similarities.topk(min(options.neighbours, len(self.vectors)))
        kept = kept_neighbours(labels, self.labels[rows], similarities, options.filter)
        return prototypes(anchors, self.vectors[rows], kept, options.alpha)


def kept_neighbours(labels: Tensor, theirs: Tensor, similarities: Tensor, rule: Filter) -> Tensor:
    """Which neighbours (anchors, n) count, given the anchors' `labels` and `theirs`. Minus infinity marks none."""
    exists = similarities.isfinite()
    if rule == "none":
        return exists
    is_free = exists & (theirs == UNLABELLED)
    votes = exists[..., None] & (theirs[..., None] == torch.arange(max(int(theirs.max()), 0) + 1).to(theirs))
    counts, closeness = votes.sum(dim=1), torch.where(votes, similarities[..., None], 0).sum(dim=1)
    most = counts.amax(dim=1, keepdim=True)
    commonest = closeness.masked_fill(counts < most, -torch.inf).argmax(dim=1)  # the first of equals
    is_labelled = labels != UNLABELLED
    agrees = exists & (theirs == torch.where(is_labelled, labels, commonest)[:, None])
    is_outvoted = most > (0 if rule == "literal" else theirs.shape[1] / 2)
    return agrees | (is_free & (is_labelled[:, None] | ~is_outvoted))


def prototypes(anchors: Tensor, neighbours: Tensor, kept: Tensor, alpha: float) -> Tensor:
    """Eq. 3: anchors (n, width) moved towards the mean of their kept neighbours (n, count, width)."""
    count = kept.sum(dim=1, keepdim=True)
    mean = (neighbours * kept[..., None]).sum(dim=1) / count.clamp(min=1)
    return nn.functional.normalize(torch.where(count > 0, torch.lerp(anchors, mean, alpha), anchors), dim=-1)


def contrastive_loss(vectors: Tensor, identities: Tensor, temperature: float) -> Tensor:
    """Each vector should be nearer to those of its identity, of which it has at least one, than to the others."""
    if not len(vectors):
        return vectors.sum()
    itself = torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    log_shares = (vectors @ vectors.T / temperature).masked_fill(itself, -torch.inf).log_softmax(dim=1)
    positive = (identities[:, None] == identities) & ~itself
    return -(log_shares.masked_fill(~positive, 0).sum(dim=1) / positive.sum(dim=1)).mean()


def stna_loss(views: Tensor, shifted: Tensor, labels: Tensor, options: StnaOptions) -> Tensor:
    """Eq. 5, for the embeddings and the prototypes (batch, 2, width) of two views of each sample."""
    samples = torch.arange(len(labels), device=labels.device).repeat_interleave(2)
    is_labelled = labels != UNLABELLED
    supervised = contrastive_loss(
        views[is_labelled].flatten(0, 1), labels[is_labelled].repeat_interleave(2), options.tau_s
    )
    return contrastive_loss(shifted.flatten(0, 1), samples, options.tau_u) + options.beta * supervised
