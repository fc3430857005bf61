"""Download a Hugging Face model and convert it for OpenVINO. `store` runs this as a program."""

import hashlib
import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import nn

from lessonlens.perception.modules import build_backbone, build_detector, build_encoder, local_folder
from lessonlens.perception.quiet_openvino import ops, ov


def quantise_weights(graph: Any) -> None:
    """Store each linear layer in 8 bits per weight, which lets OpenVINO multiply in integers.

    Activations are then quantised as they come, in small groups. Unlike one scale per tensor, that survives
    the outlier channels of vision transformers, and it needs no calibration pictures.
    """
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not node.get_transpose_b():
            continue
        weights = node.input_value(1).get_node()
        if weights.get_type_name() != "Constant" or len(weights.shape) != 2:
            continue
        low = weights.data.min(axis=1, keepdims=True, initial=0)
        scale = np.maximum(weights.data.max(axis=1, keepdims=True, initial=0) - low, 1e-12) / 255
        zero = np.round(-low / scale)
        levels = np.clip(np.round(weights.data / scale) + zero, 0, 255)
        as_float = [ops.convert(ops.constant(array.astype(np.uint8)), "f32") for array in (levels, zero)]
        node.input(1).replace_source_output(ops.multiply(ops.subtract(*as_float), ops.constant(scale)).output(0))


def convert(module: nn.Module, example: tuple[int, ...], shape: list[int]) -> Any:
    pictures = torch.zeros(example, dtype=torch.uint8)
    return ov.convert_model(module.eval(), example_input=pictures, input=[(shape, ov.Type.u8)])


def prepare_detector(model: str, folder: Path) -> None:
    graph = convert(build_detector(model), (1, 320, 480, 3), [1, -1, -1, 3])
    ov.save_model(graph, folder / "graph.xml")


def prepare_encoder(model: str, folder: Path) -> None:
    module = build_encoder(model)
    side = module.encoder.config.vision_config.image_size
    graph = convert(module, (2, side, side, 3), [-1, side, side, 3])
    quantise_weights(graph)
    ov.save_model(graph, folder / "graph.xml", compress_to_fp16=False)


def prepare_backbone(model: str, folder: Path) -> None:
    module: Any = build_backbone(model).eval()
    pixels, frames = module.pixels, getattr(module.model.config, "num_frames", None)
    sharpness = module.model.logit_scale.exp().item() if hasattr(module.model, "get_text_features") else None
    one = [*([frames] if frames else []), pixels.side, pixels.side, 3]
    with torch.no_grad():
        outputs = module(torch.zeros([1, *one], dtype=torch.uint8))
    graph = convert(module, (1, *one), [1, *one]) if frames else convert(module, (2, *one), [-1, *one])
    quantise_weights(graph)
    ov.save_model(graph, folder / "graph.xml", compress_to_fp16=False)
    widths = [output.shape[-1] for output in outputs]
    traits = {"side": pixels.side, "widths": widths, "frames": frames, "sharpness": sharpness}
    (folder / "traits.json").write_text(json.dumps(traits))


def prepare_prompts(model: str, folder: Path) -> None:
    encoder = transformers.AutoModel.from_pretrained(model, use_safetensors=True)
    texts = [text.lower() for text in json.loads((folder / "texts.json").read_text())]
    # SigLIP pools the last position, so it must see the padding that it was trained with.
    length = encoder.config.text_config.max_position_embeddings
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    tokens = tokenizer(texts, padding="max_length", max_length=length, truncation=True, return_tensors="pt")
    with torch.inference_mode():
        embeddings = encoder.get_text_features(input_ids=tokens.input_ids).pooler_output
    np.save(folder / "embeddings.npy", nn.functional.normalize(embeddings).numpy())


def revision(model: str) -> str:
    """The commit of a downloaded model, or a digest of the weights in a folder."""
    if not Path(model).is_dir():
        return local_folder(model).name
    digest = hashlib.sha256()
    for weights in sorted(Path(model).glob("*.safetensors")):
        with weights.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def main(role: str, model: str, folder: Path) -> None:
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity_error()
    prepare = {
        "detector": prepare_detector,
        "encoder": prepare_encoder,
        "prompts": prepare_prompts,
        "backbone": prepare_backbone,
    }[role]
    prepare(model, folder)
    (folder / "revision").write_text(revision(model))


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:  # whatever failed, the parent turns this line into the user's message
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
