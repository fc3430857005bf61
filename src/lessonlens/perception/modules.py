"""Hugging Face models as plain modules that take RGB bytes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from torch import Tensor, nn

from lessonlens.perception.backbone_graph import EmbeddingAndMaps, VideoTokens
from lessonlens.perception.merging import embed_merging


class Pixels(nn.Module):
    """Map RGB bytes (batch, height, width, 3) to the input (batch, 3, height, width) that a model was trained on."""

    def __init__(self, model: str) -> None:
        super().__init__()
        processor = transformers.AutoImageProcessor.from_pretrained(model)
        if timm := getattr(processor, "data_config", None):
            mean, std, self.side = timm["mean"], timm["std"], timm["input_size"][-1]
        else:
            normalises = getattr(processor, "do_normalize", False)
            mean, std = (processor.image_mean, processor.image_std) if normalises else ([0.0] * 3, [1.0] * 3)
            size = processor.crop_size if getattr(processor, "do_center_crop", False) else processor.size
            self.side = size.get("height") or size.get("shortest_edge")
        self.mean, self.std = nn.Buffer(torch.tensor(mean) * 255), nn.Buffer(torch.tensor(std) * 255)

    def forward(self, pictures: Tensor) -> Tensor:
        return ((pictures.float() - self.mean) / self.std).permute(0, 3, 1, 2)


class PersonQueries(nn.Module):
    """A DETR-style detector, reduced to each query's probability of being a person, and its box."""

    def __init__(self, detector: Any, pixels: Pixels) -> None:
        super().__init__()
        self.detector, self.pixels = detector, pixels
        self.person = detector.config.label2id["person"]

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        found = self.detector(pixel_values=self.pixels(pictures))
        has_empty_class = found.logits.shape[-1] > self.detector.config.num_labels
        scores = found.logits.softmax(-1) if has_empty_class else found.logits.sigmoid()
        return scores[..., self.person], found.pred_boxes


class PictureFeatures(nn.Module):
    """An image-text model's embedding of a picture. Only SigLIP `can_merge` patches, for a `quick` way to it."""

    def __init__(self, encoder: Any, pixels: Pixels, *, quick: bool) -> None:
        super().__init__()
        self.encoder, self.pixels = encoder, pixels
        self.quick, self.can_merge = quick, encoder.config.model_type == "siglip"

    def forward(self, pictures: Tensor) -> Tensor:
        if self.quick:
            return nn.functional.normalize(embed_merging(self.encoder.vision_model, self.pixels(pictures)))
        return nn.functional.normalize(self.encoder.get_image_features(self.pixels(pictures)).pooler_output)


def pretrained(model: str, kind: Any = transformers.AutoModel) -> Any:
    """In 32 bits however it is stored, as NumPy has no bfloat16."""
    return kind.from_pretrained(model, use_safetensors=True, dtype=torch.float32)


def build_detector(model: str) -> PersonQueries:
    return PersonQueries(pretrained(model, transformers.AutoModelForObjectDetection), Pixels(model))


def build_encoder(model: str, *, quick: bool = False) -> PictureFeatures:
    encoder = pretrained(model)
    del encoder.text_model
    return PictureFeatures(encoder, Pixels(model), quick=quick)


def build_backbone(model: str) -> EmbeddingAndMaps | VideoTokens:
    backbone = pretrained(model)
    if hasattr(backbone, "get_text_features"):
        del backbone.text_model
    return (VideoTokens if getattr(backbone.config, "num_frames", None) else EmbeddingAndMaps)(backbone, Pixels(model))


BUILDERS: dict[str, Callable[[str], nn.Module]] = {
    "detector": build_detector,
    "encoder": build_encoder,
    "quick-encoder": partial(build_encoder, quick=True),
    "backbone": build_backbone,
}


def local_folder(model: str) -> Path:
    """Where a model that has been downloaded lies."""
    return (
        Path(model)
        if Path(model).is_dir()
        else Path(hf_hub_download(model, "config.json", local_files_only=True)).parent
    )
