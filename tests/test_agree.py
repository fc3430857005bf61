"""Agreement between two codings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import lesson_of
from sklearn.metrics import cohen_kappa_score

from lessonlens import Coding, DataError, UsageError, agree
from lessonlens.measures.agreement_tables import coefficients, match_events
from lessonlens.measures.coding import Event, lesson_coding

LESSON = lesson_of([(60, "explaining"), (60, "writing"), (120, "walking", "among", "no", None)])


def coding(*events):
    return Coding("coder", tuple(Event(*event) for event in events))


def run_of(labels, facet=""):
    return coding(*((n, n + 1, label, facet) for n, label in enumerate(labels)))


@pytest.fixture
def table(tmp_path):
    def write(text, name="codes.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((8, 2, 1, 9), (0.85, 0.7, 0.701)), ((18, 1, 1, 0), (0.9, -0.053, 0.89)), ((20, 0, 0, 0), (1, None, 1))],
)
def test_percent_kappa_and_ac1(counts, expected):
    found = coefficients(np.reshape(counts, (2, 2)))
    assert (found.percent, found.kappa, found.ac1) == pytest.approx(expected, abs=5e-4)


def test_slices_can_agree_where_events_do_not():
    found = agree(coding((0, 30, "x"), (40, 42, "x"), (50, 52, "x")), coding((1, 30, "x")), start=0, end="1:00")
    assert (found.percent, found.kappa, found.event_f1) == pytest.approx((0.917, 0.834, 0.5), abs=5e-4)
    facet = found.facets["label"]
    assert [(each.start_s, each.end_s, each.a, each.b) for each in facet.differences] == [
        (start_s, end_s, ["x"], []) for start_s, end_s in ((0, 1), (40, 42), (50, 52))
    ]
    assert (facet.codes[0].prevalence_a, facet.codes[0].prevalence_b) == pytest.approx((34 / 60, 29 / 60))


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), max_size=40))
def test_kappa_is_scikit_learns(pairs):
    a, b = (np.array(side) for side in zip(("a", "a"), ("b", "b"), *pairs, strict=True))
    found = agree(run_of(a), run_of(b))
    assert (found.percent, found.kappa) == pytest.approx(((a == b).mean(), cohen_kappa_score(a, b)))
    for code in found.facets["label"].codes:
        assert code.kappa == pytest.approx(cohen_kappa_score(a == code.code, b == code.code))


def test_ac1_of_three_codes():
    chance = (1 / 2 * 1 / 2 + 3 / 8 * 5 / 8 + 1 / 8 * 7 / 8) / 2
    assert agree(run_of("aabc"), run_of("aabb")).ac1 == pytest.approx((0.75 - chance) / (1 - chance))


def test_an_event_pairs_once():
    assert match_events([0, 1, 20], [2, 26], 5).paired == 1
    assert match_events([0, 5], [5, 10], 5).paired == 2


def test_only_what_both_cover_is_compared(table):
    found = agree(LESSON, table("start,end,action\n30,50,Explaining\n70,80,erasing\n230,300,walking\n"))
    action = found.facets["action"]
    assert (list(found.facets), action.compared_s, action.one_coder_s, found.percent) == (["action"], 40, 260, 0.75)
    assert action.confusion.counts[action.confusion.labels.index("writing")] == [0, 0, 10, 0]
    assert "place, slides, speech" in found.notes[-1]


def test_what_a_lesson_did_not_measure_is_never_an_answer(table):
    found = agree(LESSON, table("start,end,speech\n0,100,yes\n100,240,no\n"), gaps="count")
    assert found.facets["speech"].compared_s == 120


def test_gaps_can_be_an_answer():
    a, b = coding((0, 5, "x"), (5, 10, "y")), coding((0, 3, "x"), (5, 10, "y"))
    assert (agree(a, b).percent, agree(a, b, gaps="count").percent) == (1, 0.8)
    assert "use `--gaps count`" in agree(a, b).notes[0]


def test_a_state_of_speech_means_silence_between_its_events():
    found = agree(LESSON, coding((0, 30, "yes", "speech"), (60, 120, "yes", "speech")))
    assert found.facets["speech"].confusion.counts == [[90, 30], [0, 0]]


def test_overlapping_codes_are_each_their_own_table():
    found = agree(coding((0, 10, "x"), (5, 10, "y")), coding((0, 10, "x"), (7, 7, "y")))
    facet = found.facets["label"]
    assert facet.confusion is None
    assert [(code.table, code.kappa is None) for code in facet.codes] == [
        ([[10, 0], [0, 0]], True),
        ([[1, 4], [0, 5]], False),
    ]
    assert found.percent == 0.8
    assert any("A's codes overlap, first at 5 s" in note for note in found.notes)


def test_an_unnamed_tier_is_recognised_by_its_codes():
    found = agree(coding((0, 60, "explaining"), (60, 90, "writing"), (0, 90, "front")), LESSON)
    assert {name: facet.percent for name, facet in found.facets.items()} == {"action": 1, "place": 1}
    own = lesson_of([(5, "Group Work"), (5, "quiz")])
    assert agree(own, coding((0, 5, "group work", "Tier 1"), (5, 10, "QUIZ", "Tier 1"))).facets["action"].kappa == 1


def test_own_codes_need_the_mapping_file(table):
    codes = table("start,end,code\n0,60,talk\n60,120,board\n")
    with pytest.raises(DataError, match=r"No facet is in both.*--map"):
        agree(LESSON, codes)
    assert agree(LESSON, codes, mapping=table("code,label\ntalk,explaining\nboard,writing\n", "map.csv")).kappa == 1


def test_two_tiers_of_one_file_and_a_shift():
    both = coding((10, 15, "x", "one"), (15, 20, "y", "one"), (0, 5, "x", "two"), (5, 10, "y", "two"))
    assert agree(both, both, tier=["one", "two"], shift="0:10").kappa == 1
    assert agree(both, both, tier=["two", "one"], shift="-0:10").kappa == 1
    with pytest.raises(DataError, match="No time was coded by both: coder covers 10 to 20 s and coder covers 0 to 10"):
        agree(both, both, tier=["one", "two"])


def test_a_copus_sheet_is_compared_on_its_intervals_without_blanks(table):
    sheet = table("min,L,SQ,Lec,RtW,MG\n0,1,,1,1,\n2,1,1,1,1,1\n4,1,,,,\n")
    expected = {"instructor Lec": (1, 1), "instructor RtW": (2, 0.5), "instructor MG": (2, 1)}
    as_table = coding(*lesson_coding(LESSON).events)
    for other in (LESSON, as_table):
        assert {c.code: (c.units, c.percent) for c in agree(sheet, other).facets["COPUS"].codes} == expected
    timed = coding((0, 121, "Lec"), (130, 130, "SQ"), (200, 300, "W", "teacher"))
    found = agree(timed, sheet).facets["COPUS"]
    assert {code.code: code.percent for code in found.codes} == {"student SQ": 1, "instructor Lec": 1}


@pytest.mark.parametrize(
    ("a", "options", "error", "message"),
    [
        (coding(), {}, DataError, "no events"),
        (coding((0, 1e9, "writing")), {}, DataError, "over 500,000 slices"),
        (run_of(map(str, range(201)), "action"), {}, DataError, "free text"),
        (LESSON, {"tier": "mood"}, DataError, "no tier 'mood'. Choose among 'action'"),
        (LESSON, {"slice_s": 0}, UsageError, "--slice"),
        (LESSON, {"shift": 5}, UsageError, "--shift moves B"),
    ],
)
def test_what_cannot_be_compared_is_explained(a, options, error, message):
    with pytest.raises(error, match=message):
        agree(a, LESSON, **options)
