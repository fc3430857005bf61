"""The rows of ACR's fault table that concern the networks. docs/papers/acr.md has the table."""

import pytest
import torch
from torch import nn

from lessonlens.networks.acr import Cnn3d, Cnn3dOptions, CnnLstm, CnnLstmOptions, ConvLstm, ConvLstmOptions
from lessonlens.networks.augmentation import Augmentation, augmented

NEVER = {"flip": 0, "brightness": 0, "jolt": 0, "zoom": 0}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def small(name):
    """A network, and four chunks for it."""
    if name == "cnn-lstm":
        return CnnLstm(CnnLstmOptions(width=16), n_labels=11, encoder_width=8).eval(), torch.randn(4, 3, 8)
    if name == "3dcnn":
        net = Cnn3d(Cnn3dOptions(filters=(8,) * 7), n_labels=11, shape=(3, 16, 16))
    else:
        net = ConvLstm(ConvLstmOptions(filters=(8,) * 4, normalise=True), n_labels=11, shape=(3, 16, 16))
    return net.eval(), torch.rand(4, 3, 3, 16, 16)


@pytest.mark.parametrize(
    ("shape", "second", "last"),
    [((75, 240, 360), (32, 38, 60, 90), (128, 3, 4, 6)), ((16, 120, 180), (32, 8, 30, 45), (128, 1, 2, 3))],
)
def test_a7_the_3d_cnn_has_the_described_layers(shape, second, last):
    net, shapes = Cnn3d(Cnn3dOptions(), n_labels=11, shape=shape).to("meta"), []
    kinds = [type(layer) for layer in net.convolutions if not isinstance(layer, nn.Identity | nn.ReLU)]
    assert kinds == [nn.Conv3d, nn.Dropout, nn.Conv3d, nn.Conv3d, nn.Dropout, *[nn.Conv3d] * 4]
    assert sum(parameter.numel() for parameter in net.convolutions.parameters()) == 872_672
    for layer in net.convolutions:
        if isinstance(layer, nn.Conv3d):
            layer.register_forward_hook(lambda _, __, output: shapes.append(output.shape[1:]))
    assert net(torch.empty(1, shape[0], 3, *shape[1:], device="meta")).logits.shape == (1, 11)
    assert (shapes[1], shapes[-1]) == (second, last)


def test_a7_the_convlstm_has_the_described_layers():
    net = ConvLstm(ConvLstmOptions(), n_labels=11, shape=(75, 240, 360))
    assert [layer.in_features for layer in net.head if isinstance(layer, nn.Linear)] == [21_120, 256, 64]


def test_a8_a_tenth_of_chunks_are_jolted_in_one_run_of_frames():
    chunks = torch.rand(1, 1, 3, 8, 12).expand(2000, 12, -1, -1, -1)
    jolted = augmented(chunks, Augmentation(**NEVER | {"jolt": 0.1}))
    moved = (jolted - chunks).abs().amax(dim=(2, 3, 4)) > 1e-3
    assert 0.08 < moved.any(dim=1).float().mean() < 0.12
    whole = moved.sum(dim=1) == 8
    frames = jolted[whole][0][moved[whole][0]]
    assert [torch.allclose(frame, frames[0]) for frame in frames] == [True] * 2 + [False] * 4 + [True] * 2


def test_a8_a_flip_covers_every_frame_or_none_and_a_zoom_one():
    chunks = torch.rand(400, 4, 3, 6, 8)
    flipped = (augmented(chunks, Augmentation(**NEVER | {"flip": 0.2})) - chunks.flip(-1)).abs().amax((2, 3, 4)) < 1e-4
    assert set(flipped.sum(dim=1).tolist()) == {0, 4}
    zoomed = (augmented(chunks, Augmentation(**NEVER | {"zoom": 0.5})) - chunks).abs().amax(dim=(2, 3, 4)) > 1e-4
    assert set(zoomed.sum(dim=1).tolist()) == {0, 1}
    assert augmented(chunks, Augmentation(brightness=1)).max() == 1


@pytest.mark.parametrize("name", ["3dcnn", "convlstm", "cnn-lstm"])
def test_a11_the_loss_can_fall_below_what_a_double_softmax_allows(name):
    net, chunks = small(name)
    optimiser = torch.optim.Adam(net.parameters(), 1e-2)
    for _ in range(150):
        optimiser.zero_grad()
        if (loss := nn.functional.cross_entropy(net(chunks).logits, torch.arange(4))) < 0.1:
            break
        loss.backward()
        optimiser.step()
    assert loss < 0.1


@pytest.mark.parametrize("name", ["convlstm", "cnn-lstm"])
def test_a12_a_chunk_starts_afresh_and_its_order_matters(name):
    net, chunks = small(name)
    first = net(chunks[:1]).logits
    net(chunks[1:2])
    assert torch.equal(net(chunks[:1]).logits, first)
    assert not torch.allclose(net(chunks[:1].flip(1)).logits, first, atol=1e-4)
