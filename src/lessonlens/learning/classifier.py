"""A recipe's network, built and given its inputs by name."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lessonlens.learning.features import Inputs
from lessonlens.learning.labels import Label
from lessonlens.learning.recipe import Recipe
from lessonlens.lesson.settings import DEFAULT_WEIGHTS, Frozen
from lessonlens.networks.acr import Cnn3d, Cnn3dOptions, CnnLstm, CnnLstmOptions, ConvLstm, ConvLstmOptions
from lessonlens.networks.base import Network, Output, Standardise
from lessonlens.networks.dual_branch import DualBranch, DualBranchOptions
from lessonlens.networks.linear import LinearHead, LinearOptions
from lessonlens.networks.tbrnet import MAX_SHARPNESS, TBRNet, TBRNetOptions

ADAPT_ON_VALUES = 20_000_000  # of an input, at most, for its mean and spread


class Dimensions(Frozen):
    """What a network must know of its encoders, so that it can be rebuilt without them."""

    encoder_widths: tuple[int, ...] = (0,)  # of the embedding, and then of each map
    backbone_width: int = 0
    video_backbone: bool = False
    sharpness: float | None = None


def score_weights(labels: Sequence[Label]) -> dict[str, float]:
    """The weights in the learning-state score of those labels that have one."""
    weights = {
        label.name: DEFAULT_WEIGHTS.get(label.name) if label.weight is None else label.weight for label in labels
    }
    return {name: weight for name, weight in weights.items() if weight is not None}


class Classifier(nn.Module):
    """`prompts` (labels, width) are the labels' text embeddings; leave them out if there are none or weights follow."""

    def __init__(
        self, recipe: Recipe, labels: Sequence[Label], dimensions: Dimensions, prompts: np.ndarray | None = None
    ) -> None:
        super().__init__()
        text = torch.zeros(len(labels), dimensions.encoder_widths[0]) if prompts is None else torch.tensor(prompts)
        self.network = _network(recipe, labels, dimensions, text)
        self.linear = LinearHead(LinearOptions(), prompts=text) if recipe.linear_share else None
        self.linear_share = recipe.linear_share
        self._batch_size = recipe.schedule.batch_size

    @property
    def parts(self) -> list[Network]:
        return [self.network, self.linear] if self.linear else [self.network]

    @property
    def usual_features(self) -> Inputs:
        """The mean of each input in training."""
        return {one.source: one.mean.cpu().numpy() for one in self.modules() if isinstance(one, Standardise)}

    def forward(self, batch: Mapping[str, Tensor]) -> list[Output]:
        """Each part's own output: they learn apart, so that neither leans on the other."""
        return [part(*(batch[name] for name in part.reads)) for part in self.parts]

    def batch(self, inputs: Inputs, rows: np.ndarray) -> dict[str, Tensor]:
        device = next(self.parameters()).device
        names = {name for part in self.parts for name in part.reads}
        batch = {name: torch.from_numpy(inputs[name][rows]).to(device).float() for name in names}
        if "pixels" in batch:
            batch["pixels"] = batch["pixels"].movedim(-1, 2) / 255
        return batch

    def adapt(self, inputs: Inputs, rows: np.ndarray) -> None:
        """Measure the features of the training examples."""
        for module in self.modules():
            if isinstance(module, Standardise):
                features = inputs[module.source]
                step = 1 + len(rows) * features[0].size // ADAPT_ON_VALUES
                module.adapt(torch.from_numpy(features[rows[::step]]).float())

    @torch.no_grad()
    def predict(self, inputs: Inputs, rows: np.ndarray | None = None) -> Output:
        """The logits, and any scores, of some `rows` or all."""
        self.eval()
        rows = np.arange(len(next(iter(inputs.values())))) if rows is None else rows
        logits, scores = [], []
        for first in range(0, len(rows), self._batch_size):
            outputs = self(self.batch(inputs, rows[first : first + self._batch_size]))
            logits.append(outputs[0].logits.lerp(outputs[-1].logits, self.linear_share).cpu())
            scores += [] if outputs[0].score is None else [outputs[0].score.cpu()]
        return Output(torch.cat(logits), score=torch.cat(scores) if scores else None)


def _network(recipe: Recipe, labels: Sequence[Label], dimensions: Dimensions, prompts: Tensor) -> Network:
    shape = (recipe.sampling.frames, *recipe.sampling.size)
    match options := recipe.network:
        case LinearOptions():
            return LinearHead(options, prompts=prompts)
        case TBRNetOptions():
            return TBRNet(
                options,
                prompts=prompts,
                backbone_width=dimensions.backbone_width,
                frames=recipe.sampling.frames,
                video_backbone=dimensions.video_backbone,
                sharpness=dimensions.sharpness or MAX_SHARPNESS,
            )
        case Cnn3dOptions():
            return Cnn3d(options, n_labels=len(labels), shape=shape)
        case ConvLstmOptions():
            return ConvLstm(options, n_labels=len(labels), shape=shape)
        case CnnLstmOptions():
            return CnnLstm(options, n_labels=len(labels), encoder_width=dimensions.encoder_widths[0])
        case DualBranchOptions():
            names, widths = [label.name for label in labels], dimensions.encoder_widths[1:]
            return DualBranch(options, labels=names, weights=score_weights(labels), encoder_widths=widths)
