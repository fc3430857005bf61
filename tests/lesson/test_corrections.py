"""A person's corrections: how they reach every output, and what they outlast."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import AWKWARD_LABELS, lesson_of, timelines, with_looks

from lessonlens.errors import LessonError
from lessonlens.lesson.confirmed import Anchors
from lessonlens.lesson.corrections import Corrections, SeatLabel, SeatRemoval, SpanLabel, Split, SpotAnswer, Step
from lessonlens.lesson.corrections_file import ConflictError, change_corrections, read_corrections
from lessonlens.lesson.folder import load_lesson, load_predictions
from lessonlens.lesson.info import ModelRef
from lessonlens.lesson.kept import Features, playable_copy, spooled_features
from lessonlens.lesson.relabelling import confirmed_teacher, rows_at
from lessonlens.lesson.relearned import save_relearned
from lessonlens.lesson.settings import Region, Settings
from lessonlens.lesson.spot_check import wilson_interval
from lessonlens.lesson.store import analysis_id
from lessonlens.publish import save_lesson, write_report

TEACHER = lesson_of([(20, "explaining"), (20, "writing")])
CLASS = with_looks(TEACHER, [(time_s, seat, "listening") for time_s in (0, 15, 30) for seat in (1, 2)])
FIRST_SEAT, SECOND_SEAT = (0.1, 0.5, 0.18, 0.7), (0.2, 0.5, 0.28, 0.7)


def action(start_s, end_s, label):
    return SpanLabel(facet="action", start_s=start_s, end_s=end_s, label=label)


def correct(folder, *edits):
    return change_corrections(folder, lambda corrections: corrections.add(Step(title="edit", edits=edits)))


def rows(table, *columns):
    return list(table[list(columns)].itertuples(index=False, name=None))


def test_every_file_shows_a_correction_and_that_a_person_made_it(tmp_path):
    folder = save_lesson(CLASS, tmp_path).folder
    correct(folder, action(15, 25, "juggling"), SeatLabel(time_s=15, box=SECOND_SEAT, label="sleeping"))
    write_report(folder)
    assert rows(pd.read_csv(folder / "teacher.csv"), "start_s", "action", "confidence", "confirmed") == [
        (0, "explaining", 0.9, "none"),
        (15, "juggling", 1, "action"),
        (25, "writing", 0.9, "none"),
    ]
    students = pd.read_csv(folder / "students.csv").query("confirmed == 'yes'")
    assert rows(students, "time_s", "seat", "behaviour", "score") == [(15, 2, "sleeping", -1)]
    review = json.loads((folder / "summary.json").read_bytes())["review"]
    assert (review["confirmed_s"]["action"], review["confirmed_looks"]) == (10, 1)
    assert "juggling" in (folder / "report.html").read_text()
    pd.testing.assert_frame_equal(load_predictions(folder).teacher, CLASS.teacher)


def test_undo_and_redo_are_kept_on_disk(tmp_path):
    folder = save_lesson(TEACHER, tmp_path).folder
    correct(folder, action(0, 40, "walking"))
    change_corrections(folder, Corrections.undo)
    pd.testing.assert_frame_equal(load_lesson(folder).teacher, TEACHER.teacher)
    change_corrections(folder, Corrections.redo)
    assert load_lesson(folder).teacher["action"].tolist() == ["walking"]
    change_corrections(folder, Corrections.undo)
    assert correct(folder, action(0, 1, "bowing")).undone == ()


def test_corrections_follow_their_students_through_an_analysis_that_numbers_seats_anew(tmp_path):
    folder = save_lesson(CLASS, tmp_path).folder
    nobody = SeatLabel(time_s=15, box=(0.8, 0.1, 0.9, 0.2), label="phone")
    correct(folder, SeatLabel(time_s=15, box=FIRST_SEAT, label="phone"), SeatRemoval(time_s=0, box=SECOND_SEAT), nobody)
    correct(folder, action(10, 30, "pointing"))
    moved = CLASS.students.assign(seat=10 - CLASS.students["seat"], time_s=CLASS.students["time_s"] + 2)
    again = replace(CLASS, teacher=lesson_of([(40, "walking")]).teacher, students=moved.assign(x1=moved["x1"] + 0.01))
    lesson = save_lesson(again, tmp_path)
    assert rows(lesson.students, "time_s", "seat", "behaviour") == [
        (2, 9, "listening"),
        (17, 9, "phone"),
        (32, 9, "listening"),
    ]
    assert lesson.teacher["action"].tolist() == ["walking", "pointing", "walking"]
    assert lesson.info.review.unplaced == 1


def test_a_teacher_confirmed_absent_has_no_place_and_a_photo_can_be_corrected(tmp_path):
    folder = save_lesson(lesson_of([(0, "writing")]), tmp_path).folder
    correct(folder, action(0, 1, "absent"))
    [row] = load_lesson(folder).teacher.itertuples()
    assert (row.end_s, row.action, pd.isna(row.place)) == (0, "absent", True)


@pytest.mark.parametrize("label", AWKWARD_LABELS)
def test_any_text_is_a_label(tmp_path, label):
    folder = save_lesson(CLASS, tmp_path).folder
    correct(folder, action(0, 5, label), SeatLabel(time_s=0, box=FIRST_SEAT, label=label))
    lesson = load_lesson(folder)
    assert lesson.teacher["action"][0] == lesson.students["behaviour"][0] == label
    assert lesson.behaviour_probabilities[label].tolist() == [1, 0, 0, 0, 0, 0]


fractions = st.floats(-0.1, 1.1)


@given(timelines(), st.lists(st.tuples(fractions, fractions, st.sampled_from(["a", "b", None])), max_size=8))
def test_each_moment_has_its_latest_label_or_else_the_models(lesson, strokes):
    start_s, length_s = lesson.info.start_s, lesson.info.duration_s
    spans = [(*sorted(round(max(0, start_s + f * length_s), 3) for f in ends), label) for *ends, label in strokes]
    edits = [action(*span) for span in spans if span[1] > span[0]]
    corrections = Corrections(done=tuple(Step(title="", edits=(edit,)) for edit in edits))
    table = replace(lesson, teacher=confirmed_teacher(lesson.teacher, Anchors(lesson).confirmed(corrections))).teacher
    for time_s in np.floor(np.linspace(start_s, lesson.info.end_s, 50)[:-1] * 1000) / 1000 + 0.0005:
        label = [None, *(edit.label for edit in edits if edit.start_s <= time_s < edit.end_s)][-1]
        before, after = (t.iloc[rows_at(t, time_s)] for t in (lesson.teacher, table))
        assert after["action"] == (label or before["action"])
        assert after.get("confirmed", "none") == ("action" if label else "none")
        assert after[["place", "slides", "speech"]].equals(before[["place", "slides", "speech"]])


def test_a_split_lasts_until_one_label_covers_both_sides():
    corrections = Corrections().add(Step(title="", edits=(Split(facet="action", time_s=5), action(5, 9, "a"))))
    assert Anchors(TEACHER).confirmed(corrections).splits["action"] == [5]
    assert (
        Anchors(TEACHER).confirmed(corrections.add(Step(title="", edits=(action(0, 9, "a"),)))).splits["action"] == []
    )


def test_a_change_meant_for_older_corrections_is_refused(tmp_path):
    correct(tmp_path, action(0, 5, "first"))
    with pytest.raises(ConflictError):
        change_corrections(tmp_path, Corrections.undo, revision=0)
    assert len(read_corrections(tmp_path).done) == 1


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), ("[]", "damaged"), ('{"format_version":2}', "newer")])
def test_unreadable_corrections_are_named_and_never_overwritten(tmp_path, content, cause):
    folder = save_lesson(TEACHER, tmp_path).folder
    (folder / "corrections.json").write_text(content)
    for attempt in (lambda: load_lesson(folder), lambda: correct(folder, action(0, 1, "a"))):
        with pytest.raises(LessonError, match=cause):
            attempt()
    assert (folder / "corrections.json").read_text() == content


def test_relearning_can_be_undone_and_belongs_to_one_analysis(tmp_path):
    folder = save_lesson(TEACHER, tmp_path).folder
    corrections = correct(folder, action(0, 5, "pointing"))
    save_relearned(folder, lesson_of([(40, "showing")]), analysis_id(TEACHER), corrections)
    assert save_lesson(TEACHER, tmp_path).teacher["action"].tolist() == ["pointing", "showing"]
    change_corrections(folder, Corrections.undo)
    assert load_lesson(folder).teacher["action"].tolist() == ["pointing", "explaining", "writing"]
    change_corrections(folder, Corrections.redo)
    assert save_lesson(lesson_of([(40, "walking")]), tmp_path).teacher["action"].tolist() == ["pointing", "walking"]


def test_the_spot_check_scores_the_model_and_leaves_out_what_it_learned_from(tmp_path):
    folder = save_lesson(CLASS, tmp_path).folder
    answers = {3: "explaining", 11: "pointing", 25: "writing", 30: "writing", 35: None}
    correct(folder, *(SpotAnswer(facet="action", time_s=time_s, label=label) for time_s, label in answers.items()))
    correct(folder, SpotAnswer(facet="behaviour", time_s=0, box=FIRST_SEAT, label="phone"))
    corrections = correct(folder, action(10, 12, "pointing"), SeatLabel(time_s=0, box=FIRST_SEAT, label="phone"))

    def checks():
        return [(check.facet, check.right, check.n) for check in load_lesson(folder).info.review.spot_checks]

    assert checks() == [("action", 3, 4), ("behaviour", 0, 1)]
    assert "Right in <b>75%</b> of 4 random moments" in " ".join(write_report(folder).read_text().split())
    save_relearned(folder, CLASS, analysis_id(CLASS), corrections)
    assert checks() == [("action", 3, 3)]
    change_corrections(folder, Corrections.undo)
    save_lesson(CLASS.with_info(models={"heads": ModelRef(id="room-model", revision="1")}), tmp_path)
    assert checks() == [("action", 3, 3)]


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == (0.2553, 0.3662)
    assert wilson_interval(0, 20) == (0, 0.1611)


def test_features_move_into_the_folder_and_go_with_the_next_analysis(tmp_path):
    with spooled_features(tmp_path) as spool:
        spool.keep("student", 15, np.array([FIRST_SEAT, SECOND_SEAT]), np.eye(2, 8))
        folder = save_lesson(CLASS, tmp_path, spool.folder).folder
    assert [path.name for path in tmp_path.iterdir()] == ["lesson"]
    features = Features(folder / "features")
    with next(features.folder.iterdir()).open("ab") as file:
        file.write(b"half a record")
    features.keep("student", 30, np.array([FIRST_SEAT]), np.ones((1, 8)))
    assert features.read("student")["time_s"].tolist() == [15, 15, 30]

    playable_copy(folder, CLASS.info).write_bytes(b"shows everyone")
    save_lesson(CLASS.with_info(settings=Settings(exclude=(Region(x1=0, y1=0, x2=0.5, y2=1),))), tmp_path)
    assert not len(features.read("student"))
    assert not list(folder.glob("*.mp4"))
