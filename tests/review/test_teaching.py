"""Asking, relearning and saving a model, on lessons whose features tell the truth."""

import itertools
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
from lessons import plausible_lesson
from reviews import embeddings_of, run_job, save_with_features, send, span_step

from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.relabelling import rows_at
from lessonlens.recognition.heads import load_heads
from lessonlens.review.learner import Answers, Learner, reduce

NO_ANSWERS = Answers(np.zeros(0, int), np.zeros(0, int), np.zeros(0))


def seat_step(seat, label, time_s=0):
    box = [seat / 10, 0.5, seat / 10 + 0.08, 0.7]
    return {"title": label, "edits": [{"kind": "seat", "time_s": time_s, "box": box, "label": label}]}


def teach_students(client, label="reading"):
    for time_s, seat in itertools.product((0, 15), range(1, 7)):
        send(client, seat_step(seat, "listening" if seat % 2 else label, time_s))


def actions(folder, times=range(5, 60, 10)):
    teacher = load_lesson(folder).teacher
    return teacher["action"].to_numpy()[rows_at(teacher, np.array(times))].tolist()


def test_relearning_spreads_a_correction_and_leaves_confirmed_time_alone(connect, folder):
    client = connect(folder)
    for step in span_step(0, 10, "explaining"), span_step(10, 20, "erasing"), span_step(58, 60, "bowing"):
        send(client, step)
    [changes] = run_job(client, "learn")["result"]
    assert actions(folder) == ["explaining", "erasing", "explaining", "pointing", "explaining", "erasing"]
    assert actions(folder, [59]) == ["bowing"]
    assert (changes["moves"], changes["spans"]) == ([{"from": "writing", "to": "erasing", "amount": 8}], [[50, 58]])
    assert run_job(client, "learn")["result"][0]["amount"] == 0


def test_agreeing_with_the_model_changes_no_boundary(connect, tmp_path):
    lesson = plausible_lesson(300, seed=3)
    lesson = replace(lesson, teacher=lesson.teacher.replace("uncertain", "showing"))
    client = connect(save_with_features(lesson, tmp_path))
    for row in lesson.teacher[:12].itertuples():
        send(client, span_step(row.start_s, row.end_s, row.action))
    assert run_job(client, "learn")["result"][0]["moves"] == []


def test_a_code_of_ones_own_is_learned_and_saved_in_a_model(connect, folder):
    client = connect(folder)
    teach_students(client, "group work")
    run_job(client, "learn")
    students = load_lesson(folder).students
    assert students["behaviour"].tolist() == ["listening", "group work"] * 16

    heads = load_heads(Path(shlex.split(run_job(client, "model")["result"])[-1]))
    next_lesson = embeddings_of(["reading", "listening"] * 5, 32, np.random.default_rng(1))
    head = heads["behaviour"]
    assert [head.labels[column] for column in head.logits(next_lesson).argmax(axis=1)] == [
        "group work",
        "listening",
    ] * 5
    assert heads["action"].labels == ("explaining", "writing")


def test_nothing_to_learn_from_is_said(connect, folder):
    client = connect(folder)
    send(client, span_step(0, 10, "uncertain"))
    assert "nothing to learn from" in run_job(client, "learn")["error"]


def test_questions_are_short_apart_and_never_about_what_is_confirmed_or_skipped(connect, folder):
    client = connect(folder)
    send(client, span_step(0, 30, "explaining"))
    first, *others = client.post("questions", json={"facet": "action"}).json()
    spans = np.array(sorted(question["span"] for question in (first, *others)))
    assert len(spans) > 3
    assert spans.min() >= 30
    assert (np.diff(spans.ravel()) >= 0).all()
    assert np.diff(spans).max() <= 3
    again = client.post("questions", json={"facet": "action", "skipped": [first["id"]]}).json()
    assert min(abs(question["time"] - first["time"]) for question in again) >= 3


def test_the_queue_takes_each_large_uncertain_group_before_an_outlier_or_what_is_sure():
    kinds = np.array(["a"] * 100 + ["b"] * 60 + ["sure"] * 300 + ["outlier"])
    embeddings = embeddings_of(kinds, 64, np.random.default_rng(0))
    learner = Learner(reduce(embeddings.__getitem__, np.arange(len(kinds)))[1], np.outer(kinds == "sure", [9.0, 0]))
    asked = kinds[learner.questions(learner.probabilities(NO_ANSWERS), NO_ANSWERS, [], 6)]
    assert set(asked) == {"a", "b"}


def test_spot_samples_are_spread_fixed_and_outside_what_is_confirmed(connect, folder):
    client = connect(folder)
    send(client, span_step(0, 20, "explaining"))
    first, *rest = samples = client.get("samples?facet=action").json()
    assert all(sample.keys() == {"time"} and sample["time"] >= 22 for sample in samples)
    assert np.ptp([sample["time"] for sample in samples]) > 20
    send(client, {"title": "", "edits": [{"kind": "spot", "facet": "action", "time_s": first["time"], "label": None}]})
    assert connect(folder).get("samples?facet=action").json()[:9] == rest
