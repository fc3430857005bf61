import numpy as np
import pytest

from lessonlens.errors import ModelError, UsageError
from lessonlens.perception import devices
from lessonlens.perception.encoder import DEFAULT_ENCODER, Encoder, embed_phrases
from lessonlens.perception.pictures import cropped
from lessonlens.perception.store import cache_sizes, clear_cache, prepared
from lessonlens.perception.torch_graph import TorchGraph
from lessonlens.recognition.heads import SHIPPED, load_heads


def test_the_8_bit_encoder_agrees_with_pytorch_and_with_words():
    picture = np.full((224, 448, 3), 255, np.uint8)
    picture[50:170, 50:170], picture[50:170, 274:394] = (255, 0, 0), (0, 0, 255)
    windows = [np.array([0, 0, 224, 224]), np.array([224, 0, 448, 224])]
    encoder = Encoder()
    embeddings = encoder.embed(picture, windows)
    (exact,) = TorchGraph("encoder", DEFAULT_ENCODER, "cpu")(np.stack(np.split(picture, 2, axis=1)))
    assert (embeddings * exact).sum(axis=1).min() > 0.99
    assert np.allclose(encoder.embed(picture, windows[1:]), embeddings[1:], atol=1e-5)
    assert (embeddings @ embed_phrases(["a red square", "a blue square"]).T).argmax(axis=1).tolist() == [0, 1]


def test_a_crop_past_the_edge_is_padded_and_not_stretched():
    crop = cropped(np.full((100, 100, 3), 200, np.uint8), np.array([-50.0, 0, 50, 100]), 10)
    assert crop[5, :, 0].tolist() == [0] * 5 + [200] * 5


def test_a_folder_that_is_no_model_is_named_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSONLENS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(ModelError, match="empty: cannot be loaded as the detector"):
        prepared("detector", str(tmp_path / "empty"))
    assert not any(path.is_dir() for path in (tmp_path / "cache/models").iterdir())


def test_clearing_the_cache_keeps_the_models_unless_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("LESSONLENS_CACHE", str(tmp_path))
    for part in ("models", "features", "someone-elses"):
        (tmp_path / part).mkdir()
        (tmp_path / part / "file").write_bytes(b"12345")
    clear_cache()
    assert cache_sizes() == {"models": 5, "features": 0, "unfinished": 0}
    clear_cache(models=True)
    assert [path.name for path in tmp_path.iterdir()] == ["someone-elses"]


@pytest.mark.parametrize(("cuda", "chosen"), [(True, "cuda"), (False, "cpu")])
def test_auto_takes_a_gpu_only_if_pytorch_can_use_it(monkeypatch, cuda, chosen):
    monkeypatch.setattr(devices.shutil, "which", lambda _: "nvidia-smi")
    monkeypatch.setattr("torch.cuda.is_available", lambda: cuda)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    assert devices.choose_device("auto") == chosen
    with pytest.raises(UsageError, match="no mps device"):
        devices.choose_device("mps")


def test_the_shipped_heads_are_small_and_damaged_ones_are_refused(tmp_path):
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 2e6
    (tmp_path / "model.json").write_bytes((SHIPPED / "model.json").read_bytes())
    (tmp_path / "weights.safetensors").write_bytes(b"damaged")
    with pytest.raises(ModelError, match="is damaged"):
        load_heads(tmp_path)
