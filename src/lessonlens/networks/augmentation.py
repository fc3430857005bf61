"""ACR's augmentations. Each is drawn once per chunk."""

import math

import torch
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion

JOLT = math.radians(5) * torch.tensor([1.0, 1, -1, -1, -1, -1, 1, 1])


class Augmentation(Frozen):
    """The probability of each; the defaults are the paper's."""

    flip: Proportion = 0.2
    brightness: Proportion = 0.2
    jolt: Proportion = 0.1  # a run of frames tilts one way and the other, as when the camera is knocked
    zoom: Proportion = 0.1  # of one frame
    reframe: Proportion = 0.0  # not in the paper: the whole chunk is moved and magnified


def augmented(pixels: Tensor, chances: Augmentation) -> Tensor:
    """Alter chunks (batch, frames, 3, height, width), from 0 to 1, at random."""
    batch, frames, _, height, width = pixels.shape

    def drawn(chance: float) -> Tensor:
        return torch.rand(batch, 1) < chance

    def between(low: float, high: float) -> Tensor:
        return torch.empty(batch, 1).uniform_(low, high)

    def since_some_frame() -> Tensor:
        return torch.arange(frames) - torch.randint(frames, (batch, 1))

    step = since_some_frame()
    jolted = drawn(chances.jolt) & (step >= 0) & (step < len(JOLT))
    angle = jolted * between(-1, 1).sign() * JOLT[step.clamp(0, len(JOLT) - 1)]
    reframed = drawn(chances.reframe)
    scale = torch.where(drawn(chances.zoom) & (since_some_frame() == 0), between(0.9, 1.1), 1)
    scale = scale * torch.where(reframed, between(0.65, 1.05), 1)
    shift_x, shift_y = ((reframed * between(-0.2, 0.2)).expand(batch, frames) for _ in range(2))
    mirror = torch.where(drawn(chances.flip), -1, 1)
    cos, sin = scale * angle.cos(), scale * angle.sin()
    # The grid runs from -1 to 1 both ways, so a rotation must allow for the aspect ratio.
    rows = [mirror * cos, -sin * height / width, shift_x, mirror * sin * width / height, cos, shift_y]
    matrices = torch.stack(rows, dim=-1).view(-1, 2, 3).to(pixels.device)
    grid = nn.functional.affine_grid(matrices, [batch * frames, 3, height, width], align_corners=False)
    moved = nn.functional.grid_sample(pixels.flatten(0, 1), grid, padding_mode="reflection", align_corners=False)
    gain = torch.where(drawn(chances.brightness), between(0.8, 1.2), 1).to(pixels.device)
    return (moved.view(pixels.shape) * gain[..., None, None, None]).clamp(0, 1)
