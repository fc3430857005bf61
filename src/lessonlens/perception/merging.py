"""Let SigLIP merge patches that look alike, after Bolya et al., "Token Merging: Your ViT But Faster" (ICLR 2023).

Most of a person's crop is wall, board and desk, which a few tokens describe as well as many.
"""

from typing import Any

import torch
from torch import Tensor, nn

# How far through the layers, and what share of the tokens is merged away there. Merging earlier strays further.
MERGES = ((0.35, 0.42), (0.6, 0.35), (0.8, 0.2))


def embed_merging(tower: Any, pixels: Tensor) -> Tensor:
    """What SigLIP's vision `tower` would answer, nearly, for under two thirds of the work."""
    layers = tower.encoder.layers
    shares = {int(depth * len(layers)): share for depth, share in MERGES}
    tokens, count = tower.embeddings(pixels), tower.embeddings.num_patches
    sizes, bias = torch.ones_like(tokens[..., :1]), None
    for index, layer in enumerate(layers):
        normalised = layer.layer_norm1(tokens)
        tokens = tokens + layer.self_attn(normalised, bias)[0]
        if fewer := int(shares.get(index, 0) * count):
            tokens, sizes = merged(tokens, sizes, layer.self_attn.k_proj(normalised), fewer)
            # A token draws as much attention as all the patches in it would.
            count, bias = count - fewer, sizes.log().transpose(1, 2)[:, None]
        tokens = tokens + layer.mlp(layer.layer_norm2(tokens))
    tokens, head = tower.post_layernorm(tokens), tower.head
    probe = head.probe.expand(tokens.shape[0], -1, -1)
    pooled = head.attention(probe, tokens, tokens, key_padding_mask=sizes[..., 0].log())[0][:, 0]
    embedding: Tensor = pooled + head.mlp(head.layernorm(pooled))
    return embedding


def merged(tokens: Tensor, sizes: Tensor, keys: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Fold into the odd tokens the `count` even ones whose keys are most like theirs. `sizes` counts patches."""
    keys = nn.functional.normalize(keys, dim=-1)
    likeness, partners = (keys[:, ::2] @ keys[:, 1::2].transpose(1, 2)).max(dim=-1)
    order = likeness.argsort(dim=-1, descending=True)
    totals = torch.cat([tokens * sizes, sizes], dim=-1)
    even = totals[:, ::2][torch.arange(tokens.shape[0], device=tokens.device)[:, None], order]
    odd = totals[:, 1::2]
    takes = partners.gather(1, order[:, :count])[:, None] == torch.arange(odd.shape[1], device=tokens.device)[:, None]
    totals = torch.cat([even[:, count:], odd + takes.to(tokens.dtype) @ even[:, :count]], dim=1)
    return totals[..., :-1] / totals[..., -1:], totals[..., -1:]
