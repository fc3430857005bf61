"""Learns one facet of one lesson from a person's answers, and chooses what to ask next. It knows only arrays."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

DIRECTIONS = 128
FREEDOM = 4.0  # the prior's standard deviation of the correction to a typical logit
LOGIT_FREEDOM = 0.1
UNSEEN = 0.02  # the probability of a label that the model does not know, before any answer
_MOST_SURVEYED = 4000
_CHUNK = 8192


@dataclass(frozen=True)
class Basis:
    """The directions in which one lesson's embeddings differ most."""

    mean: np.ndarray  # (width,)
    directions: np.ndarray  # (width, DIRECTIONS or fewer), scaled so that a typical row has length FREEDOM

    @classmethod
    def of(cls, embeddings: np.ndarray) -> Self:
        mean = embeddings.mean(axis=0)
        centred = embeddings - mean
        # Subspace iteration, as only the leading directions are wanted.
        span = np.random.default_rng(0).standard_normal((len(mean), DIRECTIONS + 16), np.float32)
        for _ in range(3):
            span = np.linalg.qr(centred.T @ (centred @ span)).Q
        within = centred @ span
        variances, axes = np.linalg.eigh(within.T @ within / len(within))
        scale = FREEDOM / np.sqrt(variances[-DIRECTIONS:].sum() + 1e-6)
        return cls(mean, (span @ axes[:, -DIRECTIONS:] * scale).astype(np.float32))


def reduce(embeddings: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> tuple[Basis, np.ndarray]:
    """A basis for the `embeddings` of `rows`, and each of them in it. Only a few are in memory at a time."""
    basis = Basis.of(embeddings(rows[_surveyed(len(rows))]))
    chunks = np.array_split(rows, -(-len(rows) // _CHUNK))
    return basis, np.vstack([(embeddings(chunk) - basis.mean) @ basis.directions for chunk in chunks])


@dataclass(frozen=True)
class Answers:
    samples: np.ndarray  # indices into the learner's inputs
    columns: np.ndarray  # of the label given
    weights: np.ndarray


@dataclass(frozen=True)
class Learner:
    inputs: np.ndarray  # (samples, directions)
    logits: np.ndarray  # (samples, labels): what the model said

    @classmethod
    def starting_from(cls, inputs: np.ndarray, probabilities: np.ndarray) -> Self:
        """The floor lets a few answers bring back a label that the model had ruled out."""
        return cls(inputs, np.log(probabilities + 1e-4, dtype=np.float32))

    def fit(self, answers: Answers) -> np.ndarray:
        """The matrix that maps rows of [inputs, logits less their mean, 1] to better logits."""
        from lessonlens.learning.adapting import adapted  # imports PyTorch, which opening the page must not wait for

        inputs, logits = self.inputs[answers.samples], self._centred_logits[answers.samples]
        return adapted(inputs, logits, answers.columns, answers.weights, logit_freedom=LOGIT_FREEDOM)

    def probabilities(self, answers: Answers) -> np.ndarray:
        if not len(answers.samples):
            return np.asarray(softmax(self.logits, axis=1))
        matrix, width = self.fit(answers), self.inputs.shape[1]
        logits = self.inputs @ matrix[:width] + self._centred_logits @ matrix[width:-1] + matrix[-1]
        return np.asarray(softmax(logits, axis=1))

    def questions(self, probabilities: np.ndarray, answers: Answers, closed: Collection[int], count: int) -> list[int]:
        """The samples, none of them `closed`, whose answers would most reduce the doubt about all that are open.

        Each is uncertain and like many other uncertain ones. Choosing it lowers the worth of those like it.
        """
        open_ = np.setdiff1d(np.arange(len(self.inputs)), [*closed, *answers.samples])
        pool = open_[_surveyed(len(open_))]
        doubt = 1 - (probabilities**2).sum(axis=1) + 1e-3
        candidates, asked = (
            np.pad(self.inputs[at], [(0, 0), (0, 1)], constant_values=1) for at in (pool, answers.samples)
        )
        # Laplace's approximation, as if there were one logit: the covariance of its coefficients, given the answers.
        precision = (asked.T * doubt[answers.samples] * answers.weights / 2) @ asked
        covariance = np.linalg.inv(np.eye(candidates.shape[1]) + precision).astype(np.float32)
        at_stake = (candidates.T * doubt[pool]) @ candidates
        chosen: list[int] = []
        for _ in range(min(count, len(pool))):
            reach = candidates @ covariance
            noise = (reach * candidates).sum(axis=1) + 2 / doubt[pool]
            worth = ((reach @ at_stake) * reach).sum(axis=1) / noise
            worth[chosen] = -np.inf
            chosen.append(best := int(worth.argmax()))
            covariance -= np.outer(reach[best], reach[best]) / noise[best]
        return [int(pool[index]) for index in chosen]

    @property
    def _centred_logits(self) -> np.ndarray:
        return np.asarray(self.logits - self.logits.mean(axis=1, keepdims=True))


def _surveyed(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:_MOST_SURVEYED])
