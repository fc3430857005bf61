import itertools

import pandas as pd
import pytest
from hypothesis import given
from lessons import lesson_of, timelines

from lessonlens.lesson.vocabulary import ACTIONS, PLACES
from lessonlens.measures.facets import LabelTime, facet_time
from lessonlens.measures.paper_classes import ACR11, TBU13, Moment, acr11_class, tbu13_class
from lessonlens.measures.statistics import lesson_statistics
from lessonlens.measures.whereabouts import longest_shots


def boxes_at(xs, **columns):
    x = pd.Series(xs)
    table = {"time_s": range(len(x)), "shot": 0, "x1": x - 0.05, "y1": 0.2, "x2": x + 0.05, "y2": 0.6}
    return pd.DataFrame(table | columns)


def test_a_bout_runs_on_while_other_facets_change():
    spans = [(10, "writing", "front", "no"), (20, "writing", "front", "yes"), (20, "walking"), (10, "writing")]
    action = facet_time(lesson_of(spans).teacher, "action")
    assert action.labels["writing"] == LabelTime(40, 40 / 60, bouts=2, mean_bout_s=20, longest_bout_s=30)
    assert (action.changes, action.changes_per_min) == (2, 2)


def test_doubt_is_not_a_change():
    spans = [(10, label) for label in ("writing", "uncertain", "writing", "uncertain", "walking")]
    action = facet_time(lesson_of(spans).teacher, "action")
    assert (action.changes, action.changes_per_min) == (1, 2)


def test_a_lesson_without_sound_has_no_speech_figures():
    speech = facet_time(lesson_of([(10, "writing", "front", "no", None)]).teacher, "speech")
    assert (speech.labels, speech.not_measured_share, speech.changes, speech.changes_per_min) == ({}, 1, None, None)


def test_a_wholly_uncertain_lesson_is_all_uncertain():
    statistics = lesson_statistics(lesson_of([(10, "uncertain")]))
    assert statistics.teacher["action"].share("uncertain") == 1
    assert {row.name: row.share for row in statistics.acr11 if row.share} == {"uncertain": 1}


def test_a_photo_has_labels_and_no_shares():
    assert lesson_statistics(lesson_of([(0, "pointing")])).teacher["action"].labels["pointing"].share is None


@given(timelines())
def test_shares_add_up_to_the_whole_lesson(lesson):
    statistics = lesson_statistics(lesson)
    for facet in statistics.teacher.values():
        assert sum(label.share for label in facet.labels.values()) + facet.not_measured_share == pytest.approx(1)
    for scheme in (statistics.tbu13, statistics.acr11):
        assert sum(row.time_s or 0 for row in scheme) == pytest.approx(lesson.info.duration_s)


@pytest.mark.parametrize(
    ("moment", "tbu", "acr"),
    [
        (("writing", "front", "no", "yes"), 0, 1),
        (("writing", "front", "yes", "yes"), 0, 6),
        (("writing", "front", "yes", "no", True), 0, 10),
        (("erasing", "front", "no"), 1, 4),
        (("erasing", "front", "yes", "no", True), 1, 9),
        (("operating", "front", "yes"), 2, 5),
        (("explaining", "front", "yes"), 3, 5),
        (("pointing", "front", "yes"), 3, 7),
        (("bowing", "front", "no"), 4, 0),
        (("showing", "among", "no"), 5, 0),
        (("explaining", "front", "no"), 6, 0),
        (("walking", "front", "no", "yes"), 6, 0),
        (("walking", "front", "no", "no"), 7, 0),
        (("walking", "front", "yes", None), 7, 5),
        (("interacting", "front", "no"), 8, 3),
        (("walking", "among", "no", "yes"), 9, 0),
        (("walking", "among", "no", "no"), 10, 0),
        (("interacting", "among", "yes"), 11, 8),
        (("pointing", "front", "no"), 12, 2),
    ],
)
def test_the_papers_classes_follow_from_the_facets(moment, tbu, acr):
    assert (tbu13_class(Moment(*moment)), acr11_class(Moment(*moment))) == (TBU13[tbu].name, ACR11[acr].name)


def test_only_pointing_among_the_desks_falls_outside_the_papers_classes():
    moments = [Moment(*facets) for facets in itertools.product(ACTIONS, PLACES, ["yes", "no"], ["yes", "no", None])]
    outside = {(m.action, m.place, tbu13_class(m)) for m in moments if tbu13_class(m) not in [c.name for c in TBU13]}
    assert outside == {("pointing", "among", "other")}
    assert {acr11_class(moment) for moment in moments} == {c.name for c in ACR11[:10]}


def test_writing_talking_is_not_measured_without_students():
    row = lesson_statistics(lesson_of([(10, "writing", "front", "no", "yes")])).acr11[10]
    assert (row.fit, row.time_s, row.share) == ("not measured", None, None)


def test_writing_talking_is_the_writing_time_with_a_student_near():
    positions = boxes_at([0.5] * 20, student_near=[6 <= t < 15 for t in range(20)])
    acr = lesson_statistics(lesson_of([(10, "writing"), (10, "pointing")], positions=positions)).acr11
    assert [acr[index].time_s for index in (1, 10, 2)] == [5.5, 4.5, 10]


def test_a_class_that_takes_in_other_actions_is_marked_approximate():
    acr = lesson_statistics(lesson_of([(5, "explaining", "front", "no"), (5, "operating", "front", "yes")])).acr11
    assert (acr[0].fit, acr[5].fit) == ("direct", "approximate")


def test_a_model_with_its_own_labels_gives_no_false_zeros():
    tbu = lesson_statistics(lesson_of([(5, "juggling"), (5, "writing")])).tbu13
    assert {row.name: row.time_s for row in tbu if row.time_s} == {"board writing": 5, "other": 5}
    assert tbu[1].fit == "not measured"


def test_whereabouts_keep_shots_apart():
    positions = boxes_at([0.1, 0.1, 0.1, 0.9, 0.5, 0.9, 0.9], shot=[0, 0, 0, 0, 1, 2, 2])
    lesson = lesson_of([(3, "writing", "front"), (4, "walking", "among")], positions=positions)
    first, last = longest_shots(lesson, most=2, grid=(2, 1))
    assert (first.thirds, last.thirds, last.first_s) == ([0.75, 0, 0.25], [0, 0, 1], 5)
    assert [(spot.x, spot.place, spot.share) for spot in first.spots] == [(0.25, "front", 0.75), (0.75, "among", 0.25)]
