import numpy as np
import pytest
import torch
from tiny_encoders import SIDE, TIMESFORMER_FRAMES, build_model, save_model

from lessonlens.errors import ModelError
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.backbone_graph import frame_tokens
from lessonlens.perception.torch_graph import TorchGraph

CROPS = np.random.default_rng(0).integers(0, 256, (5, SIDE, SIDE, 3), np.uint8)
PIXELS = torch.tensor(CROPS).permute(0, 3, 1, 2) / 127.5 - 1


def cosines(first, second):
    return torch.cosine_similarity(torch.tensor(first), second, dim=-1)


@pytest.mark.parametrize(
    ("kind", "embedding_of"),
    [
        ("clip", lambda model: model.get_image_features(PIXELS).pooler_output),
        ("dinov2", lambda model: model(PIXELS).pooler_output),
        ("vit", lambda model: model(PIXELS).last_hidden_state[:, 0]),
        ("resnet", lambda model: model(PIXELS).pooler_output.flatten(1)),
    ],
)
def test_t9_a_prepared_model_sees_what_the_original_does(tiny, kind, embedding_of):
    backbone = Backbone(tiny(kind))
    embeddings, *maps = outputs = backbone.describe(CROPS)
    assert cosines(embeddings, embedding_of(build_model(kind))).min() > 0.995
    assert [output.shape[-1] for output in outputs] == backbone.widths
    assert [level.shape[1] for level in maps] == ([4, 2, 1] if kind == "resnet" else [4, 4, 4])
    assert (backbone.sharpness is not None) == (kind == "clip")


def test_t6_timesformer_tokens_are_pooled_by_frame():
    model, clip = build_model("timesformer"), PIXELS[None, :TIMESFORMER_FRAMES]
    changed = clip.clone()
    changed[:, 1] = 0
    before, after = (frame_tokens(model.embeddings(one), TIMESFORMER_FRAMES)[0] for one in (clip, changed))
    assert (before != after).any(dim=1).tolist() == [False, False, True, False]


def test_t6_space_only_attention_is_refused(tiny, tmp_path):
    with pytest.raises(ModelError, match="space_only"):
        Backbone(save_model(tmp_path, "timesformer", attention_type="space_only"))


def test_t7_timesformer_gets_exactly_its_own_number_of_frames(tiny):
    backbone = Backbone(tiny("timesformer"))
    hidden = build_model("timesformer")(PIXELS[None, :TIMESFORMER_FRAMES]).last_hidden_state
    assert cosines(backbone.tokens(CROPS[:TIMESFORMER_FRAMES]), frame_tokens(hidden, backbone.frames)[0]).min() > 0.995
    with pytest.raises(ValueError, match="3 frames, not 6"):
        backbone.tokens(CROPS[[0, 1, 2] * 2])


def test_a_model_that_is_stored_in_16_bits_runs_in_32(tiny, tmp_path):
    folder = save_model(tmp_path, "vit")
    build_model("vit").bfloat16().save_pretrained(folder)
    exact = build_model("vit")(PIXELS).last_hidden_state[:, 0]
    for graph in (Backbone(folder).describe, TorchGraph("backbone", folder, "cpu")):
        assert cosines(graph(CROPS)[0], exact).min() > 0.995
