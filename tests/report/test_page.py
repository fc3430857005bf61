"""What the report says, read without a browser."""

import html
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from lessons import ACCURACY, lesson_of, plausible_lesson, timelines, with_class, with_looks

from lessonlens.lesson.info import ModelRef, Source
from lessonlens.measures.statistics import lesson_statistics
from lessonlens.publish import save_lesson
from lessonlens.report import trust, wording
from lessonlens.report.lanes import class_lanes
from lessonlens.report.page import render_report
from lessonlens.report.private_paths import recording_links


def text_of(lesson):
    page = render_report(lesson, lesson_statistics(lesson), Path("/lessons/lesson"))
    body = page[page.index("<main>") : page.index("</main>")]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


@pytest.mark.parametrize(
    ("spans", "sentence"),
    [
        ([(30, "writing"), (90, "explaining")], "the most time explaining (75%), followed by writing (25%)."),
        ([(30, "writing"), (90, "explaining")], "longest unbroken stretch was 1 min 30 s of explaining, from 0:30."),
        ([(30, "writing"), (10, "walking", "among")], "at the front for 75% and among the desks for 25% of the time."),
        ([(10, "Group Work")], "The teacher was “Group Work” throughout."),
        ([(10, "absent", None)], "No teacher was seen."),
        ([(10, "uncertain")], "The teacher's action is uncertain throughout."),
        ([(10, "writing", "front", "no", None)], "speech was not measured."),
        ([(0, "pointing", "front", "yes", None)], "The teacher is pointing, at the front. Slides are showing."),
        ([(0, "absent", None, None, None)], "No teacher is in view."),
    ],
)
def test_the_opening_says_what_happened(spans, sentence):
    assert sentence in text_of(lesson_of(spans))


@settings(max_examples=20)
@given(timelines())
def test_no_timeline_leaves_a_hole_in_the_text(lesson):
    assert not re.search(r"\b(None|nan|inf)\b", text_of(lesson))


def test_the_report_neither_judges_nor_reads_minds():
    text = text_of(with_class(plausible_lesson(600)))
    assert "learning-state score is an index of visible behaviour" in text
    assert not re.search(r"attenti|engag|emotion|effective|\b(poor|good|bad|should|rank|rating)\b", text, re.I)


def test_no_class_in_view_is_said_and_not_charted():
    text = text_of(with_looks(plausible_lesson(60), []))
    assert "No class is in view" in text
    assert "What the class did" not in text
    assert "No class is in view" not in text_of(plausible_lesson(60))


def test_labels_without_test_footage_are_marked():
    lesson = lesson_of([(10, "erasing")], accuracy=ACCURACY)
    caveats = [trust.caveat(lesson.info, "action", label) for label in ("explaining", "walking", "writing", "erasing")]
    assert caveats == [None, "few test examples", "tested on photos only", "unmeasured"]
    text = text_of(lesson)
    assert "Erasing unmeasured wipes the board" in text
    assert "Bowing unmeasured unmeasured" in text
    assert "Right in 86% of 400 examples from video of 6 other teachers" in text


def test_time_without_a_class_is_a_gap_in_its_lanes():
    lesson = with_looks(lesson_of([(100, "writing")]), [(0, 1, "reading"), (15, 1, "phone"), (90, 1, "reading")])
    lanes = {lane["title"]: lane for lane in class_lanes(lesson, lesson_statistics(lesson))}
    assert lanes["Reading"]["steps"] == [[0, 15, 100], [15, 30, 0], [90, 100, 100]]
    assert [step[:2] for step in lanes["Class score"]["steps"]] == [[0, 30], [90, 100]]


def test_shared_files_do_not_name_the_home_folder(tmp_path, monkeypatch):
    home = tmp_path / "home" / "username"
    monkeypatch.setattr(Path, "home", lambda: home)
    video = home / "Videos" / "a b.mp4"
    lesson = lesson_of(
        [(10, "writing")],
        sources=[Source(path=video, fingerprint="f", start_s=0, duration_s=10)],
        models={"teacher": ModelRef(id=str(home / "models" / "mine"), revision="1")},
        warnings=[f"{video} is damaged", f"{home / 'other.mp4'} was skipped"],
    )
    folder = save_lesson(lesson, tmp_path / "out").folder
    for name in ("report.html", "summary.json"):
        assert "a b.mp4 is damaged" in (folder / name).read_text()
        assert "username" not in (folder / name).read_text()
    assert recording_links(video, home / "lessons" / "a")[0] == "../../Videos/a%20b.mp4"


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (wording.duration, 2.54, "2.5 s"),
        (wording.duration, 59.7, "1 min"),
        (wording.duration, 3599, "1 h"),
        (wording.clock, 3725.9, "1:02:05"),
        (wording.percent, 0.004, "<1%"),
        (wording.percent, 0.996, ">99%"),
    ],
)
def test_rounding_does_not_mislead(write, value, expected):
    assert write(value).split() == expected.split()
