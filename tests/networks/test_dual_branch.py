"""The rows of the dual-branch fault table that concern the network. docs/papers/dual-branch.md has the table."""

import math

import pytest
import torch
from lessons import lesson_of, with_looks
from torch import nn

from lessonlens.lesson.settings import DEFAULT_WEIGHTS
from lessonlens.measures.learning_state import with_scores
from lessonlens.networks.base import Output
from lessonlens.networks.clip_score import ClipScore
from lessonlens.networks.deformable import DeformableConvolution
from lessonlens.networks.dual_branch import DualBranch, DualBranchOptions, ScaleWeights
from lessonlens.networks.frequency import FrequencyBranch, PhaseAttention, dct_matrix
from lessonlens.networks.losses import LossOptions, joint_loss, rating_loss

LABELS = list(DEFAULT_WEIGHTS)


def network(weights=DEFAULT_WEIGHTS, **options):
    torch.manual_seed(0)
    options = DualBranchOptions(width=8, grid=4, **options)
    return DualBranch(options, labels=LABELS, weights=weights, encoder_widths=(3, 5, 7)).eval()


def clips(frames=4):
    maps = [torch.randn(2, frames, side, side, width) for side, width in ((8, 3), (4, 5), (2, 7))]
    return [*maps, torch.rand(2), torch.arange(frames).float().expand(2, -1)]


def certain(*labels):
    return torch.eye(len(LABELS))[[LABELS.index(label) for label in labels]]


def scores(labels, times_s):
    return ClipScore(LABELS, DEFAULT_WEIGHTS, modulation=True)(certain(*labels)[None], times_s[None])[0]


def test_d1_front_and_back_rows_start_with_opposite_levels():
    front, back = ScaleWeights()(torch.tensor([0.0, 1.0])).tolist()
    assert front == pytest.approx([0.587, 0.333, 0.079], abs=1e-3)
    assert back == pytest.approx(front[::-1])


def test_d2_closing_the_high_gates_removes_only_the_fine_pattern():
    branch, basis = FrequencyBranch(2, 14), dct_matrix(14)
    smooth, fine = basis[1][:, None] * basis[1], basis[9][:, None] * basis[9]
    with torch.no_grad():
        for subnet in (branch.low, branch.high):
            subnet.project.weight.fill_(0.5)
            subnet.gates.weight.zero_()
            subnet.gates.bias.fill_(30)
        pattern = (smooth + fine).expand(1, 1, 2, 14, 14)
        torch.testing.assert_close(branch(pattern)[0, 0], torch.stack([smooth, fine]))
        branch.high.gates.bias.fill_(-30)
        torch.testing.assert_close(branch(pattern)[0, 0].sum(dim=0), smooth)


def test_d2_the_bands_of_a_14_by_14_map():
    branch = FrequencyBranch(2, 14)
    sums = torch.arange(14)[:, None] + torch.arange(14)
    spans = [(sums[band > 0].min(), sums[band > 0].max()) for band in (*branch.low.bands, *branch.high.bands)]
    assert spans == [(0, 2), (3, 6), (7, 13), (14, 26)]


@pytest.mark.parametrize("frames", [4, 8, 9])
def test_d3_even_attention_gives_back_the_input(frames):
    phase, spectra = PhaseAttention(3), torch.randn(2, frames, 3, 4, 4)
    assert not torch.allclose(phase(spectra), spectra, atol=1e-5)
    nn.init.zeros_(phase.attention[-1].weight)
    torch.testing.assert_close(phase(spectra), spectra, atol=1e-5, rtol=0)


def test_d3_silence_has_finite_gradients():
    zeros = torch.zeros(1, 8, 3, 4, 4, requires_grad=True)
    PhaseAttention(3)(zeros).sum().backward()
    assert zeros.grad.isfinite().all()


@pytest.mark.parametrize("frames", [1, 3, 8, 9])
def test_d4_stills_and_clips_of_any_length(frames):
    net, inputs = network(), clips(frames)
    per_frame, _ = net.frame_logits(inputs[:3], inputs[3])
    assert per_frame.shape == (2, frames, len(LABELS))
    torch.testing.assert_close(net(*inputs).logits.exp().sum(dim=1), torch.ones(2))


def test_d5_the_mix_follows_the_auxiliary_head_and_does_not_train_it():
    fusion, expected = network().fusion, certain("raising_hand", "phone").requires_grad_()
    for leaning in (-9, 0, 9):
        nn.init.constant_(fusion.leaning, leaning)
        large, fine = shares = fusion.spatial_share(expected)
        assert 0.6 <= large <= 0.7
        assert 0.3 <= fine <= 0.4
    shares.sum().backward()
    assert expected.grad is None


@pytest.mark.parametrize("dilation", [1, 3])
def test_d6_the_deformable_convolution_starts_as_a_box_filter(dilation):
    layer, maps = DeformableConvolution(8, dilation=dilation), torch.randn(2, 8, 7, 9)
    box = nn.functional.conv2d(layer.values(maps), torch.ones(8, 1, 3, 3) / 9, None, 1, dilation, dilation, 8)
    output = layer(maps)
    torch.testing.assert_close(output, layer.out(box))
    output.square().sum().backward()
    assert layer.offsets.weight.grad.abs().sum() > 0


def test_d6_an_offset_moves_a_tap_by_pixels():
    values, offsets, modulation = torch.randn(1, 4, 5, 7), torch.zeros(1, 4, 9, 2, 5, 7), torch.zeros(1, 4, 9, 5, 7)
    offsets[:, :, :, 0], modulation[:, :, 4] = 2, 1
    moved = DeformableConvolution(4, dilation=1).sample(values, offsets.flatten(1, 3), modulation.flatten(1, 2))
    torch.testing.assert_close(moved[..., :-2], values[..., 2:])


def test_d7_the_score_is_clamped():
    assert scores(["sleeping"] * 2, torch.tensor([0.0, 2]))[-1] == -1
    assert scores(["raising_hand"] * 2, torch.tensor([0.0, 2]))[-1] == pytest.approx(0.96)


@pytest.mark.parametrize("fps", [1, 25])
def test_d8_d9_the_factors_count_seconds_and_multiply(fps):
    times_s = torch.arange(600 * fps + 1) / fps
    at = [60 * fps, 360 * fps, 600 * fps]
    assert scores(["writing"] * len(times_s), times_s)[at].tolist() == pytest.approx([0.72, 0.504, 0.288])
    assert scores(["reading"] * len(times_s), times_s)[-1] == pytest.approx(0.5 * 1.2)


def test_the_score_that_is_trained_is_the_one_that_lessons_report():
    labels = ["writing"] * 30 + ["phone", "sleeping", "sleeping", "writing"]
    lesson = with_looks(lesson_of([(400, "explaining")]), [(10 * at, 1, one) for at, one in enumerate(labels)])
    reported = with_scores(lesson).students["score"].tolist()
    assert scores(labels, 10.0 * torch.arange(len(labels))).tolist() == pytest.approx(reported, abs=1e-5)


def test_a_clip_favours_the_frames_where_behaviour_changes():
    attention = ClipScore(LABELS, {}, modulation=True).attention(certain("reading", "reading", "phone")[None])[0]
    assert (attention / attention[0]).tolist() == pytest.approx([1, 1, math.exp(2)])


def test_d10_only_rated_samples_count():
    scored = torch.tensor([0.5, -0.5], requires_grad=True)
    unrated = rating_loss(scored, torch.full((2,), math.nan))
    unrated.backward()
    assert (unrated.item(), scored.grad.tolist()) == (0, [0, 0])
    assert rating_loss(scored, torch.tensor([0.0, math.nan])) == 0.25


def test_the_joint_loss_is_equation_6():
    flat, truth = torch.zeros(1, 4), torch.eye(4)[:1].bool()
    known = {"allowed": truth, "weights": torch.ones(1), "ratings": torch.ones(1), "log_shares": torch.zeros(4)}
    loss = joint_loss(Output(flat, flat, torch.tensor([0.5])), **known, options=LossOptions())
    assert loss.item() == pytest.approx(0.6 * 1.3 * math.log(4) + 0.4 * 0.25)


def test_d12_data_can_reverse_the_preference_for_levels():
    weights, heights = ScaleWeights(), torch.tensor([0.0, 1.0])
    optimiser = torch.optim.Adam(weights.parameters(), 0.2)
    for _ in range(400):
        optimiser.zero_grad()
        nn.functional.nll_loss(weights(heights).log(), torch.tensor([2, 0])).backward()
        optimiser.step()
    assert weights(heights).argmax(dim=1).tolist() == [2, 0]


def test_d15_modulation_changes_the_score_and_not_the_logits():
    inputs = [one[:, :1].expand_as(one) if one.ndim == 5 else one for one in clips(3)]
    weights = dict.fromkeys(LABELS, 0.5)  # a label that weighs nothing has nothing to modulate
    modulated, plain = network(weights)(*inputs), network(weights, modulation=False)(*inputs)
    assert torch.equal(modulated.logits, plain.logits)
    assert not torch.equal(modulated.score, plain.score)


@pytest.mark.parametrize("ablation", [{"scale_weights": False}, {"frequency": False}, {"fusion": "concatenate"}])
def test_an_ablation_leaves_no_idle_weights(ablation):
    net, inputs = network(**ablation), clips()
    output = net(*inputs)
    (output.logits[:, 0] + (0 if output.auxiliary is None else output.auxiliary[:, 0])).sum().backward()
    assert [name for name, parameter in net.named_parameters() if parameter.grad is None] == []
    assert len(list(net.parameters())) < len(list(network().parameters()))
    inputs[3] = 1 - inputs[3]
    assert torch.equal(net(*inputs).logits, output.logits) == ("scale_weights" in ablation)
