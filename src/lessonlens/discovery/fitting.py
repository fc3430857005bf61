"""Train STNA's head on frozen features. Only the known examples' labels are ever given to it."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from lessonlens.discovery.method import Method
from lessonlens.learning.loop import Schedule, run_epochs
from lessonlens.learning.splits import held_out
from lessonlens.networks.stna import UNLABELLED, Bank, ResidualHead, stna_loss
from lessonlens.progress import progress_bar

VALIDATION_SHARE = 0.2
MOST_EPOCHS, ENOUGH_STEPS = 25, 300  # longer training splits the new classes by recording


class Objective(nn.Module):
    """Maps the numbers of some samples to their loss."""

    features: Tensor
    labels: Tensor
    sources: Tensor

    def __init__(self, features: np.ndarray, labels: np.ndarray, sources: np.ndarray, method: Method) -> None:
        super().__init__()
        torch.manual_seed(method.seed)
        self.head, self.method = ResidualHead(features.shape[-1]), method
        for name, array in (("features", features), ("labels", labels), ("sources", sources)):
            self.register_buffer(name, torch.as_tensor(array), persistent=False)

    def train(self, mode: bool = True) -> Objective:
        """The loop calls this as each epoch begins, which is when the bank is due."""
        with torch.no_grad():
            self.bank = Bank(self.head(self.features[:, 0]), self.labels, self.sources)
        return super().train(mode)

    def forward(self, rows: np.ndarray) -> Tensor:
        count, labels = self.features.shape[1], self.labels[rows]
        two = torch.rand(len(rows), count).argsort(dim=1)[:, [0, min(1, count - 1)]]
        views = self.head(self.features[torch.as_tensor(rows)[:, None], two])
        shifted = self.bank.prototypes_of(
            views.flatten(0, 1), labels.repeat_interleave(2), self.sources[rows].repeat_interleave(2), self.method
        )
        return stna_loss(views, shifted.view_as(views), labels, self.method)


def validation_rows(recordings: np.ndarray, labels: np.ndarray, seed: int) -> np.ndarray:
    """Mark whole recordings with about a fifth of each known class, and of the unlabelled samples."""
    return held_out(recordings, labels[:, None] == np.unique(labels), VALIDATION_SHARE, seed)


def fit_head(
    features: np.ndarray,
    labels: np.ndarray,
    sources: np.ndarray,
    recordings: np.ndarray,
    method: Method,
    *,
    progress: bool = True,
) -> tuple[ResidualHead, int]:
    """The head and its epoch. Held-out known examples choose the epoch, and then the head learns from all samples."""
    suited = min(MOST_EPOCHS, math.ceil(ENOUGH_STEPS * method.batch_size / len(features)))
    epochs = suited if method.epochs is None else method.epochs

    def run(objective: Objective, title: str, epochs: int, loss: Callable[[], float] | None = None) -> int:
        schedule = Schedule(
            epochs=epochs,
            patience=epochs,
            optimiser="adam",
            weight_decay=0,
            warm_up=0,
            annealing="none",
            **method.model_dump(include={"rate", "batch_size", "seed"}),
        )
        with progress_bar(title, shown=progress) as advance:
            return run_epochs(objective, len(objective.features), schedule, validation_loss=loss, advance=advance)

    held = validation_rows(recordings, labels, method.seed)
    tested = held & (labels != UNLABELLED)
    if epochs and tested.any() and labels.max() > 0:
        trial = Objective(features[~held], labels[~held], sources[~held], method)

        def loss() -> float:
            return _known_loss(trial, features[tested, 0], labels[tested])

        untrained = loss()
        epochs = run(trial, "Choosing how long to learn", epochs, loss)
        epochs = epochs if loss() < untrained else 0
    objective = Objective(features, labels, sources, method)
    if epochs:
        run(objective, "Learning", epochs)
    return objective.head.cpu(), epochs


@torch.no_grad()
def _known_loss(objective: Objective, features: np.ndarray, labels: np.ndarray) -> float:
    """How far held-out known examples are from being nearest to their class. Their accuracy is too coarse to use."""
    learned, device = objective.head(objective.features[:, 0]), objective.features.device
    members = objective.labels == torch.arange(int(objective.labels.max()) + 1, device=device)[:, None]
    centres = nn.functional.normalize(members.to(learned) @ learned)
    logits = objective.head(torch.as_tensor(features, device=device)) @ centres.T / objective.method.tau_u
    return float(nn.functional.cross_entropy(logits, torch.as_tensor(labels, device=device)))
