"""COPUS, S-T analysis and lag sequential analysis."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import lesson_of, with_looks

from lessonlens.lesson.settings import Settings
from lessonlens.measures.copus import INSTRUCTOR, STUDENT, Code, Copus, Interval, codes_called
from lessonlens.measures.copus_rules import lesson_copus
from lessonlens.measures.sequences import lag_analysis, lesson_sequences
from lessonlens.measures.st_analysis import lesson_st, st_analysis


def marks(lesson):
    return {code.code: code.marks for code in lesson_copus(lesson).codes if code.share_of_intervals is not None}


def cells(sequences):
    return {each.given + each.target: each for each in sequences.transitions}


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(10, "explaining"), (110, "operating")], {"Lec": [1], "RtW": [0], "MG": [0]}),
        ([(9, "explaining"), (111, "operating")], {"Lec": [0], "RtW": [0], "MG": [0]}),
        ([(4, "writing"), (106, "erasing"), (10, "walking", "among")], {"Lec": [0], "RtW": [1], "MG": [1]}),
        ([(3, "writing"), (1, "erasing")] * 30, {"Lec": [1], "RtW": [0], "MG": [0]}),
        ([(117, "erasing"), (6, "writing"), (117, "erasing")], {"Lec": [0, 0], "RtW": [0, 0], "MG": [0, 0]}),
        ([(120, "writing", "front", "no", None)], {"RtW": [1], "MG": [0]}),
        ([(59, "writing"), (31, "uncertain"), (30, "absent", None)], {}),
        ([(120, "a code of my own")], {}),
        ([(125, "writing")], {"Lec": [1, None], "RtW": [1, 1], "MG": [0, None]}),
    ],
)
def test_copus_needs_evidence_and_leaves_the_rest_blank(spans, expected):
    assert marks(lesson_of(spans)) == expected


def test_listening_needs_a_lecture_and_most_of_the_class():
    behaviours = [("listening", "writing", "phone"), ("listening", "phone", "phone"), (), ("listening",) * 3]
    looks = [(t, seat, b) for t in range(0, 480, 15) for seat, b in enumerate(behaviours[t // 120], 1)]
    lesson = with_looks(lesson_of([(360, "explaining"), (120, "operating")]), looks)
    assert marks(lesson)["L"] == [1, 0, None, 0]


def test_intervals_start_with_the_analysed_part_and_a_short_one_is_flagged():
    intervals = lesson_copus(lesson_of([(200, "writing")], start_s=30.0)).intervals
    assert intervals == [Interval(30, 150, short=False), Interval(150, 230, short=True)]


def test_a_collapsed_code_is_zero_only_if_all_its_members_are():
    members = {"Lec": [1, 0, 0], "RtW": [None, 0, 0], "D/V": [None, None, 0]}
    copus = Copus.of([Interval.of(0, 120)] * 3, {Code(INSTRUCTOR, name): row for name, row in members.items()})
    (presenting,) = [code for code in copus.collapsed if code.code == "Presenting"]
    assert (presenting.marks, presenting.share_of_intervals) == ([1, None, 0], 0.5)


def test_the_usual_spellings_of_copus_codes():
    students = {"T/Q": "TQ", "SAnQ": "AnQ", " sw ": "W", "SO": "O", "L ": "L", "SP": "SP", "AnQ-S": "AnQ"}
    instructor = {"Fup": "FUp", "DV": "D/V", "OoO": "1o1", "TAnQ": "AnQ", "TW": "W", "to": "O"}
    for actor, spellings in ((STUDENT, students), (INSTRUCTOR, instructor)):
        assert [codes_called(text) for text in spellings] == [[(actor, name)] for name in spellings.values()]
    assert len(codes_called("AnQ")) == 2


@pytest.mark.parametrize(
    ("samples", "rt", "ch", "kind"),
    [
        ("TTTSSTTTTS", 0.7, 0.3, "lecture"),
        ("STSTSTSSSS", 0.3, 0.6, "practice"),
        ("TTSSTSSSTT", 0.5, 0.4, "dialogue"),
        ("TT??SS", 0.5, 0, "mixed"),
        ("??", None, None, None),
    ],
)
def test_rt_ch_and_the_type(samples, rt, ch, kind):
    found = st_analysis(samples, 30)
    assert (found.rt, found.ch, found.type, found.unknown) == (rt, ch, kind, samples.count("?"))


def test_a_lesson_is_sampled_at_its_own_step():
    silent, unheard = ("explaining", "front", "no", "no"), ("walking", "front", "no", None)
    spans = [
        (10, *facets) for facets in [("writing",), ("interacting",), silent, unheard, ("uncertain",), ("walking",)]
    ]
    assert lesson_st(lesson_of(spans, settings=Settings(st_step_s=10))).samples == "TSS??T"
    assert lesson_st(lesson_of(spans)).samples == "S?"


def test_the_adjusted_residual_and_yules_q():
    cell = cells(lag_analysis([[10, 20], [15, 5]], "AB", repeats=True))["AB"]
    assert (cell.expected, cell.z, cell.yules_q) == pytest.approx((15, 2.887, 0.714), abs=5e-4)


def test_a_code_that_cannot_follow_itself_changes_what_is_expected():
    counts = [[0, 20, 5], [10, 0, 15], [15, 5, 0]]
    fitted, plain = (cells(lag_analysis(counts, "ABC", repeats=repeats)) for repeats in (False, True))
    assert (fitted["AB"].expected, fitted["AB"].z, fitted["BA"].z) == pytest.approx((15, 3.651, -3.651), abs=5e-4)
    assert (plain["AB"].z, plain["BA"].z) == pytest.approx((5.764, 0.558), abs=5e-4)
    assert "AA" not in fitted


@pytest.mark.parametrize("counts", [[[0, 9], [8, 0]], [[0, 9, 7], [9, 0, 0], [6, 0, 0]]])
def test_no_residual_where_the_totals_decide_every_cell(counts):
    assert {each.z for each in lag_analysis(counts, "ABC"[: len(counts)], repeats=False).transitions} == {None}


@given(st.lists(st.integers(0, 30), min_size=16, max_size=16))
def test_expected_counts_keep_the_totals(values):
    counts = np.reshape(values, (4, 4)) * (1 - np.eye(4))
    expected = np.zeros((4, 4))
    for each in lag_analysis(counts, "0123", repeats=False).transitions:
        expected[int(each.given), int(each.target)] = each.expected
    for axis in (0, 1):
        assert expected.sum(axis) == pytest.approx(counts.sum(axis), abs=1e-6)


def test_nothing_is_counted_across_gaps_or_lessons():
    lesson = lesson_of([(1, "a"), (1, "a", "among"), (1, "b"), (1, "uncertain"), (1, "a"), (1, None), (1, "b")])
    found = lesson_sequences(lesson, lesson)
    assert [(key, cell.observed, cell.few_expected) for key, cell in cells(found).items()] == [
        ("ab", 2, True),
        ("ba", 0, True),
    ]
