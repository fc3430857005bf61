"""The rows of TBRNet's fault table that concern the network. docs/papers/tbrnet.md has the table."""

import pytest
import torch
from torch import nn

from lessonlens.networks.tbrnet import GroupedHead, TBRNet, TBRNetOptions, TextMixture

FRAMES, LABELS, BACKBONE, TEXT, WIDTH = 5, 4, 24, 16, 32


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def unit(*shape):
    return nn.functional.normalize(torch.randn(shape), dim=-1)


def network(*, video=False, prompts=None, **options):
    options = TBRNetOptions(**{"width": WIDTH, "cca_layers": 2, "decoder_layers": 1, **options})
    prompts = unit(LABELS, TEXT) if prompts is None else prompts
    return TBRNet(options, prompts=prompts, backbone_width=BACKBONE, frames=FRAMES, video_backbone=video).eval()


def clips(batch=3, *, video=False):
    return [torch.randn(batch, FRAMES + video, BACKBONE), unit(batch, FRAMES, TEXT)]


def learn(net, inputs, labels, steps):
    optimiser = torch.optim.Adam(net.parameters(), 3e-3)
    for _ in range(steps):
        optimiser.zero_grad()
        nn.functional.cross_entropy(net(*inputs).logits, labels).backward()
        optimiser.step()


@pytest.mark.parametrize("stream", [0, 1], ids=["backbone", "semantics"])
def test_t1_each_stream_survives_the_collaborative_attention(stream):
    net, inputs = network(dqd=False), clips()
    inputs[stream].requires_grad_()
    before = net(*inputs).logits
    before.square().sum().backward()
    assert (inputs[stream].grad.abs().sum(dim=-1) > 1e-6).all()
    inputs[stream] = clips()[stream]
    assert not torch.allclose(net(*inputs).logits, before, atol=1e-3)


def test_t1_t2_every_attention_has_a_key_per_token():
    net, keys = network(), []
    attentions = [half.attention for half in (*net.cca.to_temporal, *net.cca.to_semantic)]
    for attention in [*attentions, net.decoder.layers[0].multihead_attn]:
        attention.register_forward_pre_hook(lambda _, given: keys.append(given[1].shape[1]))
    net(*clips())
    assert keys == [FRAMES + 1] * 5


def test_t2_the_decoder_reads_each_memory_token():
    decoder, queries, memory = network().decoder, torch.randn(1, LABELS, WIDTH), torch.randn(1, FRAMES + 1, WIDTH)
    changed = memory.clone()
    changed[:, 3] = memory[:, 3].flip(-1)
    assert not torch.allclose(decoder.decode(queries, memory), decoder.decode(queries, changed), atol=1e-3)
    _, weights = decoder.layers[0].multihead_attn(queries, memory, memory)
    assert weights.shape == (1, LABELS, FRAMES + 1)
    assert weights.std(dim=-1).min() > 1e-3


def test_t3_each_label_has_a_query_of_its_own():
    decoder, prompts, (summary, prototype) = network().decoder, unit(LABELS, TEXT), torch.randn(2, 1, WIDTH)
    queries = decoder.base_queries(summary, prototype, prompts)[0]
    assert torch.cosine_similarity(queries[:, None], queries, dim=-1).triu(1).max() < 0.999
    prompts[2] = unit(TEXT)
    moved = (decoder.base_queries(summary, prototype, prompts)[0] - queries).abs().sum(dim=-1) > 1e-4
    assert moved.tolist() == [False, False, True, False]


def test_t4_a_small_lead_in_cosine_decides_the_text_mixture():
    mixture, prompts = TextMixture(text_width=14, width=8, sharpness=250), torch.eye(14)[:13]
    cosines = torch.tensor([0.3] + [0.2] * 12)
    clip = torch.cat([cosines, (1 - cosines.square().sum()).sqrt()[None]])[None, None]
    assert mixture.log_sharpness.exp().item() == pytest.approx(100)
    assert mixture.weights(clip, prompts)[0, 0] > 0.99
    assert not torch.allclose(mixture(clip, prompts), mixture(clip.flip(-1).roll(-1, -1), prompts), atol=1e-2)


def test_t5_the_text_mixture_does_not_pass_through_the_adapter():
    net, inputs, mixtures = network(), clips(), []
    net.mixture.register_forward_hook(lambda _, __, output: mixtures.append(output))
    before = net(*inputs).logits
    net.adapter[1].reset_parameters()
    assert not torch.allclose(net(*inputs).logits, before)
    assert torch.equal(*mixtures)


def test_t10_an_image_backbone_learns_the_direction_of_time():
    def sequences(count):
        rising = torch.linspace(-1, 1, FRAMES)[:, None] + 0.3 * torch.randn(count, FRAMES, BACKBONE)
        return [torch.cat([rising, rising.flip(1)]), torch.ones(2 * count, FRAMES, TEXT) / 4]

    net, labels = network(cca=False, dqd=False), torch.arange(2).repeat_interleave(16)
    learn(net, sequences(16), labels, steps=60)
    assert (net(*sequences(16)).logits.argmax(dim=1) == labels).float().mean() > 0.9


def test_t13_each_logit_reads_its_own_row():
    head, decoded = GroupedHead(n_labels=LABELS, width=WIDTH), torch.randn(1, LABELS, WIDTH)
    assert sum(parameter.numel() for parameter in head.parameters()) == LABELS * WIDTH + LABELS
    changed = decoded.clone()
    changed[:, 1] += 1
    assert (head(changed) != head(decoded)).tolist() == [[False, True, False, False]]


def test_t14_the_summary_takes_in_the_last_token():
    net, (motion, semantics) = network(video=True, cca=False, dqd=False), clips(video=True)
    changed = motion.clone()
    changed[:, -1] += 1
    assert not torch.allclose(net(changed, semantics).logits, net(motion, semantics).logits, atol=1e-3)


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize("video", [False, True])
def test_t15_shapes(batch, video):
    net, shapes = network(video=video), []
    for module in (net.temporal, net.adapter, net.cca, net.mixture, net.decoder.layers[0], net.decoder):
        module.register_forward_hook(lambda _, __, output: shapes.append(tuple(output.shape)))
    net(*clips(batch, video=video))
    assert shapes == [*[(batch, FRAMES + 1, WIDTH)] * 3, (batch, WIDTH), (batch, LABELS, WIDTH), (batch, LABELS)]


def test_t17_it_can_overfit_32_clips():
    net, inputs, labels = network(), clips(32), torch.arange(32) % LABELS
    learn(net, inputs, labels, steps=50)
    assert torch.equal(net(*inputs).logits.argmax(dim=1), labels)


@pytest.mark.parametrize("removed", ["cca", "dqd", "images", "text"])
def test_t19_an_ablation_leaves_no_idle_weights_and_ignores_what_it_removed(removed):
    def logits(prompts, inputs):
        torch.manual_seed(1)
        net = network(prompts=prompts, **{removed: False})
        output = net(*inputs).logits
        output.square().sum().backward()
        assert [name for name, parameter in net.named_parameters() if parameter.grad is None] == []
        return output

    prompts, other_prompts, inputs, other_images = unit(LABELS, TEXT), unit(LABELS, TEXT), clips(), clips()[1]
    before = logits(prompts, inputs)
    assert torch.equal(logits(prompts, [inputs[0], other_images]), before) == (removed == "images")
    assert torch.equal(logits(other_prompts, inputs), before) == (removed in ("text", "dqd"))
