"""How well answers match the truth, with intervals from resampling whole recordings."""

from collections.abc import Sequence

import numpy as np

from lessonlens.lesson.settings import Frozen
from lessonlens.lesson.vocabulary import UNCERTAIN

RESAMPLES = 1000
Interval = tuple[float, float]


class ClassFigures(Frozen):
    n: int
    precision: float | None  # none for a label that was never answered
    recall: float
    f1: float


class Figures(Frozen):
    """`uncertain` counts as wrong. Macro F1 is the mean over the labels that occur in the truth."""

    n: int
    recordings: int
    accuracy: float
    macro_f1: float
    mean_class_accuracy: float
    coverage: float  # the share that got an answer
    accuracy_interval: Interval | None  # 95%; one recording gives none
    macro_f1_interval: Interval | None
    commonest_label: str
    commonest_label_accuracy: float
    commonest_label_macro_f1: float
    per_class: dict[str, ClassFigures]
    confusion: dict[str, dict[str, int]]  # by truth, and then by answer


def are_right(allowed: np.ndarray, answers: np.ndarray) -> np.ndarray:
    return np.asarray(allowed[np.arange(len(answers)), answers] & (answers >= 0))


def figures(labels: Sequence[str], allowed: np.ndarray, answers: np.ndarray, recordings: np.ndarray) -> Figures:
    """Score `answers`, which are columns of `allowed` (n, labels), or -1 for `uncertain`."""
    right = are_right(allowed, answers)
    truth = np.where(right, answers, allowed.argmax(axis=1))
    _, recording = np.unique(recordings, return_inverse=True)
    tallies = np.zeros((recording.max() + 1, 3, len(labels)))  # per recording: right, true and answered
    for kind, (columns, counted) in enumerate(((truth, right), (truth, np.ones_like(right)), (answers, answers >= 0))):
        np.add.at(tallies[:, kind], (recording, columns), counted)
    hits, support, answered = total = tallies.sum(axis=0)
    confusion = np.zeros((len(labels), len(labels) + 1), int)
    np.add.at(confusion, (truth, answers), 1)
    present, commonest = np.flatnonzero(support).tolist(), int(support.argmax())
    constant = np.eye(len(labels))[commonest]
    intervals = _intervals(tallies)
    return Figures(
        n=len(answers),
        recordings=len(tallies),
        accuracy=right.mean(),
        macro_f1=_macro_f1(total),
        mean_class_accuracy=np.mean(hits[present] / support[present]),
        coverage=(answers >= 0).mean(),
        accuracy_interval=intervals[0],
        macro_f1_interval=intervals[1],
        commonest_label=labels[commonest],
        commonest_label_accuracy=support[commonest] / len(answers),
        commonest_label_macro_f1=_macro_f1(np.array([constant * support, support, constant * len(answers)])),
        per_class={
            labels[at]: ClassFigures(
                n=int(support[at]),
                precision=hits[at] / answered[at] if answered[at] else None,
                recall=hits[at] / support[at],
                f1=2 * hits[at] / (support[at] + answered[at]),
            )
            for at in present
        },
        confusion={labels[at]: dict(zip([*labels, UNCERTAIN], confusion[at].tolist(), strict=True)) for at in present},
    )


def rating_agreement(scores: np.ndarray, ratings: np.ndarray) -> tuple[float | None, float | None]:
    """RMSE and Pearson's r over the rated examples; None for what they cannot give."""
    rated = ~np.isnan(ratings + scores)
    if not rated.any():
        return None, None
    scores, ratings = scores[rated], ratings[rated]
    both_vary = np.ptp(scores) > 0 and np.ptp(ratings) > 0
    return float(np.sqrt(np.mean((scores - ratings) ** 2))), float(
        np.corrcoef(scores, ratings)[0, 1]
    ) if both_vary else None


def _macro_f1(tally: np.ndarray) -> float:
    hits, support, answered = tally[:, tally[1] > 0]
    return float(np.mean(2 * hits / (support + answered)))


def _intervals(tallies: np.ndarray) -> Sequence[Interval | None]:
    count, rng = len(tallies), np.random.default_rng(0)
    if count < 2:
        return None, None
    draws = (
        np.tensordot(np.bincount(rng.integers(count, size=count), minlength=count), tallies, 1)
        for _ in range(RESAMPLES)
    )
    resampled = [(tally[0].sum() / tally[1].sum(), _macro_f1(tally)) for tally in draws]
    return [(low, high) for low, high in np.quantile(resampled, [0.025, 0.975], axis=0).T.tolist()]
