"""A review and the analyses before and after it, on the drawn classroom."""

import shutil

import pytest
import stage
from reviews import run_job, send, span_step
from stage import GUEST, SIZE, Figure, StageEncoder, film, pupil, stage_models

import lessonlens
from lessonlens import examining, unfinished
from lessonlens.lesson.kept import Features
from lessonlens.lesson.tables import BOX
from lessonlens.recognition import models
from lessonlens.recognition.heads import load_heads
from lessonlens.review import lesson_models


@pytest.fixture
def analyze(monkeypatch, tmp_path):
    def load_models(heads=None, **_):
        drawn = stage_models()
        return models.Models(drawn.detector, drawn.encoder, load_heads(heads)) if heads else drawn

    def scene(_):
        guest = Figure(330, colour=GUEST, does="writing")
        return [Figure(120), guest, pupil(40), pupil(220, does="reading"), pupil(420, does="reading")]

    for module in (examining, models):
        monkeypatch.setattr(module, "load_models", load_models)
    monkeypatch.setattr(unfinished, "cache_folder", lambda: tmp_path / "cache")
    video = film(tmp_path / "lesson.mp4", 12, scene)
    return lambda out="out", **options: lessonlens.analyze(
        video, tmp_path / out, student_every=2, progress=False, **options
    )


def test_a_saved_model_teaches_the_next_lesson_a_new_code(analyze, connect):
    lesson = analyze()
    client, students = connect(lesson.folder), lesson.students
    edits = [
        {"kind": "seat", "time_s": row.time_s, "box": list(row[list(BOX)]), "label": row.behaviour}
        for _, row in students.replace("reading", "drawing").iterrows()
    ]
    send(client, {"title": "", "edits": edits})
    assert run_job(client, "model")["error"] is None
    taught = analyze("next", model=lesson.folder / "room-model").students
    assert "reading" in students["behaviour"].to_numpy()
    assert taught["behaviour"].tolist() == students["behaviour"].replace("reading", "drawing").tolist()


def test_missing_features_are_computed_and_kept(analyze, connect, monkeypatch, tmp_path):
    lesson = analyze()
    kept = Features(lesson.folder / "features")
    assert connect(lesson.folder).post("questions", json={"facet": "action"}).json()
    monkeypatch.setattr(lesson_models, "SHIPPED", kept.heads.rename(tmp_path / "heads"))
    shutil.rmtree(kept.folder)

    client = connect(lesson.folder)
    for facet in ("behaviour", "action"):
        assert client.post("questions", json={"facet": facet}).json() is None
        assert run_job(client, "features", facet=facet)["error"] is None
        assert connect(lesson.folder).post("questions", json={"facet": facet}).json()
    assert len(kept.read("student")) == len(lesson.students)


def test_features_that_include_a_posture_go_on_after_an_interruption(analyze, connect, monkeypatch):
    monkeypatch.setattr(models.Models, "posture", StageEncoder())
    monkeypatch.setattr(stage, "CONTEXT", stage.CONTEXT + StageEncoder.width)  # the head reads that much more
    lesson = analyze()
    kept = Features(lesson.folder / "features")
    (path,) = kept.folder.glob("student-*.bin")
    path.write_bytes(path.read_bytes()[: 3 * kept.read("student").itemsize])
    assert run_job(connect(lesson.folder), "features", facet="behaviour")["error"] is None
    assert kept.read("student")["embedding"].shape == (len(lesson.students), 2 * StageEncoder.width)


def test_the_teacher_pointed_at_is_followed_now_and_in_every_later_analysis(analyze, connect):
    def point(x, y):
        hint = {"time_s": 0.25, "x": x / SIZE[0], "y": y / SIZE[1]}
        send(client, {"title": "", "edits": [{"kind": "teacher", "hint": hint}]})

    lesson = analyze()
    client = connect(lesson.folder)
    send(client, span_step(0, 2, "bowing"))
    point(345, 140)
    assert lessonlens.load_lesson(lesson.folder).teacher["action"].tolist() == ["bowing", "explaining"]
    assert not client.get("state").json()["corrections"]["hintsFollowed"]
    assert run_job(client, "follow")["error"] is None
    assert client.get("state").json()["corrections"]["hintsFollowed"]
    assert lessonlens.load_lesson(lesson.folder).teacher["action"].tolist() == ["bowing", "writing"]

    point(250, 10)
    assert "nobody where you pointed" in run_job(client, "follow")["error"]
    assert analyze().teacher["action"].tolist() == ["bowing", "writing"]
