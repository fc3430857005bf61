"""The frequency branch of the dual-branch network: a DCT over space and an STFT over time."""

import math

import torch
from torch import Tensor, nn

BAND_STARTS = (3 / 14, 7 / 14, 1.0)  # of the second, third and fourth band: the index sum u + v over the map's side
WINDOW, HOP = 4, 2


def dct_matrix(side: int) -> Tensor:
    """The orthonormal DCT-II, so that its transpose inverts it."""
    index = torch.arange(side)
    matrix = torch.cos(math.pi / side * index[:, None] * (index + 0.5))
    return nn.functional.normalize(matrix, dim=1)


class BandGates(nn.Module):
    """One of the two subnets. It gates each band apart, as one gate per channel would commute with the DCT."""

    bands: Tensor

    def __init__(self, width: int, bands: Tensor) -> None:
        super().__init__()
        self.register_buffer("bands", bands.float(), persistent=False)  # (2, side, side) masks
        self.project = nn.Conv2d(width, width // 2, 1, bias=False)
        self.gates = nn.Linear(width, width)

    def forward(self, spectrum: Tensor) -> Tensor:
        """Map (n, width, side, side) to (n, width / 2, side, side), zero outside this subnet's bands."""
        projected: Tensor = self.project(spectrum)
        magnitudes = torch.einsum("ncuv,buv->ncb", projected.abs(), self.bands) / self.bands.sum(dim=(1, 2))
        gates = self.gates(magnitudes.flatten(1)).sigmoid().view_as(magnitudes)
        return projected * torch.einsum("ncb,buv->ncuv", gates, self.bands)


class PhaseAttention(nn.Module):
    """Eq. 3: weigh the windows of an STFT along time by their phases, and return to the time domain."""

    window: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("window", torch.hann_window(WINDOW), persistent=False)
        bins = WINDOW // 2 + 1
        self.attention = nn.Sequential(nn.Linear(2 * bins * width, width), nn.GELU(), nn.Linear(width, 1, bias=False))

    def forward(self, spectra: Tensor) -> Tensor:
        """Keep the shape (batch, frames, width, side, side). Too few frames for one window pass unchanged."""
        frames = spectra.shape[1]
        if frames < WINDOW:
            return spectra
        series = spectra.movedim(1, -1)
        windows = torch.stft(series.reshape(-1, frames), WINDOW, HOP, window=self.window, return_complex=True)
        windows = windows.unflatten(0, series.shape[:-1])  # (batch, width, side, side, bins, windows)
        phases = torch.view_as_real(windows / (windows.abs() + 1e-4)).mean(dim=(2, 3))
        shares = self.attention(phases.movedim(3, 1).flatten(2))[..., 0].softmax(dim=-1)
        weighted = windows * (shares * shares.shape[1])[:, None, None, None, None]
        restored = torch.istft(weighted.flatten(0, 3), WINDOW, HOP, window=self.window, length=frames)
        return restored.reshape(series.shape).movedim(-1, 1)


class FrequencyBranch(nn.Module):
    dct: Tensor

    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        self.register_buffer("dct", dct_matrix(side), persistent=False)
        index = torch.arange(side)
        band = torch.bucketize((index[:, None] + index + 1e-3) / side, torch.tensor(BAND_STARTS))
        masks = band == torch.arange(4)[:, None, None]
        self.low, self.high = BandGates(width, masks[:2]), BandGates(width, masks[2:])
        self.phase = PhaseAttention(width)

    def forward(self, maps: Tensor) -> Tensor:
        """Map the middle level (batch, frames, width, side, side) to F_freq of the same shape."""
        spectrum = self.dct @ maps.flatten(0, 1) @ self.dct.T  # Eq. 2
        gated = torch.cat([self.low(spectrum), self.high(spectrum)], dim=1)  # F_FSA
        filtered: Tensor = self.dct.T @ self.phase(gated.view(maps.shape)) @ self.dct
        return filtered
