"""Real classrooms. None of these clips was used to fit the shipped heads."""

from pathlib import Path

import pytest

import lessonlens

CLIPS = Path(__file__).parents[2] / "shared/data/clips"
pytestmark = pytest.mark.skipif(not CLIPS.exists(), reason="the evaluation footage is not in ../shared/data")


def seconds(lesson, facet):
    return (lesson.teacher.end_s - lesson.teacher.start_s).groupby(lesson.teacher[facet]).sum()


def test_a_face_on_a_banner_is_neither_teacher_nor_student():
    lesson = lessonlens.analyze(CLIPS / "near-empty-lab.mp4")
    assert set(lesson.teacher.action) == {"absent"}
    assert (lesson.students.y2 > 0.6).all()


def test_a_screencast_has_slides_and_speech_but_nobody():
    lesson = lessonlens.analyze(CLIPS / "screencast-with-speech.mp4", end=40)
    assert (set(lesson.teacher.action), set(lesson.teacher.slides)) == ({"absent"}, {"yes"})
    assert 25 < seconds(lesson, "speech")["yes"] < 40
    assert lesson.students.empty


def test_a_small_speaker_is_followed_across_the_stage_and_not_into_the_slide():
    lesson = lessonlens.analyze(CLIPS / "small-speaker-big-slides.mp4", end=30)
    assert "absent" not in set(lesson.teacher.action)
    assert 3 < seconds(lesson, "action")["walking"] < 12
    assert (lesson.positions.y1 > 0.55).all()
    assert lesson.students.empty


def test_two_students_raise_their_hands():
    lesson = lessonlens.analyze(CLIPS / "two-hands-up.mp4", student_every=1)
    assert set(lesson.teacher.action) == {"absent"}
    raised = lesson.students[lesson.students.behaviour == "raising_hand"]
    assert (set(raised.seat), set(lesson.students.seat)) == ({1, 2}, {1, 2})
    assert raised.time_s.min() > 2
