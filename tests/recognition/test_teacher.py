from dataclasses import replace

import numpy as np
import pytest
from recordings import Track, damage, tone, write_photo, write_video
from stage import GUEST, SIZE, Figure, bouts, draw, film, pupil, stage_models, watch

from lessonlens.errors import RecordingError
from lessonlens.lesson.settings import Region, TeacherHint


def assert_bouts(found, expected, within=1.0):
    assert [label for label, *_ in found] == [label for label, *_ in expected]
    assert np.allclose([times for _, *times in found], [times for _, *times in expected], atol=within)


def across(lesson):
    return (lesson.positions.x1 + lesson.positions.x2) / 2 * SIZE[0] - 17


@pytest.mark.parametrize("start", [4.0, 4.5, 5.0, 5.75])
def test_an_action_of_three_seconds_is_found_wherever_it_falls(tmp_path, start):
    def scene(time):
        return [Figure(200, does="writing" if start <= time < start + 3 else "explaining")]

    lesson = watch(film(tmp_path / "a.mp4", 14, scene))
    assert_bouts(
        bouts(lesson), [("explaining", 0, start), ("writing", start, start + 3), ("explaining", start + 3, 14)], 0.5
    )
    assert lesson.teacher.confidence.min() > 0.8


def test_a_single_odd_moment_does_not_flicker(tmp_path):
    video = film(tmp_path / "a.mp4", 10, lambda time: [Figure(200, does="pointing" if time == 4.25 else "explaining")])
    assert bouts(watch(video)) == [("explaining", 0, 10)]


def test_walking_is_read_from_motion(tmp_path):
    lesson = watch(film(tmp_path / "a.mp4", 14, lambda time: [Figure(60 + 55 * np.clip(time - 4, 0, 6))]))
    assert_bouts(bouts(lesson), [("explaining", 0, 4), ("walking", 4, 10), ("explaining", 10, 14)])


def test_a_pan_is_not_walking_but_a_followed_walk_is(tmp_path):
    still = film(tmp_path / "a.mp4", 8, lambda time: ([Figure(400)], {"pan": 40 * time}))
    followed = film(tmp_path / "b.mp4", 8, lambda time: ([Figure(200 + 50 * time)], {"pan": 50 * time}))
    assert bouts(watch(still)) == [("explaining", 0, 8)]
    assert bouts(watch(followed)) == [("walking", 0, 8)]
    assert watch(still).positions.shot.nunique() > 1


def test_the_teacher_is_found_again_after_a_cut_without_seeming_to_walk(tmp_path):
    video = film(tmp_path / "a.mp4", 10, lambda time: ([Figure(60 if time < 5 else 380)], {"room": int(time >= 5)}))
    lesson = watch(video)
    assert bouts(lesson) == [("explaining", 0, 10)]
    assert lesson.positions.groupby("shot").x1.mean().tolist() == pytest.approx([60 / 480, 380 / 480], abs=0.01)


def test_a_teacher_who_leaves_is_absent_and_no_student_takes_over(tmp_path):
    def scene(time):
        return [pupil(100), pupil(210), *([] if 5 <= time < 11 else [Figure(200)])]

    lesson = watch(film(tmp_path / "a.mp4", 18, scene))
    assert_bouts(bouts(lesson), [("explaining", 0, 5), ("absent", 5, 11), ("explaining", 11, 18)])
    assert lesson.teacher[lesson.teacher.action == "absent"].place.isna().all()


def test_a_poster_is_not_the_teacher_even_when_the_teacher_leaves(tmp_path):
    def scene(time):
        return [Figure(60, 20, alive=False), *([Figure(300, colour=GUEST)] if time < 12 else [])]

    lesson = watch(film(tmp_path / "a.mp4", 20, scene))
    assert np.allclose(across(lesson), 300, atol=5)
    assert_bouts(bouts(lesson), [("explaining", 0, 12), ("absent", 12, 20)])


def test_a_teacher_who_has_just_walked_somewhere_is_not_a_poster_there(tmp_path):
    def scene(time):
        return [Figure(60 + 40 * np.clip(time - 18, 0, 8))]

    lesson = watch(film(tmp_path / "a.mp4", 28, scene))
    assert "absent" not in set(lesson.teacher.action)


def test_teacher_at_settles_who_it_is_before_and_after_that_moment(tmp_path):
    video = film(tmp_path / "a.mp4", 30, lambda _: [Figure(100), Figure(300, colour=GUEST, does="writing")])
    assert bouts(watch(video)) == [("explaining", 0, 30)]
    lesson = watch(video, teacher_at=[TeacherHint(time_s=6, x=0.66, y=0.5)])
    assert bouts(lesson) == [("writing", 0, 30)]
    with pytest.raises(RecordingError, match=r"a\.mp4 shows nobody at 0\.9,0\.1"):
        watch(video, teacher_at=[TeacherHint(time_s=6, x=0.9, y=0.1)])


def test_an_excluded_teacher_is_never_seen(tmp_path):
    video = film(tmp_path / "a.mp4", 4, lambda _: [Figure(100)])
    assert bouts(watch(video, exclude=[Region(x1=0, y1=0, x2=0.5, y2=1)])) == [("absent", 0, 4)]


def test_slides_are_followed_as_they_come_on(tmp_path):
    lesson = watch(film(tmp_path / "a.mp4", 12, lambda time: ([Figure(60)], {"slides": time >= 7})))
    assert_bouts(bouts(lesson, "slides"), [("no", 0, 7), ("yes", 7, 12)], 0.5)


def test_a_part_keeps_the_recordings_times_and_joined_files_share_them(tmp_path):
    first = film(tmp_path / "a.mp4", 6, lambda _: [Figure(200)])
    second = film(tmp_path / "b.mp4", 6, lambda _: [Figure(200, does="pointing")])
    assert_bouts(
        bouts(watch(first, second, from_s=2.2, to_s=10.1)), [("explaining", 2.2, 6), ("pointing", 6, 10.1)], 0.5
    )


def test_damage_is_uncertain_and_warned_of(tmp_path):
    lesson = watch(damage(film(tmp_path / "a.mp4", 12, lambda _: [Figure(200)]), 5, 7))
    assert_bouts(bouts(lesson), [("explaining", 0, 5), ("uncertain", 5, 7), ("explaining", 7, 12)])
    assert lesson.teacher.iloc[1][["place", "slides", "confidence"]].isna().all()
    assert "damaged" in lesson.info.warnings[0]


def test_speech_is_unknown_without_a_microphone_and_no_without_a_voice(tmp_path):
    def speech(name, **options):
        return bouts(watch(film(tmp_path / name, 4, lambda _: [Figure(200)], **options)), "speech")[0][0]

    assert speech("none.mp4") == ""
    assert speech("dead.mp4", sound=[Track(tone(4, level=0))]) == ""
    assert speech("hum.mp4", sound=[Track(tone(4, hertz=100, level=0.05))]) == "no"


def test_a_photo_is_one_row(tmp_path):
    lesson = watch(write_photo(tmp_path / "a.png", draw([Figure(200, does="pointing")], slides=True)))
    assert lesson.teacher.iloc[:, :5].to_numpy().tolist() == [[0, 0, "pointing", "front", "yes"]]


def test_a_picture_that_does_not_change_costs_almost_nothing(tmp_path):
    models = stage_models()
    watch(film(tmp_path / "a.mp4", 40, lambda _: []), models=models, students=False)
    assert (models.detector.calls, models.encoder.calls) == (1, 1)


def test_people_who_never_move_on_a_shared_screen_are_pictures_but_a_presenter_there_is_not(tmp_path):
    def shared(name, figures):
        def frame(step):
            picture = draw(figures, step)
            return np.where(np.ptp(picture, axis=2, keepdims=True) > 0, picture, np.maximum(picture, 200))

        return watch(write_video(tmp_path / name, seconds=6, fps=4, draw=frame))

    still = shared("a.mp4", [Figure(200, alive=False), replace(pupil(60), alive=False)])
    assert (bouts(still), len(still.students)) == ([("absent", 0, 6)], 0)
    assert bouts(shared("b.mp4", [Figure(200)])) == [("explaining", 0, 6)]
