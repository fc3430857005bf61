import numpy as np
import pytest
import torch
import transformers
from torch import nn

from lessonlens.errors import ModelError
from lessonlens.perception import merging
from lessonlens.perception.compiled import INT8_OPTIONS, load_compiled, save_compiled
from lessonlens.perception.per_token import quantise_per_token
from lessonlens.perception.quantising import quantise_convolutions
from lessonlens.perception.quiet_openvino import ov


@pytest.fixture
def tower():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 6, "num_attention_heads": 2}
    return transformers.SiglipVisionModel(transformers.SiglipVisionConfig(image_size=32, patch_size=4, **sizes)).eval()


@torch.no_grad()
def test_merging_patches_that_are_the_same_changes_nothing(tower):
    tower.embeddings.position_embedding.weight.zero_()
    pixels = torch.randn(3, 3, 1, 1).repeat(1, 1, 32, 32)
    pixels[:, :, :8] = torch.randn(3, 3, 1, 1)
    lengths = []
    tower.post_layernorm.register_forward_hook(lambda _, tokens, __: lengths.append(tokens[0].shape[1]))
    torch.testing.assert_close(merging.embed_merging(tower, pixels), tower(pixels).pooler_output, atol=1e-4, rtol=0)
    assert lengths == [20, 64]


def test_merging_keeps_the_sum_of_the_patches_and_spares_the_odd_one_out():
    torch.manual_seed(0)
    tokens, sizes = 1 + 0.01 * torch.randn(2, 9, 4), torch.randint(1, 4, (2, 9, 1)).float()
    tokens[:, 2] = torch.tensor([1, -1, 1, -1])
    fewer, grown = merging.merged(tokens, sizes, tokens, 4)
    torch.testing.assert_close((fewer * grown).sum(dim=1), (tokens * sizes).sum(dim=1))
    torch.testing.assert_close(fewer[:, 0], tokens[:, 2])
    assert fewer.shape == (2, 5, 4)


def test_convolutions_run_in_integers_and_give_nearly_the_same():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(16, 16, 3), nn.ReLU())
    network = network.append(nn.Conv2d(16, 16, 1)).eval()
    pictures = torch.rand(3, 3, 32, 32)
    graph = ov.convert_model(network, example_input=pictures[:1], dynamo=True)
    quantise_convolutions(graph, pictures[:2].numpy())
    (result,) = (
        ov.Core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(pictures[2:].numpy()).values()
    )
    exact = network(pictures[2:]).detach().numpy()
    assert 0 < np.linalg.norm(result - exact) < 0.03 * np.linalg.norm(exact)
    assert sum(out.element_type == ov.Type.i8 for node in graph.get_ops() for out in node.outputs()) == 2


@pytest.fixture
def perceptron():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(64, 128), nn.GELU(), nn.Linear(128, 64)).eval()


def in_integers(network, tokens):
    graph = ov.convert_model(network, example_input=tokens, input=[list(tokens.shape)], dynamo=True)
    quantise_per_token(graph)
    return graph


def test_linear_layers_run_in_integers_and_one_huge_token_does_not_blur_the_others(perceptron, tmp_path):
    tokens = torch.randn(2, 9, 64)
    tokens[0, 0] *= 1000
    save_compiled(in_integers(perceptron, tokens), tmp_path / "graph", **INT8_OPTIONS)
    result, exact = (
        load_compiled(tmp_path / "graph", **INT8_OPTIONS)(tokens.numpy())[0],
        perceptron(tokens).detach().numpy(),
    )
    errors = np.linalg.norm(result - exact, axis=-1) / np.linalg.norm(exact, axis=-1)
    assert 0.001 < errors.min() <= errors.max() < 0.03


def test_no_two_neighbouring_weights_can_overflow_16_bits(perceptron):
    graph = in_integers(perceptron, torch.zeros(1, 9, 64))
    kernels = [node.data.astype(int) for node in graph.get_ops() if node.output(0).element_type == ov.Type.i8]
    assert [126 <= np.abs(kernel[:, ::2] + kernel[:, 1::2]).max() <= 32767 / 255 for kernel in kernels] == [True] * 2


@pytest.mark.parametrize("damage", [lambda _: b"", lambda whole: whole[:-99], lambda whole: whole[:-9] + b"scribbled"])
def test_a_damaged_graph_is_refused(perceptron, tmp_path, damage):
    save_compiled(in_integers(perceptron, torch.zeros(1, 9, 64)), path := tmp_path / "graph")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match="graph: the model is damaged"):
        load_compiled(path)
