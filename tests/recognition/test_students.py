from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recordings import write_photo
from stage import OTHER_PUPIL, SIZE, Figure, draw, film, pupil, watch

from lessonlens.lesson.boxes import intersection
from lessonlens.lesson.settings import Region
from lessonlens.perception.people import People
from lessonlens.recognition.behaviour import decide
from lessonlens.recognition.crowd import find_everyone, same_person, tiles

ROW = (40, 110, 180, 330, 400)


def places(lesson):
    """The places across the room at which each seat was seen."""
    return lesson.students.assign(x=(lesson.students.x1 * SIZE[0]).round(-1)).groupby("seat").x.agg(set).tolist()


def test_every_student_has_one_seat_and_the_teacher_none(tmp_path):
    def scene(time):
        return [Figure(250), *(pupil(x, does="raising_hand" if x == 180 and time > 10 else "reading") for x in ROW)]

    lesson = watch(film(tmp_path / "a.mp4", 32, scene))
    assert places(lesson) == [{x} for x in ROW]
    assert np.diff(lesson.students.time_s.unique()).tolist() == [15, 15]
    assert lesson.students[lesson.students.seat == 3].behaviour.tolist() == ["reading", "raising_hand", "raising_hand"]
    assert lesson.students.score.between(0.4, 1).all()


def test_a_seat_lasts_through_occlusion_and_a_trip_to_the_board(tmp_path):
    def scene(time):
        hidden = [] if 3 < time < 8 else [pupil(110)]
        goes_up = pupil(*((300, 40) if 10 < time < 15 else (180, 215)), colour=OTHER_PUPIL)
        return [pupil(40), *hidden, goes_up, pupil(400)]

    lesson = watch(film(tmp_path / "a.mp4", 20, scene), student_every_s=1)
    assert places(lesson) == [{40}, {110}, {180, 300}, {400}]
    assert lesson.students.groupby("seat").size().tolist() == [20, 15, 20, 20]


def test_a_passer_by_is_no_seat(tmp_path):
    video = film(tmp_path / "a.mp4", 12, lambda time: [pupil(40), *([pupil(300, 60)] if 5 < time < 6 else [])])
    assert places(watch(video, student_every_s=1)) == [{40}]


def test_seats_stay_with_their_students_in_a_pan_of_exactly_one_seat(tmp_path):
    def scene(time):
        students = [pupil(x, does="raising_hand" if x == 180 else "listening") for x in (110, 180, 250, 320)]
        return students, {"pan": 70 * np.clip(time - 1, 0, 3) / 3}

    students = watch(film(tmp_path / "a.mp4", 11, scene), student_every_s=5).students
    assert students.seat.max() == 4
    assert students[students.behaviour == "raising_hand"].seat.tolist() == [2, 2, 2]


def test_a_cut_ends_the_seats(tmp_path):
    video = film(tmp_path / "a.mp4", 8, lambda time: ([pupil(40), pupil(110)], {"room": int(time >= 4)}))
    students = watch(video, student_every_s=2).students
    assert students.groupby(students.time_s > 4).seat.agg(set).tolist() == [{1, 2}, {3, 4}]


def test_nobody_in_an_excluded_region_is_a_seat(tmp_path):
    video = film(tmp_path / "a.mp4", 2, lambda _: [pupil(x) for x in ROW])
    assert places(watch(video, exclude=[Region(x1=0, y1=0.5, x2=0.5, y2=1)])) == [{330}, {400}]


def test_an_empty_room_has_no_class_and_the_score_can_be_left_out(tmp_path):
    assert watch(film(tmp_path / "a.mp4", 2, lambda _: [Figure(200)])).students.empty
    video = film(tmp_path / "b.mp4", 2, lambda _: [pupil(40)])
    assert "score" not in watch(video, score=False).students
    assert watch(video, students=False).students is None


def test_joined_photos_are_one_room_over_time(tmp_path):
    photos = [write_photo(tmp_path / f"{n}.png", draw([pupil(x + 2 * n) for x in ROW[n % 2 :]])) for n in range(3)]
    students = watch(*photos).students
    assert students.groupby("time_s").seat.agg(list).to_dict() == {
        0: [1, 2, 3, 4, 5],
        15: [2, 3, 4, 5],
        30: [1, 2, 3, 4, 5],
    }


def test_sleeping_needs_more_than_being_the_likeliest():
    labels = ("listening", "reading", "writing", "sleeping", "turning", "standing")
    probabilities = np.array(
        [
            [0.1, 0.3, 0.15, 0.45, 0, 0],
            [0.1, 0.2, 0.1, 0.6, 0, 0],
            [0.4, 0.35, 0.25, 0, 0, 0],
            [0.25, 0.1, 0.1, 0.05, 0.25, 0.25],
            [0.3, 0.1, 0.05, 0.45, 0.1, 0],
        ]
    )
    behaviours, confidence = decide(probabilities, labels)
    assert behaviours.tolist() == ["reading", "sleeping", "reading", "uncertain", "uncertain"]
    assert confidence[:3].tolist() == [0.3, 0.6, 0.35]


@given(st.floats(50, 4000), st.floats(50, 2000), st.floats(150, 1500))
def test_tiles_leave_no_small_person_cut_in_all_of_them(width, height, side):
    windows = np.array(tiles(np.array([0, 0, width, height]), side))
    corners = np.random.default_rng(0).random((50, 2)) * [width - 10, height - 10]
    assert np.allclose(intersection(np.hstack([corners, corners + 10])[:, None], windows).max(axis=1), 100)
    assert (windows[:, 2:] - windows[:, :2]).max() <= 1.2 * side


@pytest.mark.parametrize(
    ("box", "score", "repeats"),
    [
        pytest.param([2, 2, 38, 45], 0.99, True, id="upper body"),
        pytest.param([5, 70, 38, 118], 0.99, False, id="a child in front"),
        pytest.param([26, 3, 40, 25], 0.99, False, id="a child past the shoulder"),
        pytest.param([26, 3, 40, 25], 0.6, True, id="a doubtful part"),
    ],
)
def test_which_boxes_within_a_person_repeat_them(box, score, repeats):
    person = People(np.array([[0.0, 0, 40, 120]]), np.ones(1))
    assert same_person(person, People(np.array([box], float), np.array([score]))).item() == repeats


@pytest.mark.parametrize(("score", "bottom"), [(0.95, 200), (0.6, 380)])
def test_a_sure_box_that_ends_at_the_desk_beats_one_with_the_legs(score, bottom):
    found = People(np.array([[90.0, 100, 210, 380], [100, 100, 200, 200]]), np.array([0.99, score]))
    detector = SimpleNamespace(people=lambda *_, **__: found)
    assert find_everyone(detector, np.zeros((480, 640, 3), np.uint8)).boxes[:, 3].tolist() == [bottom]
