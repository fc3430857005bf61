"""Tiny random Hugging Face models in folders, which go through the real loader."""

import functools
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from lessonlens.perception import prepare, store

SIDE, TIMESFORMER_FRAMES = 32, 3
_VISION = {"image_size": SIDE, "patch_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
_VISION |= {"hidden_size": 24, "intermediate_size": 32}
_WORDS = ["[PAD]", "[UNK]", ".", "red", "green", "blue"]


def build_model(kind: str, **changes) -> transformers.PreTrainedModel:
    torch.manual_seed(0)
    text = {"vocab_size": len(_WORDS), "max_position_embeddings": 16, "hidden_size": 8, "intermediate_size": 8}
    text |= {"num_hidden_layers": 1, "num_attention_heads": 1, "eos_token_id": 2, "bos_token_id": 1}
    options = {
        "clip": {"vision_config": _VISION, "text_config": text, "projection_dim": 16},
        "timesformer": _VISION | {"num_frames": TIMESFORMER_FRAMES},
        "resnet": {"embedding_size": 4, "hidden_sizes": [4, 6, 8, 10], "depths": [1] * 4, "layer_type": "basic"},
    }.get(kind, _VISION)
    return transformers.AutoModel.from_config(transformers.AutoConfig.for_model(kind, **options | changes)).eval()


def save_model(folder: Path, kind: str, **changes) -> str:
    build_model(kind, **changes).save_pretrained(folder)
    transformers.ViTImageProcessor(size={"height": SIDE, "width": SIDE}).save_pretrained(folder)
    if kind == "clip":
        tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(_WORDS)}, unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("encoders")
    return root, functools.cache(lambda kind: save_model(root / kind, kind))


@pytest.fixture
def tiny(tiny_root, monkeypatch):
    """A function from a kind of model to its folder. Models are prepared in this process, which saves the imports."""
    root, saved = tiny_root

    def run(command, **_):
        try:
            prepare.main(command[-3], command[-2], Path(command[-1]))
        except ValueError as error:
            return SimpleNamespace(returncode=1, stdout=str(error))
        return SimpleNamespace(returncode=0)

    monkeypatch.setenv("LESSONLENS_CACHE", str(root / "cache"))
    monkeypatch.setattr(store, "subprocess", SimpleNamespace(run=run, PIPE=None))
    return saved
