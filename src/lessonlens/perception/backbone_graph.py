"""Any Hugging Face image or video model, reduced to the outputs that trained networks read."""

import math
from typing import Any

import torch
from torch import Tensor, nn


def frame_tokens(hidden: Tensor, frames: int) -> Tensor:
    """TimeSformer's clip token and each frame's mean token. It orders tokens by patch first, and then by frame."""
    patches = hidden[:, 1:].reshape(hidden.shape[0], -1, frames, hidden.shape[2])
    return torch.cat([hidden[:, :1], patches.mean(dim=1)], dim=1)


class VideoTokens(nn.Module):
    """Map clips (batch, frames, side, side, 3) to tokens (batch, frames + 1, width)."""

    def __init__(self, model: Any, pixels: nn.Module) -> None:
        super().__init__()
        if model.config.attention_type == "space_only":
            raise ValueError("its space_only attention does not relate frames; choose a divided_space_time model")
        self.model, self.pixels = model, pixels

    def forward(self, clips: Tensor) -> Tensor:
        frames, side = self.model.config.num_frames, self.model.config.image_size
        normalised = self.pixels(clips.reshape(-1, side, side, 3)).reshape(-1, frames, 3, side, side)
        return frame_tokens(self.model(pixel_values=normalised).last_hidden_state, frames)


class EmbeddingAndMaps(nn.Module):
    """Map pictures (batch, side, side, 3) to unit embeddings and three maps (batch, h, w, ·), from low to high."""

    def __init__(self, model: Any, pixels: nn.Module) -> None:
        super().__init__()
        self.model, self.pixels = model, pixels

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        reads_text = hasattr(self.model, "get_text_features")
        see = self.model.get_image_features if reads_text else self.model
        seen = see(pixel_values=self.pixels(pictures), output_hidden_states=True)
        states = seen.hidden_states
        is_convolutional = states[-1].ndim == 4
        if is_convolutional:
            maps = [state.permute(0, 2, 3, 1) for state in states[-3:]]
        else:
            depth = len(states) - 1
            maps = [_as_map(states[index]) for index in (depth // 2, 3 * depth // 4)] + [
                _as_map(seen.last_hidden_state)
            ]
        # A plain transformer's pooler is often untrained, so its class token stands for the picture.
        embedding = seen.pooler_output.flatten(1) if reads_text or is_convolutional else seen.last_hidden_state[:, 0]
        # Some positions hold values hundreds of times larger than the rest, and would drown them.
        return nn.functional.normalize(embedding), *(
            nn.functional.layer_norm(one, [int(one.shape[-1])]) for one in maps
        )


def _as_map(tokens: Tensor) -> Tensor:
    """Class and register tokens come before the patches."""
    side = math.isqrt(int(tokens.shape[1]))
    return tokens[:, -side * side :].reshape(-1, side, side, int(tokens.shape[2]))
