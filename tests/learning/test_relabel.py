"""Trained models in `analyze`."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from colour_clips import coloured, quick_options, write_classes, write_colours
from lessons import lesson_of, with_looks
from recordings import write_photo, write_video

import lessonlens
from lessonlens.errors import UsageError
from lessonlens.learning.choosing import choose_models
from lessonlens.learning.relabel import chunk_edges, relabel
from lessonlens.lesson.info import Accuracy
from lessonlens.lesson.result import POSITION_COLUMNS
from lessonlens.media import open_recording


@pytest.fixture
def frame_model(classes, tiny, tmp_path):
    return lessonlens.train(classes, tmp_path / "colours", **quick_options("linear", tiny))


def as_subject(model, subject, facet):
    recipe = model.description.recipe
    recipe = recipe.model_copy(
        update={"subject": subject, "sampling": recipe.sampling.model_copy(update={"margins": (1,)})}
    )
    return replace(model, description=model.description.model_copy(update={"recipe": recipe, "facet": facet}))


def rows(lesson, *columns):
    return [tuple(row) for row in lesson.teacher[["start_s", "end_s", *columns]].fillna("").to_numpy()]


def two_colours(_=0):
    return np.hstack([coloured("red", 0), coloured("blue", 0)])


def test_invented_labels_reach_the_timeline_and_the_report(tmp_path, lessonlens_command):
    names = {"red": "Zorbling & <b>", "green": "absent", "blue": "flumphing"}
    data = write_classes(tmp_path / "data", names)
    lessonlens.train(data, tmp_path / "model", **quick_options("3dcnn", None))
    video = write_colours(tmp_path / "lesson.mp4", ("red", 3), ("blue", 3), seed=50)
    status, _, messages = lessonlens_command(
        "analyze", video, "--model", tmp_path / "model", "--out", tmp_path, "--no-students"
    )
    assert status == 0, messages
    timeline = pd.read_csv(tmp_path / "lesson" / "teacher.csv")
    assert list(dict.fromkeys(timeline["action"])) == ["Zorbling & <b>", "flumphing"]
    report = (tmp_path / "lesson" / "report.html").read_text(encoding="utf-8")
    assert "flumphing" in report
    assert "Zorbling &amp; &lt;b&gt;" in report


def test_a1_a_minute_is_twenty_chunks_at_any_frame_rate(tmp_path):
    uneven = [*np.arange(0, 30, 0.2), *np.arange(30, 60, 0.5)]
    for options in ({"fps": 25}, {"fps": 30}, {"fps": 60}, {"times_s": uneven, "fps": 2}):
        video = write_video(tmp_path / "a.mp4", seconds=60, draw=lambda _: np.zeros((16, 16, 3), np.uint8), **options)
        assert len(chunk_edges(lesson_of([(open_recording([video]).duration_s, "explaining")]).info, 3)) - 1 == 20


@pytest.mark.parametrize(("tail_s", "last"), [(1, "green"), (0.5, "uncertain")])
def test_a2_a_tail_keeps_its_length_and_a_brief_one_is_uncertain(frame_model, tmp_path, tail_s, last):
    video = write_colours(tmp_path / "a.mp4", ("red", 6), ("blue", 3), ("green", tail_s))
    lesson = relabel(lesson_of([(9 + tail_s, "explaining")]), open_recording([video]), frame_model)
    assert rows(lesson, "action") == [(0, 6, "red"), (6, 9, "blue"), (9, 9 + tail_s, last)]


def test_t18_a3_an_empty_room_damage_and_the_other_facets_pass_through(frame_model, tmp_path):
    spans = [(2, "writing"), (2, "pointing", "among"), (1, "absent", None), (2, "uncertain"), (2, "uncertain", None)]
    lesson = lesson_of(spans)
    lesson = replace(lesson, teacher=lesson.teacher.assign(confidence=[0.9, 0.9, 0.6, 0.2, np.nan]))
    lesson = relabel(lesson, open_recording([write_colours(tmp_path / "a.mp4", ("red", 9))]), frame_model)
    assert rows(lesson, "action", "place") == [
        (0, 2, "red", "front"),
        (2, 4, "red", "among"),
        (4, 5, "absent", ""),
        (5, 7, "red", "front"),
        (7, 9, "uncertain", ""),
    ]
    assert lesson.teacher["confidence"][2] == 0.6


def test_a_teacher_model_looks_where_the_teacher_is_and_is_credited(frame_model, tmp_path):
    boxes = [(time_s + 0.25, 0, *((0.1, 0, 0.4, 1) if time_s < 6 else (0.6, 0, 0.9, 1))) for time_s in range(3, 9)]
    shipped = {"data": "shipped", "medium": "video", "groups": 5, "n": 9, "accuracy": 0.5, "labels": {}}
    accuracy = (Accuracy(facet="action", **shipped), Accuracy(facet="place", **shipped))
    positions = pd.DataFrame(boxes, columns=POSITION_COLUMNS)
    lesson = lesson_of([(6, "explaining")], start_s=3.0, positions=positions, accuracy=accuracy)
    recording = open_recording([write_video(tmp_path / "a.mp4", seconds=9, fps=2, draw=two_colours)])
    lesson = relabel(lesson, recording, as_subject(frame_model, "teacher", "action"))
    assert rows(lesson, "action") == [(3, 6, "red"), (6, 9, "blue")]
    assert [(one.facet, one.data) for one in lesson.info.accuracy] == [
        ("place", "shipped"),
        ("action", "held out from colours"),
    ]
    assert lesson.info.models["action"].revision == frame_model.description.revision


def test_a_photo_is_one_row(frame_model, tmp_path):
    recording = open_recording([write_photo(tmp_path / "a.png", coloured("green", 0))])
    assert rows(relabel(lesson_of([(0, "writing")]), recording, frame_model), "action") == [(0, 0, "green")]
    as_place = relabel(lesson_of([(0, "writing")]), recording, as_subject(frame_model, "frame", "place"))
    assert rows(as_place, "action", "place") == [(0, 0, "writing", "green")]


@pytest.mark.parametrize("score", [True, False])
def test_d17_a_student_model_names_behaviours_and_scores_them_only_if_asked(frame_model, tmp_path, score):
    lesson = with_looks(lesson_of([(4, "explaining")]), [(0.5, 2, "listening"), (0.5, 7, "listening")])
    lesson = lesson.with_info(settings=lesson.info.settings.model_copy(update={"score": score}))
    model = as_subject(frame_model, "student", "behaviour")
    labels = tuple(
        label.model_copy(update={"weight": {"red": -1}.get(label.name)}) for label in model.description.labels
    )
    model = replace(model, description=model.description.model_copy(update={"labels": labels}))
    lesson = relabel(lesson, open_recording([write_video(tmp_path / "a.mp4", seconds=4, draw=two_colours)]), model)
    assert lesson.students["behaviour"].tolist() == ["red", "blue"]
    assert list(lesson.behaviour_probabilities) == model.labels
    assert lesson.students["score"].round().tolist() == [-1, 0] if score else "score" not in lesson.students


def test_a16_memory_does_not_grow_with_the_video(classes, tmp_path):
    model = lessonlens.train(classes, **quick_options("3dcnn", None) | {"size": (120, 180), "epochs": 1})
    recording, peaks = open_recording([write_colours(tmp_path / "a.mp4", ("red", 240), fps=1)]), []
    for seconds in (60, 240):
        tracemalloc.start()
        relabel(lesson_of([(seconds, "explaining")]), recording, model)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_each_job_takes_one_model(frame_model):
    heads, [second] = choose_models(["prompts", frame_model.folder], students=True)
    assert (heads, second.facet) == ("prompts", "action")
    with pytest.raises(UsageError, match="both give the action"):
        choose_models([frame_model.folder] * 2, students=True)


def test_without_a_trained_model_analyze_does_not_import_torch():
    program = "import sys, lessonlens; lessonlens.Analyzer(model='prompts'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_centring_carries_a_model_into_a_redder_room(tiny, tmp_path):
    def room(name, light):
        rows = ["file,group,x1,y1,x2,y2,behaviour"]
        for photo in range(3):
            write_photo(tmp_path / f"{name}{photo}.png", picture(light + photo))
            seats = [f"{name}{photo}.png,{name},0.2,0.3,0.28,0.6,dim", f"{name}{photo}.png,{name},0.7,0.3,0.78,0.6,lit"]
            rows += seats * 30
        (tmp_path / f"{name}.csv").write_text("\n".join(rows))
        return tmp_path / f"{name}.csv"

    def picture(light):
        return np.array([[(light, 40, 200), (light + 25, 40, 200)]], np.uint8).repeat(64, 0).repeat(48, 1)

    home, away = room("home", 60), room("away", 100)
    options = quick_options("linear", tiny) | {"subject": "student"}
    plain, centred = (lessonlens.train(home, centre=centre, **options) for centre in (False, True))
    assert [lessonlens.evaluate(model, away, progress=False).accuracy for model in (plain, centred)] == [0.5, 1]
    lesson = with_looks(lesson_of([(60, "explaining")]), [(t, seat, "reading") for t in range(60) for seat in (2, 7)])
    video = write_video(tmp_path / "a.mp4", seconds=60, fps=1, draw=lambda _: picture(100))
    assert relabel(lesson, open_recording([video]), centred).students["behaviour"].tolist() == ["dim", "lit"] * 60
