"""A facet of one lesson as a learning problem: what the model said of each sample, and what a person answered."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lessonlens.lesson.confirmed import Confirmed
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import ABSENT, BEHAVIOUR, UNCERTAIN
from lessonlens.recognition.heads import Head
from lessonlens.review.learner import UNSEEN, Answers, Basis, Learner
from lessonlens.review.samples import STUDENT, TEACHER, Samples

SUBJECTS = {"action": TEACHER, "place": TEACHER, BEHAVIOUR: STUDENT}  # of the facets that can be learned
MOST_ANSWERS = 3000
_LEAST_SURE, _MOST_SURE = 0.52, 0.95


@dataclass(frozen=True, eq=False)
class Topic:
    """Arrays have an entry for each of `samples.rows`."""

    facet: str
    samples: Samples
    basis: Basis
    labels: list[str]
    learner: Learner
    answers: Answers
    guessed: np.ndarray  # the labels of the analysis
    given: np.ndarray  # a person's labels, or None
    closed: np.ndarray  # True where there is nothing to ask or to guess


def build_topic(
    facet: str,
    lesson: Lesson,
    confirmed: Confirmed,
    samples: Samples,
    reduced: tuple[Basis, np.ndarray],
    known: list[str],
    head: Head | None,
) -> Topic:
    """`known` are the model's labels, and `head` is what gave them, if it reads these features."""
    table = samples.table.iloc[samples.rows]
    if facet == BEHAVIOUR:
        guessed, confidence = table[facet].to_numpy(), table["confidence"].to_numpy()
        given = np.array([confirmed.behaviours.get(row) for row in samples.rows.tolist()], object)
        groups, void = table["seat"].to_numpy(), table["seat"].isin(confirmed.removed_seats).to_numpy()
    else:
        times = table["time_s"].to_numpy()
        spans = lesson.teacher.iloc[rows_at(lesson.teacher, times)]
        guessed, given = spans[facet].to_numpy(), confirmed.labels_at(facet, times)
        confidence = spans["confidence"].to_numpy() if facet == "action" else np.full(len(times), 0.85)
        groups = np.searchsorted([span.start_s for span in confirmed.spans[facet]], times, side="right")
        void = (spans["action"] == ABSENT).to_numpy() | (confirmed.labels_at("action", times) == ABSENT)
    taught = np.flatnonzero(pd.notna(given) & (given != UNCERTAIN) & (given != ABSENT) & ~void)
    taught = np.sort(np.random.default_rng(0).permutation(taught)[:MOST_ANSWERS])
    if facet == BEHAVIOUR and lesson.behaviour_probabilities is not None:
        said = lesson.behaviour_probabilities.iloc[samples.rows]
    else:
        said = _as_probabilities(guessed, confidence, known, head, samples)
    labels = list(dict.fromkeys([*said.columns, *given[taught]]))
    learner = Learner.starting_from(reduced[1], said.reindex(columns=labels, fill_value=UNSEEN).to_numpy("float32"))
    # Neighbouring seconds of one span, and one seat's looks, are near copies rather than so many answers.
    alike = pd.Series(taught).groupby([groups[taught], given[taught]]).transform("size").to_numpy()
    answers = Answers(taught, pd.Index(labels).get_indexer(pd.Index(given[taught])), alike**-0.5)
    return Topic(facet, samples, reduced[0], labels, learner, answers, guessed, given, void | pd.notna(given))


def _as_probabilities(
    guessed: np.ndarray, confidence: np.ndarray, labels: list[str], head: Head | None, samples: Samples
) -> pd.DataFrame:
    """A timeline also rests on movement and smoothing, so its label leads. The head, if any, ranks the others."""
    others = pd.DataFrame(0.1 / len(labels), index=range(len(guessed)), columns=labels)
    if head is not None:
        by_head = pd.DataFrame(head.probabilities(samples.embeddings(samples.rows)), columns=list(head.labels))
        others += by_head.reindex(columns=labels, fill_value=0)
    chosen = guessed[:, None] == np.array(labels, object)
    lead = chosen * np.nan_to_num(confidence).clip(_LEAST_SURE, _MOST_SURE)[:, None]
    rest = others.to_numpy() * ~chosen + 1e-9
    shares = rest / rest.sum(axis=1, keepdims=True)
    return pd.DataFrame(lead + (1 - lead.sum(axis=1, keepdims=True)) * shares, columns=labels)
