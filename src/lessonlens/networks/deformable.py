"""DCNv4 deformable convolution. The original exists only as a CUDA kernel; this one runs anywhere."""

import torch
from torch import Tensor, nn

TAPS = 9


class DeformableConvolution(nn.Module):
    """A 3x3 layer whose taps move and are weighted anew at each position, without a softmax."""

    taps: Tensor

    def __init__(self, width: int, *, dilation: int, groups: int = 4) -> None:
        super().__init__()
        self.groups = groups
        steps = dilation * torch.arange(-1.0, 2)
        self.register_buffer("taps", torch.cartesian_prod(steps, steps), persistent=False)
        self.values, self.out = nn.Conv2d(width, width, 1), nn.Conv2d(width, width, 1)
        self.context = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.offsets, self.modulation = nn.Conv2d(width, groups * TAPS * 2, 1), nn.Conv2d(width, groups * TAPS, 1)
        for layer, start in ((self.offsets, 0), (self.modulation, 1 / TAPS)):  # it starts as a box filter
            nn.init.zeros_(layer.weight)
            nn.init.constant_(layer.get_parameter("bias"), start)

    def sample(self, values: Tensor, offsets: Tensor, modulation: Tensor) -> Tensor:
        """Sum each group's taps of `values` (n, width, h, w), displaced by `offsets` in pixels."""
        count, _, height, width = values.shape
        count *= self.groups
        size = values.new_tensor([width, height])
        centres = torch.cartesian_prod(torch.arange(height), torch.arange(width)).flip(1).to(values) + 0.5
        points = centres + self.taps[:, None] + offsets.reshape(count, TAPS, 2, -1).transpose(2, 3)
        grouped = values.reshape(count, -1, height, width)
        taken = nn.functional.grid_sample(grouped, 2 * points / size - 1, align_corners=False)
        return (taken * modulation.reshape(count, 1, TAPS, -1)).sum(dim=2).view(values.shape)

    def forward(self, maps: Tensor) -> Tensor:
        context = self.context(maps)
        mixed: Tensor = self.out(self.sample(self.values(maps), self.offsets(context), self.modulation(context)))
        return mixed
