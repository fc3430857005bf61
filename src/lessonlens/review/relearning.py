"""Turn what was learned into new guesses, and say how they differ from the last ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax

from lessonlens.lesson.confirmed import Confirmed
from lessonlens.lesson.relabelling import cut, joined, rows_at
from lessonlens.lesson.result import Lesson
from lessonlens.lesson.vocabulary import BEHAVIOUR, FACETS, UNCERTAIN
from lessonlens.recognition.smoothing import runs, steady
from lessonlens.review.samples import teacher_spans
from lessonlens.review.topics import Topic

SURE = 0.5  # what the likeliest label needs to replace `uncertain`


def relearned(lesson: Lesson, topic: Topic) -> Lesson:
    """`lesson` with the topic's facet guessed again. A guess changes only where the answers change the model's mind."""
    probabilities = topic.learner.probabilities(topic.answers)
    return (_with_students if topic.facet == BEHAVIOUR else _with_teacher)(lesson, topic, probabilities)


def _labels(topic: Topic, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    void = topic.closed & pd.isna(topic.given)
    return np.where((before != after) & ~void, after, topic.guessed)


def _with_students(lesson: Lesson, topic: Topic, probabilities: np.ndarray) -> Lesson:
    from lessonlens.recognition.behaviour import decide  # loads the models' runtime

    assert lesson.students is not None
    students, rows, every = lesson.students.copy(), topic.samples.rows, lesson.behaviour_probabilities
    before, _ = decide(softmax(topic.learner.logits, axis=1), tuple(topic.labels))
    after, confidence = decide(probabilities, tuple(topic.labels))
    students.loc[rows, BEHAVIOUR] = _labels(topic, before, after)
    students.loc[rows, "confidence"] = confidence.astype(float).round(3)
    if every is not None:
        every = every.reindex(columns=topic.labels, fill_value=np.float32(0))
        every.loc[rows] = probabilities.astype("float32")
    return replace(lesson, students=students, behaviour_probabilities=every)


def _with_teacher(lesson: Lesson, topic: Topic, probabilities: np.ndarray) -> Lesson:
    starts, ends = (edges[topic.samples.rows] for edges in teacher_spans(lesson))
    apart = starts[1:] > ends[:-1] + 1 if lesson.info.kind == "video" else np.ones(len(starts) - 1, bool)
    unbroken = runs(np.cumsum(np.append(False, apart)))
    before, after = (
        np.concatenate([steady(chances[run]) for run in unbroken])
        for chances in (softmax(topic.learner.logits, axis=1), probabilities)
    )
    names, sure = np.array(topic.labels, object), probabilities[np.arange(len(after)), after] >= SURE
    doubted = topic.guessed == UNCERTAIN
    labels = _labels(
        topic, np.where(doubted, UNCERTAIN, names[before]), np.where(doubted & ~sure, UNCERTAIN, names[after])
    )
    changed = (labels != topic.guessed) & pd.notna(labels)
    # A sample is a second long and a span may end within it. Only the part that had the sample's label changes.
    table = cut(lesson.teacher, np.concatenate([starts, ends]))
    middles = ((table["start_s"] + table["end_s"]) / 2).to_numpy()
    sample = (np.searchsorted(starts, middles, side="right") - 1).clip(0)
    covered = (starts[sample] <= middles) & (middles <= ends[sample])
    old = table[topic.facet].to_numpy()
    following = np.minimum(sample + 1, len(starts) - 1)
    sample = np.where((old != topic.guessed[sample]) & (starts[following] <= ends[sample]), following, sample)
    covered &= old == topic.guessed[sample]
    table[topic.facet] = table[topic.facet].mask(covered & changed[sample], labels[sample])
    if topic.facet == "action":
        column = pd.Index(topic.labels).get_indexer(pd.Index(labels))
        likelihood = np.where(column >= 0, probabilities[np.arange(len(labels)), column], probabilities.max(axis=1))
        rows = table[list(FACETS)].fillna("").assign(damaged=table["confidence"].isna())
        confidence = table["confidence"].mask(covered, likelihood[sample].astype(float))
        table["confidence"] = confidence.groupby((rows != rows.shift()).any(axis=1).cumsum()).transform("mean").round(3)
    return replace(lesson, teacher=joined(table))


def changes(before: Lesson, after: Lesson, confirmed: Confirmed, facet: str) -> dict[str, object]:
    """How the guesses that are not confirmed differ: in seconds for the teacher, and in looks for the students."""
    if before.students is not None and after.students is not None and facet == BEHAVIOUR:
        pairs = pd.DataFrame({"from": before.students[facet], "to": after.students[facet], "amount": 1})
        pairs = pairs[~pairs.index.isin(confirmed.behaviours) & ~after.students["seat"].isin(confirmed.removed_seats)]
        pairs = pairs[pairs["from"] != pairs["to"]]
        found: dict[str, object] = {"rows": pairs.index.tolist(), "taught": len(confirmed.behaviours)}
    else:
        edges = [*after.teacher["start_s"], *(edge for span in confirmed.spans[facet] for edge in span[:2])]
        table = cut(before.teacher, np.array(edges))
        middles = ((table["start_s"] + table["end_s"]) / 2).to_numpy()
        new = after.teacher[facet].iloc[rows_at(after.teacher, middles)].array
        pairs = table.assign(**{"from": table[facet]}, to=new, amount=table["end_s"] - table["start_s"])
        pairs = pairs[
            pd.isna(confirmed.labels_at(facet, middles)) & (pairs["from"].fillna("") != pairs["to"].fillna(""))
        ]
        spans = pairs.groupby((pairs["start_s"] != pairs["end_s"].shift()).cumsum())
        found = {
            "spans": spans.agg({"start_s": "min", "end_s": "max"}).to_numpy().tolist(),
            "taught": sum(end_s - start_s for start_s, end_s, _ in confirmed.spans[facet]),
        }
    moves = pairs.groupby(["from", "to"], as_index=False)[["amount"]].sum().sort_values("amount", ascending=False)
    return {"facet": facet, "amount": float(pairs["amount"].sum()), "moves": moves.to_dict("records"), **found}
