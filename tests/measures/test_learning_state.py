"""The score's specified values, and the misreadings of the paper that each one rules out."""

import math
from dataclasses import replace

import numpy as np
import pytest
from lessons import lesson_of, with_looks

from lessonlens.lesson.settings import Scoring, Settings
from lessonlens.measures.learning_state import bands, segment_scores, with_scores


def scored(looks, every_s=1.0, **settings):
    return with_looks(lesson_of([(700, "explaining")], settings=Settings(student_every_s=every_s, **settings)), looks)


def scores(lesson, seat=1):
    return lesson.students[lesson.students["seat"] == seat].set_index("time_s")["score"]


def steady(behaviour, until_s, rate=1, seat=1):
    return [(index / rate, seat, behaviour) for index in range(until_s * rate + 1)]


@pytest.mark.parametrize(("behaviour", "expected"), [("sleeping", -1.0), ("raising_hand", 0.96)])
def test_a_steady_behaviour_is_boosted_and_then_clamped(behaviour, expected):
    assert scores(scored(steady(behaviour, 5)))[5] == pytest.approx(expected)


@pytest.mark.parametrize("rate", [1, 25])
def test_long_writing_decays_by_seconds_at_any_frame_rate(rate):
    by_time = scores(scored(steady("writing", 650, rate), every_s=1 / rate))
    assert list(by_time[[1, 2, 60, 360, 600, 650]]) == pytest.approx([0.6, 0.72, 0.72, 0.504, 0.288, 0.288])


def test_the_factors_multiply_and_belong_to_one_seat():
    lesson = scored([*steady("writing", 600), *steady("reading", 600, seat=2), (600, 3, "writing")])
    factors = [scores(lesson, seat)[600] / weight for seat, weight in ((1, 0.6), (2, 0.5), (3, 0.6))]
    assert factors == pytest.approx([0.48, 1.2, 1])


def test_bands_follow_from_the_score_alone():
    fresh_writing = scores(scored([(0, 1, "writing")]))[0]
    values = np.array([fresh_writing, 0.3, 0.1 + 0.2, -0.3, -0.31, 0.288])
    assert list(bands(values)) == ["active", "neutral", "neutral", "neutral", "passive", "neutral"]


@pytest.mark.parametrize(("every_s", "gap_s", "expected"), [(1, 10, 0.6), (1, 11, 0.5), (15, 37.5, 0.6), (15, 45, 0.5)])
def test_a_run_ends_when_a_seat_goes_unseen_for_long(every_s, gap_s, expected):
    assert scores(scored([(0, 1, "reading"), (gap_s, 1, "reading")], every_s))[gap_s] == pytest.approx(expected)


def test_a_run_ends_when_the_behaviour_changes():
    looks = [(0, 1, "reading"), (5, 1, "reading"), (6, 1, "listening"), (7, 1, "reading")]
    assert list(scores(scored(looks))) == pytest.approx([0.5, 0.6, 0.5, 0.5])


def test_only_the_top_behaviour_is_boosted():
    lesson = scored(steady("reading", 2))
    mixed = replace(lesson, behaviour_probabilities=lesson.behaviour_probabilities.assign(reading=0.75, phone=0.25))
    assert scores(with_scores(mixed))[2] == pytest.approx(0.75 * 0.5 * 1.2 - 0.25 * 0.8)


def test_a_segment_favours_the_look_that_changes_and_skips_an_unseen_seat():
    segments = segment_scores(scored([(0, 1, "reading"), (15, 1, "phone"), (30, 2, "reading")], every_s=15))
    changed = (0.5 - 0.8 * math.exp(2)) / (1 + math.exp(2))
    assert segments.to_numpy() == pytest.approx(np.array([[0, 1, changed], [30, 2, 0.5]]))


def test_a_segment_weighs_looks_by_the_time_between_them():
    looks = [(0, 1, "reading"), (1, 1, "phone"), (9, 1, "listening")]
    segments = segment_scores(scored(looks, scoring=Scoring(change_emphasis=0)))
    assert list(segments["score"]) == pytest.approx([(0.5 - 0.8 + 8 * 0.5) / 10])


def test_behaviours_without_any_weight_have_no_score():
    lesson = with_looks(lesson_of([(9, "explaining")]), [(0, 1, "juggling")], behaviours=["juggling", "singing"])
    assert lesson.students["score"].isna().all()
