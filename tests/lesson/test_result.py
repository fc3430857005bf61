from dataclasses import replace

import pandas as pd
import pytest
from lessons import lesson_of, plausible_lesson, with_class

LESSON = with_class(plausible_lesson(60), seats=3)


@pytest.mark.parametrize(
    ("table", "spoil", "message"),
    [
        ("teacher", lambda t: t.drop(index=1), "without gaps"),
        ("teacher", lambda t: t[::-1], "in order"),
        ("teacher", lambda t: t[:-1], "must cover 0.0 to 60"),
        ("teacher", lambda t: t[:0], "at least one row"),
        ("teacher", lambda t: t.assign(end_s=t["start_s"]), "does not end after"),
        ("teacher", lambda t: t.drop(columns="speech"), "needs the columns"),
        ("teacher", lambda t: t.assign(confidence=90), "confidence must lie between 0 and 1, got 90"),
        ("positions", lambda t: t.assign(x2=640), "x2 must lie between"),
        ("positions", lambda t: t.assign(x1=t["x2"], x2=t["x1"]), "inverted box"),
        ("positions", lambda t: t.assign(time_s=t["time_s"] + 60), "time_s must lie between"),
        ("students", lambda t: t[::-1], "ordered by time_s"),
        ("students", lambda t: t.assign(seat=t["seat"] - 1), "numbered from 1"),
        ("students", lambda t: t.assign(seat=1), "one seat twice"),
        ("students", lambda t: t.assign(behaviour=None), "without a behaviour"),
        ("behaviour_probabilities", lambda t: t[1:], "students' rows"),
    ],
)
def test_a_table_that_breaks_the_rules_is_refused(table, spoil, message):
    with pytest.raises(ValueError, match=message):
        replace(LESSON, **{table: spoil(getattr(LESSON, table))})


def test_a_photo_is_exactly_one_row():
    photo = lesson_of([(0, "pointing")])
    with pytest.raises(ValueError, match="exactly one row"):
        replace(photo, teacher=pd.concat([photo.teacher] * 2))


def test_what_was_not_measured_is_missing():
    lesson = plausible_lesson(20, sound=False)
    assert lesson.teacher["speech"].isna().all()
    assert lesson.positions["student_near"].isna().all()
