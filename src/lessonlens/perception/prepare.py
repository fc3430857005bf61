"""Download a Hugging Face model and convert it for OpenVINO. `store` runs this as a program."""

import hashlib
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from sklearn.datasets import load_sample_images
from torch import nn

from lessonlens.perception.compiled import INT8_OPTIONS, save_compiled
from lessonlens.perception.modules import build_backbone, build_detector, build_encoder, local_folder, pretrained
from lessonlens.perception.per_token import quantise_per_token
from lessonlens.perception.quantising import quantise_convolutions, quantise_weights
from lessonlens.perception.quiet_openvino import ov


def convert(module: nn.Module, example: list[int], shape: list[int] | None = None) -> Any:
    """A graph for one input at a time, as a CPU is fastest at fixed shapes. `shape` frees some of the `example`'s."""
    pictures = torch.zeros([1, *example], dtype=torch.uint8)
    return ov.convert_model(
        module.eval(), example_input=pictures, input=[([1, *(shape or example)], ov.Type.u8)], dynamo=True
    )


def save_in_integers(
    module: nn.Module, example: list[int], path: Path, quantise: Callable[[Any], None] = quantise_weights
) -> list[int]:
    """Returns the width of each output."""
    graph = convert(module, example)
    quantise(graph)
    save_compiled(graph, path, **INT8_OPTIONS)
    return [output.shape[-1] for output in graph.outputs]


def prepare_detector(model: str, folder: Path) -> None:
    graph = convert(build_detector(model), [320, 480, 3], [-1, -1, 3])
    quantise_convolutions(graph, load_sample_images().images)
    save_compiled(graph, folder / "detector")


def prepare_encoder(model: str, folder: Path) -> None:
    module = build_encoder(model)
    side = module.encoder.config.vision_config.image_size
    (width,) = save_in_integers(module, [side, side, 3], folder / "encoder")
    if module.can_merge:
        module.quick = True
        save_in_integers(module, [side, side, 3], folder / "quick-encoder", quantise_per_token)
    (folder / "traits.json").write_text(json.dumps({"side": side, "width": width, "merges": module.can_merge}))


def prepare_backbone(model: str, folder: Path, side: int | None) -> None:
    module: Any = build_backbone(model).eval()
    side, frames = side or module.pixels.side, getattr(module.model.config, "num_frames", None)
    sharpness = module.model.logit_scale.exp().item() if hasattr(module.model, "get_text_features") else None
    widths = save_in_integers(module, [*([frames] if frames else []), side, side, 3], folder / "backbone")
    traits = {"side": side, "widths": widths, "frames": frames, "sharpness": sharpness}
    (folder / "traits.json").write_text(json.dumps(traits))


def prepare_prompts(model: str, folder: Path, phrases: list[str]) -> None:
    encoder = pretrained(model)
    texts = [phrase.lower() for phrase in phrases]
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
    preparers: dict[str, Callable[..., None]] = {
        "detector": prepare_detector,
        "encoder": prepare_encoder,
        "prompts": prepare_prompts,
        "backbone": prepare_backbone,
    }
    preparers[role](model, folder, **json.loads((folder / "options.json").read_text()))
    (folder / "revision").write_text(revision(model))


if __name__ == "__main__":
    try:
        main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as error:  # whatever failed, the parent turns this line into the user's message
        print(str(error).strip().partition("\n")[0] or type(error).__name__)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
