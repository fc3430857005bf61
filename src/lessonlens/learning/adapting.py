"""Adapt a model to one room from a few answers: `train`'s linear head, as a small correction to the model's logits."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from lessonlens.learning.loop import Schedule, run_epochs
from lessonlens.networks.linear import PROMPT_SHARPNESS, LinearHead, LinearOptions

SCHEDULE = Schedule(epochs=50, batch_size=4096, rate=4e-3, weight_decay=0, patience=None)
_FITTING = threading.Lock()


class _Objective(nn.Module):
    inputs: Tensor
    answers: Tensor
    weights: Tensor

    def __init__(self, head: LinearHead, inputs: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> None:
        super().__init__()
        self.head = head
        self.register_buffer("inputs", torch.tensor(inputs[:, None], dtype=torch.float32))
        self.register_buffer("answers", torch.tensor(answers))
        self.register_buffer("weights", torch.tensor(weights, dtype=torch.float32))

    def forward(self, _: np.ndarray) -> Tensor:
        """The answers are few, so every step takes them all, and the fit ends at the optimum."""
        surprise = nn.functional.cross_entropy(self.head(self.inputs).logits, self.answers, reduction="none")
        return (surprise @ self.weights + self.head.penalty()) / self.weights.sum()


@contextmanager
def _alone() -> Iterator[None]:
    """One fit at a time, on one core: the steps are so small that threads would only wait for each other."""
    with _FITTING:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def adapted(
    inputs: np.ndarray, logits: np.ndarray, answers: np.ndarray, weights: np.ndarray, *, logit_freedom: float
) -> np.ndarray:
    """The matrix that maps rows of [inputs, logits, 1] to better logits, given the columns of the right `answers`.

    Each coefficient has a unit Gaussian prior, so the size of an input says how freely the model may follow it.
    """
    width, n_labels = inputs.shape[1] + logits.shape[1], logits.shape[1]
    passing = torch.eye(width)[-n_labels:] / PROMPT_SHARPNESS  # the head starts from the logits, as from prompts
    head = LinearHead(LinearOptions(freedom=width**0.5), prompts=passing)
    head.standardise.spread[-n_labels:] = 1 / logit_freedom
    with _alone():
        run_epochs(_Objective(head, np.hstack([inputs, logits]), answers, weights), len(answers), SCHEDULE)
    with torch.no_grad():
        outputs = head.cpu()(torch.eye(width + 1, width)[:, None]).logits.numpy()
    return np.vstack([outputs[:-1] - outputs[-1], outputs[-1]])
