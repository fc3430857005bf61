"""The dual-branch network of Liu (2026). docs/papers/dual-branch.md lists where this departs from the paper."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.base import Network, Output, Standardise
from lessonlens.networks.clip_score import ClipScore
from lessonlens.networks.deformable import DeformableConvolution
from lessonlens.networks.frequency import FrequencyBranch

LEVELS = ("low", "middle", "high")
DILATIONS = (5, 3, 1)
FINE_MOVEMENTS = frozenset({"reading", "writing", "phone", "chin_on_hand"})  # these lean on the frequency branch


class DualBranchOptions(Frozen):
    architecture: Literal["dual-branch"] = "dual-branch"
    width: Annotated[int, Field(gt=0, multiple_of=4)] = 128
    grid: Annotated[int, Field(ge=4)] = 14  # the side of the middle map
    dropout: Proportion = 0.0  # of whole channels of the encoder's maps; not in the paper
    # The ablations of Table 2.
    scale_weights: bool = True
    frequency: bool = True
    fusion: Literal["attention", "concatenate"] = "attention"
    modulation: bool = True

    @property
    def sides(self) -> tuple[int, int, int]:
        return 2 * self.grid, self.grid, (self.grid + 1) // 2


class ScaleWeights(nn.Module):
    """Eq. 1, with a slope and an offset per level: the front rows start out favouring the low one."""

    def __init__(self) -> None:
        super().__init__()
        self.theta, self.beta = nn.Parameter(torch.tensor([-4.0, 0, 4])), nn.Parameter(torch.tensor([2.0, 0, -2]))

    def forward(self, height: Tensor) -> Tensor:
        """Map heights in the frame (batch,), 0 at its bottom, to weights (batch, 3)."""
        return nn.functional.normalize((self.theta * height[:, None] + self.beta).sigmoid(), p=1, dim=1)


class Level(nn.Module):
    def __init__(self, options: DualBranchOptions, *, name: str, encoder_width: int, dilation: int) -> None:
        super().__init__()
        self.grid = options.grid
        self.standardise = Standardise(name, encoder_width)
        self.dropout = nn.Dropout(options.dropout)
        self.project = nn.Linear(encoder_width, options.width)  # a 1x1 convolution, with the channels last
        self.deform = DeformableConvolution(options.width, dilation=dilation)
        self.norm = nn.GroupNorm(1, options.width)

    def forward(self, maps: Tensor) -> Tensor:
        """Map (batch, frames, side, side, encoder width) to (batch, frames, width, grid, grid)."""
        kept = self.dropout(torch.ones_like(maps[:, :1, :1, :1]))
        projected = self.project(self.standardise(maps) * kept).flatten(0, 1).permute(0, 3, 1, 2).contiguous()
        deformed = nn.functional.gelu(self.norm(projected + self.deform(projected)))
        resized: Tensor = nn.functional.interpolate(deformed, self.grid, mode="bilinear")
        return resized.view(*maps.shape[:2], *resized.shape[1:])


class AttentionFusion(nn.Module):
    """Eq. 4, and a mix of the branches that depends on what an auxiliary head expects."""

    is_fine: Tensor

    def __init__(self, width: int, labels: Sequence[str]) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, 4, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.auxiliary = nn.Linear(2 * width, len(labels))
        self.leaning = nn.Parameter(torch.zeros(len(labels)))
        self.register_buffer("is_fine", torch.tensor([label in FINE_MOVEMENTS for label in labels]), persistent=False)

    def spatial_share(self, expected: Tensor) -> Tensor:
        """g (n,) from the auxiliary head's probabilities (n, labels)."""
        beyond = 0.1 * self.leaning.sigmoid()
        return expected.detach() @ torch.where(self.is_fine, 0.4 - beyond, 0.6 + beyond)

    def forward(self, spatial: Tensor, frequency: Tensor) -> tuple[Tensor, Tensor]:
        """Map two sets of tokens (n, positions, width) to pooled features (n, width) and auxiliary logits."""
        attended = self.norm(spatial + self.attention(frequency, spatial, spatial, need_weights=False)[0])
        attended, frequency = attended.mean(dim=1), frequency.mean(dim=1)
        auxiliary = self.auxiliary(torch.cat([attended, frequency], dim=-1))
        share = self.spatial_share(auxiliary.softmax(dim=-1))[:, None]
        return share * attended + (1 - share) * frequency, auxiliary


class ConcatenationFusion(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(2 * width, width)

    def forward(self, spatial: Tensor, frequency: Tensor) -> tuple[Tensor, None]:
        return self.project(torch.cat([spatial, frequency], dim=-1).mean(dim=1)), None


class DualBranch(Network):
    """`weights` are the labels' weights in the score; `encoder_widths` are those of the three maps."""

    reads = (*LEVELS, "height", "times_s")

    def __init__(
        self,
        options: DualBranchOptions,
        *,
        labels: Sequence[str],
        weights: Mapping[str, float],
        encoder_widths: Sequence[int],
    ) -> None:
        super().__init__()
        width = options.width
        self.levels = nn.ModuleList(
            Level(options, name=name, encoder_width=encoder_width, dilation=dilation)
            for name, encoder_width, dilation in zip(LEVELS, encoder_widths, DILATIONS, strict=True)
        )
        self.scale_weights = ScaleWeights() if options.scale_weights else None
        self.frequency = FrequencyBranch(width, options.grid) if options.frequency else None
        if options.frequency:
            attends = options.fusion == "attention"
            self.fusion = AttentionFusion(width, labels) if attends else ConcatenationFusion(width)
        self.head = nn.Linear(width, len(labels))
        self.score = ClipScore(labels, weights, modulation=options.modulation)

    def frame_logits(self, maps: Sequence[Tensor], height: Tensor) -> tuple[Tensor, Tensor | None]:
        """The main and the auxiliary logits (batch, frames, labels)."""
        levels = torch.stack([level(one) for level, one in zip(self.levels, maps, strict=True)])
        weights = self.scale_weights(height) if self.scale_weights else height.new_full((len(height), 3), 1 / 3)
        spatial = torch.einsum("lbtchw,bl->btchw", levels, weights)  # F_spa
        if self.frequency is None:
            return self.head(spatial.mean(dim=(3, 4))), None
        tokens = (branch.flatten(0, 1).flatten(2).transpose(1, 2) for branch in (spatial, self.frequency(levels[1])))
        fused, auxiliary = self.fusion(*tokens)
        shape = (*spatial.shape[:2], -1)
        return self.head(fused).view(shape), None if auxiliary is None else auxiliary.view(shape)

    def forward(self, low: Tensor, middle: Tensor, high: Tensor, height: Tensor, times_s: Tensor) -> Output:
        """Classify three maps (batch, frames, side, side, ·) of one student, whose box is at `height` (batch,)."""
        logits, auxiliary = self.frame_logits((low, middle, high), height)
        probabilities = logits.softmax(dim=-1)
        attention = self.score.attention(probabilities)

        def pooled(per_frame: Tensor) -> Tensor:
            return (per_frame.log_softmax(dim=-1) + attention.log()[..., None]).logsumexp(dim=1)

        score = (attention * self.score(probabilities, times_s)).sum(dim=1)
        return Output(pooled(logits), None if auxiliary is None else pooled(auxiliary), score)
