"""TBRNet (Electronics 2026, 15(2), 460). docs/papers/tbrnet.md lists where this departs from the printed equations."""

import math
from typing import Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.base import Network, Output, Standardise

MAX_SHARPNESS = 100.0


class TBRNetOptions(Frozen):
    architecture: Literal["tbrnet"] = "tbrnet"
    width: PositiveInt = 256
    heads: PositiveInt = 8
    cca_layers: PositiveInt = 4
    decoder_layers: PositiveInt = 3
    dropout: Proportion = 0.1
    # The ablations of Tables 4 and 5.
    cca: bool = True
    dqd: bool = True
    images: bool = True
    text: bool = True

    @model_validator(mode="after")
    def _heads_share_the_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


def _positions(frames: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.2 * torch.randn(frames + 1, width))


def _with_mean_first(tokens: Tensor) -> Tensor:
    return torch.cat([tokens.mean(dim=1, keepdim=True), tokens], dim=1)


class TemporalTokens(nn.Module):
    """X_t (batch, frames + 1, width). A video backbone gives its own clip token; an image model knows no time."""

    def __init__(self, options: TBRNetOptions, *, backbone_width: int, frames: int, video_backbone: bool) -> None:
        super().__init__()
        width = options.width
        self.video_backbone = video_backbone
        self.standardise = Standardise("motion", backbone_width)
        self.clip_token, self.frame_tokens = nn.Linear(backbone_width, width), nn.Linear(backbone_width, width)
        self.positions = _positions(frames, width)
        layers = [
            nn.TransformerEncoderLayer(width, options.heads, 4 * width, options.dropout, batch_first=True)
            for _ in range(0 if video_backbone else 2)
        ]
        self.mix_time = nn.Sequential(*layers)

    def forward(self, motion: Tensor) -> Tensor:
        motion = self.standardise(motion if self.video_backbone else _with_mean_first(motion))
        tokens = torch.cat([self.clip_token(motion[:, :1]), self.frame_tokens(motion[:, 1:])], dim=1)
        mixed: Tensor = self.mix_time(tokens + self.positions)
        return mixed


class CrossAttention(nn.Module):
    """Half a layer of CCA, Eq. 5 or 6, with the residual that keeps a stream from being replaced by the other."""

    def __init__(self, options: TBRNetOptions) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(options.width, options.heads, options.dropout, batch_first=True)
        self.norm = nn.LayerNorm(options.width)

    def forward(self, tokens: Tensor, other: Tensor) -> Tensor:
        updated: Tensor = self.norm(tokens + self.attention(tokens, other, other, need_weights=False)[0])
        return updated


class CollaborativeAttention(nn.Module):
    """Cascaded collaborative attention and gated fusion, Eq. 5 to 9. All shapes are (batch, frames + 1, width)."""

    def __init__(self, options: TBRNetOptions, *, frames: int) -> None:
        super().__init__()
        self.positions = _positions(frames, options.width)
        self.to_temporal = nn.ModuleList(CrossAttention(options) for _ in range(options.cca_layers))
        self.to_semantic = nn.ModuleList(CrossAttention(options) for _ in range(options.cca_layers))
        self.gate = nn.Linear(2 * options.width, options.width)
        self.out = nn.Linear(3 * options.width, options.width)

    def forward(self, temporal: Tensor, semantic: Tensor) -> Tensor:
        semantic = semantic + self.positions
        for to_temporal, to_semantic in zip(self.to_temporal, self.to_semantic, strict=True):
            temporal = to_temporal(temporal, semantic)  # Eq. 5
            semantic = to_semantic(semantic, temporal)  # Eq. 6
        gate = self.gate(torch.cat([temporal, semantic], dim=-1)).sigmoid()  # Eq. 7
        fused = gate * temporal + (1 - gate) * semantic  # Eq. 8
        final: Tensor = self.out(torch.cat([fused, temporal, semantic], dim=-1))  # Eq. 9
        return final


class TextMixture(nn.Module):
    """Eq. 10, with cosines taken in the encoder's own image-text space."""

    def __init__(self, *, text_width: int, width: int, sharpness: float) -> None:
        super().__init__()
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(min(sharpness, MAX_SHARPNESS))))
        self.project = nn.Linear(text_width, width)  # W_p

    def weights(self, semantics: Tensor, prompts: Tensor) -> Tensor:
        cosines = nn.functional.normalize(semantics.mean(dim=1), dim=-1) @ prompts.T
        return (self.log_sharpness.exp().clamp(max=MAX_SHARPNESS) * cosines).softmax(dim=-1)

    def forward(self, semantics: Tensor, prompts: Tensor) -> Tensor:
        mixture: Tensor = self.project(self.weights(semantics, prompts) @ prompts)
        return mixture


class GroupedHead(nn.Module):
    """Eq. 15: the logit of label k reads row k of (batch, labels, width) alone."""

    def __init__(self, *, n_labels: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(n_labels, width) / width)
        self.bias = nn.Parameter(torch.zeros(n_labels))

    def forward(self, decoded: Tensor) -> Tensor:
        return (nn.functional.gelu(decoded) * self.weight).sum(dim=-1) + self.bias


class QueryDecoder(nn.Module):
    """The dynamic query decoder, Eq. 12 to 15."""

    def __init__(self, options: TBRNetOptions, *, n_labels: int, text_width: int) -> None:
        super().__init__()
        width = options.width
        self.from_clip = nn.Linear(2 * width, width)  # W_q
        self.from_label = nn.Sequential(nn.Linear(text_width, width, bias=False), nn.LayerNorm(width))  # W_e
        self.norm = nn.LayerNorm(width)
        self.gate = nn.Linear(width, n_labels)  # W_a
        self.layers = nn.ModuleList(
            nn.TransformerDecoderLayer(width, options.heads, 4 * width, options.dropout, batch_first=True)
            for _ in range(options.decoder_layers)
        )
        self.head = GroupedHead(n_labels=n_labels, width=width)

    def base_queries(self, summary: Tensor, prototype: Tensor, prompts: Tensor) -> Tensor:
        """Eq. 12, as (batch, labels, width)."""
        shared = self.from_clip(torch.cat([summary, prototype], dim=-1))
        queries: Tensor = self.norm(shared[:, None] + self.from_label(prompts))
        return queries

    def decode(self, queries: Tensor, memory: Tensor) -> Tensor:
        """Eq. 14."""
        for layer in self.layers:
            queries = layer(queries, memory)
        return queries

    def forward(self, final: Tensor, summary: Tensor, prototype: Tensor, prompts: Tensor) -> Tensor:
        queries = self.gate(summary).sigmoid()[..., None] * self.base_queries(summary, prototype, prompts)  # Eq. 13
        logits: Tensor = self.head(self.decode(queries, final))
        return logits


class TBRNet(Network):
    """`prompts` (labels, text width) are unit text embeddings; `sharpness` is the encoder's own logit scale."""

    reads = ("motion", "semantics")
    prompts: Tensor

    def __init__(
        self,
        options: TBRNetOptions,
        *,
        prompts: Tensor,
        backbone_width: int,
        frames: int,
        video_backbone: bool = False,
        sharpness: float = MAX_SHARPNESS,
    ) -> None:
        super().__init__()
        (n_labels, text_width), width = prompts.shape, options.width
        has_cca, has_prototype = options.cca and options.images, options.dqd and options.images
        if options.dqd and not options.text:
            self.prompts = nn.Parameter(torch.randn(n_labels, text_width) / math.sqrt(text_width))
        else:
            self.register_buffer("prompts", prompts.clone())
        self.temporal = TemporalTokens(
            options, backbone_width=backbone_width, frames=frames, video_backbone=video_backbone
        )
        adapter = nn.Sequential(Standardise("semantics", text_width), nn.Linear(text_width, width))
        self.adapter = adapter if has_cca or has_prototype else None
        self.cca = CollaborativeAttention(options, frames=frames) if has_cca else None
        self.prototype_norm = nn.LayerNorm(width) if has_prototype else None
        mixture = TextMixture(text_width=text_width, width=width, sharpness=sharpness)
        self.mixture = mixture if has_prototype and options.text else None
        decoder = QueryDecoder(options, n_labels=n_labels, text_width=text_width)
        self.decoder = decoder if options.dqd else nn.Linear(width, n_labels)

    def forward(self, motion: Tensor, semantics: Tensor) -> Output:
        """Map backbone tokens (batch, frames or frames + 1, ·) and image embeddings (batch, frames, ·) to logits."""
        final = self.temporal(motion)
        adapted = self.adapter(_with_mean_first(semantics)) if self.adapter else semantics  # Eq. 4; X_c is token 0
        if self.cca:
            final = self.cca(final, adapted)
        summary = final.mean(dim=1)  # V_g
        if isinstance(self.decoder, nn.Linear):
            return Output(self.decoder(summary))
        prototype = torch.zeros_like(summary)
        if self.prototype_norm:
            from_text = self.mixture(semantics, self.prompts) if self.mixture else 0
            prototype = self.prototype_norm(adapted[:, 0] + from_text)  # Eq. 11
        return Output(self.decoder(final, summary, prototype, self.prompts))
