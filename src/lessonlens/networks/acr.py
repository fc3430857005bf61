"""The three networks of Rafique et al. (PLoS ONE 17(2), 2022). The paper gives no filter counts; these are ours."""

from itertools import pairwise
from typing import Annotated, Literal

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from lessonlens.lesson.settings import Frozen, Proportion
from lessonlens.networks.base import Network, Output, Standardise

STRIDES_3D = ((1, 2, 2), (2, 2, 2), (1, 1, 1), (2, 2, 2), (2, 2, 2), (2, 2, 2), (2, 2, 2))
DROPOUT_AFTER = (0, 2)


class Cnn3dOptions(Frozen):
    architecture: Literal["3dcnn"] = "3dcnn"
    filters: Annotated[tuple[PositiveInt, ...], Field(min_length=7, max_length=7)] = (16, 32, 32, 64, 64, 128, 128)
    dense: PositiveInt = 256
    dropout: Proportion = 0.5
    normalise: bool = False  # not in the paper; it lets the network train in minutes


class ConvLstmOptions(Frozen):
    architecture: Literal["convlstm"] = "convlstm"
    filters: Annotated[tuple[PositiveInt, ...], Field(min_length=4, max_length=4)] = (16, 32, 64, 64)
    dense: tuple[PositiveInt, PositiveInt] = (256, 64)
    dropout: Proportion = 0.5
    normalise: bool = False


class CnnLstmOptions(Frozen):
    architecture: Literal["cnn-lstm"] = "cnn-lstm"
    width: PositiveInt = 256
    dropout: Proportion = 0.5


def _norm(channels: int, wanted: bool) -> nn.Module:
    # Per clip rather than per batch, so that it works with the paper's batches of one.
    return nn.GroupNorm(1, channels) if wanted else nn.Identity()


class Cnn3d(Network):
    """Seven 3D convolutions that shrink the chunk by strides alone. `shape` is its frames, height and width."""

    reads = ("pixels",)

    def __init__(self, options: Cnn3dOptions, *, n_labels: int, shape: tuple[int, int, int]) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        left = torch.tensor(shape)
        for index, (before, after) in enumerate(pairwise((3, *options.filters))):
            convolution = nn.Conv3d(before, after, 3, STRIDES_3D[index], padding=1)
            nn.init.kaiming_normal_(convolution.weight)  # the default start fades to nothing over seven layers
            self.convolutions.extend([convolution, _norm(after, options.normalise), nn.ReLU()])
            if index in DROPOUT_AFTER:
                self.convolutions.append(nn.Dropout(options.dropout))
            left = -(-left // torch.tensor(STRIDES_3D[index]))
        flat = options.filters[-1] * int(left.prod())
        self.head = nn.Sequential(nn.Linear(flat, options.dense), nn.ReLU(), nn.Linear(options.dense, n_labels))

    def forward(self, pixels: Tensor) -> Output:
        """Map (batch, frames, 3, height, width), from 0 to 1, to logits."""
        chunk = (pixels.transpose(1, 2) - 0.5).contiguous(memory_format=torch.channels_last_3d)
        return Output(self.head(self.convolutions(chunk).flatten(1)))


class ConvLstmLayer(nn.Module):
    """An LSTM whose matrix products are 3x3 convolutions, followed by sub-sampling."""

    def __init__(self, before: int, after: int, *, normalise: bool) -> None:
        super().__init__()
        self.from_input = nn.Sequential(nn.Conv2d(before, 4 * after, 3, padding=1), _norm(4 * after, normalise))
        self.from_state = nn.Conv2d(after, 4 * after, 3, padding=1, bias=False)

    def forward(self, maps: Tensor) -> Tensor:
        """Map (frames, batch, before, height, width) to (frames, batch, after, height / 2, width / 2)."""
        drives = self.from_input(maps.flatten(0, 1)).unflatten(0, maps.shape[:2])
        cell, states = torch.zeros(()), list[Tensor]()  # every chunk starts from nothing
        for drive in drives:
            gates = drive + self.from_state(states[-1]) if states else drive
            admit, keep, emit, candidate = gates.chunk(4, dim=1)
            cell = (keep + 1).sigmoid() * cell + admit.sigmoid() * candidate.tanh()  # the 1 starts it remembering
            states.append(emit.sigmoid() * cell.tanh())
        return torch.stack([nn.functional.max_pool2d(state, 2) for state in states])


class ConvLstm(Network):
    reads = ("pixels",)

    def __init__(self, options: ConvLstmOptions, *, n_labels: int, shape: tuple[int, int, int]) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(ConvLstmLayer(*widths, normalise=options.normalise) for widths in pairwise((3, *options.filters)))
        )
        flat, (first, second) = options.filters[-1] * (shape[1] // 16) * (shape[2] // 16), options.dense
        self.head = nn.Sequential(
            _norm(flat, options.normalise),
            nn.Dropout(options.dropout),
            *(nn.Linear(flat, first), nn.ReLU(), nn.Linear(first, second), nn.ReLU(), nn.Linear(second, n_labels)),
        )

    def forward(self, pixels: Tensor) -> Output:
        """Map (batch, frames, 3, height, width), from 0 to 1, to the logits after the last frame."""
        return Output(self.head(self.layers(pixels.transpose(0, 1) - 0.5)[-1].flatten(1)))


class CnnLstm(Network):
    """An LSTM over what a frozen image encoder saw in each frame."""

    reads = ("semantics",)

    def __init__(self, options: CnnLstmOptions, *, n_labels: int, encoder_width: int) -> None:
        super().__init__()
        self.prepare = nn.Sequential(Standardise("semantics", encoder_width), nn.Dropout(options.dropout))
        self.lstm = nn.LSTM(encoder_width, options.width, batch_first=True)
        self.head = nn.Linear(options.width, n_labels)

    def forward(self, semantics: Tensor) -> Output:
        """Map (batch, frames, encoder width) to the logits after the last frame."""
        states, _ = self.lstm(self.prepare(semantics))
        return Output(self.head(states[:, -1]))
