"""The frozen encoders that a recipe names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from lessonlens.errors import ModelError
from lessonlens.learning.classifier import Dimensions
from lessonlens.learning.features import Extractor
from lessonlens.learning.labels import Label, phrases_for
from lessonlens.learning.recipe import Recipe
from lessonlens.lesson.info import ModelRef
from lessonlens.networks.dual_branch import DualBranchOptions
from lessonlens.networks.linear import LinearOptions
from lessonlens.networks.tbrnet import TBRNetOptions
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.encoder import DEFAULT_ENCODER, embed_phrases, unit
from lessonlens.perception.feature_cache import FeatureCache


@dataclass(frozen=True)
class Encoders:
    encoder: Backbone | None
    backbone: Backbone | None

    @classmethod
    def named_in(cls, recipe: Recipe) -> Self:
        encoder, backbone = (Backbone(name) if name else None for name in (recipe.encoder, recipe.backbone))
        if encoder and encoder.frames:
            raise ModelError(f"{recipe.encoder} reads clips, not pictures. Give it to tbrnet as --backbone.")
        if encoder and not encoder.sharpness and isinstance(recipe.network, TBRNetOptions) and recipe.network.text:
            raise ModelError(
                f"{recipe.encoder} has no text tower, which tbrnet needs. Give it as --backbone, "
                f"and an image-text model such as {DEFAULT_ENCODER} as --encoder."
            )
        return cls(encoder, backbone)

    @property
    def refs(self) -> dict[str, ModelRef]:
        return {role: model.ref for role, model in vars(self).items() if model}

    @property
    def dimensions(self) -> Dimensions:
        if self.encoder is None:
            return Dimensions()
        return Dimensions(
            encoder_widths=tuple(self.encoder.widths),
            backbone_width=self.backbone.widths[0] if self.backbone else 0,
            video_backbone=bool(self.backbone and self.backbone.frames),
            sharpness=self.encoder.sharpness,
        )

    def extractor(self, recipe: Recipe, cache: FeatureCache | None) -> Extractor:
        sides = recipe.network.sides if isinstance(recipe.network, DualBranchOptions) else ()
        return Extractor(recipe.sampling, self.encoder, self.backbone, sides, cache)

    def prompts(self, recipe: Recipe, labels: Sequence[Label], facet: str) -> np.ndarray | None:
        """A unit text embedding per label, if the network reads them and the encoder can write them."""
        is_wanted = recipe.linear_share or isinstance(recipe.network, LinearOptions | TBRNetOptions)
        if not (is_wanted and self.encoder and self.encoder.sharpness):
            return None
        phrases = [phrases_for(label, recipe.subject, facet) for label in labels]
        embeddings = embed_phrases([phrase for own in phrases for phrase in own], self.encoder.ref.id)
        sums = np.add.reduceat(embeddings, np.cumsum([0, *map(len, phrases[:-1])]))
        return unit(sums)


def lasting_name(model: str) -> str:
    """A folder's full path, so that a model still finds its encoder when it is used from elsewhere."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model
