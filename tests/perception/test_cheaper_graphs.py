import numpy as np
import pytest
import torch
import transformers
from torch import nn

from lessonlens.perception import merging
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
    graph = ov.convert_model(network, example_input=pictures[:1])
    quantise_convolutions(graph, pictures[:2].numpy())
    (result,) = (
        ov.Core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(pictures[2:].numpy()).values()
    )
    exact = network(pictures[2:]).detach().numpy()
    assert 0 < np.linalg.norm(result - exact) < 0.03 * np.linalg.norm(exact)
    assert sum(out.element_type == ov.Type.i8 for node in graph.get_ops() for out in node.outputs()) == 2
