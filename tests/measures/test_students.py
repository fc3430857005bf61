from lessons import lesson_of, plausible_lesson, with_class, with_looks

from lessonlens.measures.students import BehaviourShares, RaisedHands, student_statistics

LESSON = lesson_of([(30, "explaining"), (90, "writing")])


def test_there_are_no_figures_without_a_class():
    assert student_statistics(LESSON) is None
    assert student_statistics(with_looks(LESSON, [])) is None


def test_behaviour_is_shared_out_by_the_teachers_action():
    looks = [(0, 1, "listening"), (15, 1, "listening"), (15, 2, "uncertain"), (15, 3, "listening"), (30, 1, "writing")]
    statistics = student_statistics(with_looks(LESSON, looks))
    assert statistics.behaviours == BehaviourShares(5, {"listening": 0.6, "uncertain": 0.2, "writing": 0.2})
    assert statistics.by_teacher_action == {
        "explaining": BehaviourShares(4, {"listening": 0.75, "uncertain": 0.25}),
        "writing": BehaviourShares(1, {"writing": 1}),
    }
    assert (statistics.looks, statistics.most_at_once, statistics.usual_at_once) == (3, 3, 1)
    assert statistics.score.bands == {"passive": 0, "neutral": 0.2, "active": 0.8}


def test_a_hand_that_stays_up_counts_once():
    up = "raising_hand"
    looks = [(0, 1, up), (15, 1, up), (30, 1, "listening"), (45, 1, up), (15, 2, up), (105, 2, up)]
    assert student_statistics(with_looks(LESSON, looks)).raised_hands == RaisedHands(raises=4, most_at_once=2)


def test_no_raised_hands_differs_from_a_model_that_cannot_see_them():
    looks = [(0, 1, "reading")]
    assert student_statistics(with_looks(LESSON, looks)).raised_hands == RaisedHands(0, 0)
    assert student_statistics(with_looks(LESSON, looks, behaviours=["reading", "other"])).raised_hands is None


def test_a_camera_cut_does_not_double_the_class():
    statistics = student_statistics(with_class(plausible_lesson(300), seats=10, cuts=[100]))
    assert (statistics.most_at_once, statistics.seats, statistics.views) == (10, 20, 2)


def test_a_latecomer_is_not_a_new_view():
    looks = [(0, 1, "reading"), (15, 2, "reading"), (30, 1, "reading")]
    assert student_statistics(with_looks(LESSON, looks)).views == 1
