"""Batches, resuming and skipping, on the drawn classroom."""

import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from recordings import damage, truncate
from stage import Figure, StageDetector, film, pupil, stage_models

import lessonlens
from lessonlens import examining, unfinished
from lessonlens.options import parse_hint, parse_region, parse_time
from lessonlens.recognition import checkpoints


@pytest.fixture(autouse=True)
def models(monkeypatch, tmp_path):
    models = stage_models()
    monkeypatch.setattr(examining, "load_models", lambda *_, **__: models)
    monkeypatch.setattr(unfinished, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setattr(checkpoints, "SAVE_EVERY_S", 0)
    return models


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    def scene(time):
        teacher = Figure(60 + 50 * min(max(time - 6, 0), 4), does="writing" if 14 < time < 20 else "explaining")
        return [teacher, pupil(40), pupil(400, does="reading" if time > 9 else "listening")], {"room": int(time > 22)}

    return damage(film(tmp_path_factory.mktemp("videos") / "lesson.mp4", 28, scene), 3, 4)


def interrupt(monkeypatch, models, video, out, after):
    def people(*arguments, **options):
        if models.detector.calls == after:
            raise KeyboardInterrupt
        return StageDetector.people(models.detector, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(models.detector, "people", people, raising=False)
        models.detector.calls = 0
        lessonlens.analyze(video, out, student_every=3)
    assert not list(out.glob("*/summary.json"))


def outputs(lesson):
    names = ["teacher.csv", "students.csv", *(f"features/{path.name}" for path in lesson.folder.glob("features/*.bin"))]
    return {name: (lesson.folder / name).read_bytes() for name in names} | {"warnings": lesson.info.warnings}


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_an_interrupted_run_goes_on_and_gives_the_same_result(monkeypatch, models, video, tmp_path, share):
    whole = lessonlens.analyze(video, tmp_path / "whole", student_every=3)
    calls = models.detector.calls
    interrupt(monkeypatch, models, video, tmp_path / "out", round(share * calls))
    resumed = lessonlens.analyze(video, tmp_path / "out", student_every=3)
    assert outputs(resumed) == outputs(whole)
    assert models.detector.calls <= calls + 12
    assert not [path for path in (tmp_path / "cache/unfinished").iterdir() if path.is_dir()]


@pytest.mark.parametrize("name", ["state", "ledger-0", "features/teacher-8.bin"])
def test_a_damaged_checkpoint_starts_the_work_again(monkeypatch, models, video, tmp_path, name):
    whole = lessonlens.analyze(video, tmp_path / "whole", student_every=3)
    interrupt(monkeypatch, models, video, tmp_path / "out", round(0.7 * models.detector.calls))
    (path,) = (tmp_path / "cache/unfinished").glob(f"*/{name}")
    path.write_bytes(path.read_bytes()[:30])
    assert outputs(lessonlens.analyze(video, tmp_path / "out", student_every=3)) == outputs(whole)
    assert (tmp_path / "cache/unfinished").stat().st_mode & 0o077 == 0


def test_checkpoints_that_cannot_be_written_do_not_stop_the_analysis(monkeypatch, video, tmp_path):
    write_bytes = Path.write_bytes

    def full_disk(path, content):
        if path.stem == "state":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    assert "writing" in lessonlens.analyze(video, tmp_path / "out").teacher.action.tolist()


def test_a_finished_lesson_is_skipped_unless_something_differs(models, video, tmp_path):
    def works(**options):
        before = models.detector.calls
        lesson = lessonlens.analyze(video, tmp_path, end=8, **options)
        assert lesson.folder == tmp_path / "lesson"
        return models.detector.calls > before

    assert [works(), works(), works(again=True), works(students=False), works(students=False)] == [1, 0, 1, 1, 0]
    (tmp_path / "lesson/teacher.csv").unlink()
    assert not works(students=False, class_name="7b")
    assert (tmp_path / "lesson/teacher.csv").exists()
    assert lessonlens.load_lesson(tmp_path / "lesson").info.class_name == "7b"


def test_two_runs_on_one_folder_leave_one_whole_lesson(video, tmp_path):
    with ThreadPoolExecutor(2) as runs:
        first, second = runs.map(lambda _: lessonlens.analyze(video, tmp_path / "out", end=10, progress=False), "12")
    assert first.folder == second.folder
    pd.testing.assert_frame_equal(lessonlens.load_lesson(first.folder).teacher, second.teacher)


def test_a_bad_input_does_not_stop_the_others_and_namesakes_stay_apart(tmp_path):
    for folder, does in (("a", "writing"), ("c", "pointing")):
        (tmp_path / folder).mkdir()
        film(tmp_path / folder / "lesson.mp4", 2, lambda _, does=does: [Figure(200, does=does)])
    (tmp_path / "b.mp4").touch()
    inputs = [tmp_path / "a", tmp_path / "b.mp4", tmp_path / "c"]
    first, error, second = lessonlens.Analyzer(tmp_path / "out").analyze_each(inputs)
    assert "b.mp4 is empty" in str(error)
    assert [(one.folder.name, one.teacher.action[0]) for one in (first, second)] == [
        ("lesson", "writing"),
        ("lesson-2", "pointing"),
    ]
    with pytest.raises(lessonlens.UsageError, match="join=True"):
        lessonlens.analyze(inputs)


def test_a_recording_that_breaks_off_gives_its_start_and_an_error(tmp_path):
    video = film(tmp_path / "cut.mp4", 12, lambda _: [Figure(200)], format_options={"movflags": "faststart"})
    lesson, error = lessonlens.Analyzer().analyze_each(truncate(video, 0.5))
    assert lesson.teacher.action.tolist() == ["explaining", "uncertain"]
    assert isinstance(error, lessonlens.RecordingError)


@pytest.mark.parametrize(
    "text", ["90", "90.0", "90,0", "1:30", "01:30.000", "0:01:30", "1m30s", "1 min 30 s", "1.5M", " 90s"]
)
def test_times_as_people_type_them(text):
    assert parse_time(text) == 90


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_time, "soon"),
        (parse_time, "-3"),
        (parse_time, ""),
        (parse_region, "0,0,640,360"),
        (parse_region, "0.5,0,0.2,1"),
        (parse_hint, "12,0.5"),
    ],
)
def test_a_wrong_option_is_quoted_with_an_example(parse, text):
    with pytest.raises(lessonlens.UsageError, match=repr(text)):
        parse(text)
