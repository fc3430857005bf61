import datetime
import errno
import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from lessons import lesson_of, plausible_lesson, with_class, with_looks

from lessonlens.errors import LessonError, UsageError
from lessonlens.lesson.folder import load_lesson
from lessonlens.lesson.settings import Settings
from lessonlens.publish import check_writable, save_lesson, write_report

WRITING = lesson_of([(5, "writing")])
JUGGLING = lesson_of([(5, "juggling")])  # the same recording, analysed by another model


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def summary_of(folder):
    return json.loads((folder / "summary.json").read_bytes())


def edit_summary(folder, **changes):
    (folder / "summary.json").write_text(json.dumps(summary_of(folder) | changes))


def test_a_lesson_gets_its_files(tmp_path):
    folder = save_lesson(lesson_of([(5, "writing"), (15, "walking")], start_s=10), tmp_path / "new" / "out").folder
    assert folder == tmp_path / "new/out/lesson"
    assert set(contents(folder)) == {"teacher.csv", "summary.json", "report.html", "predictions.npz"}
    summary = summary_of(folder)
    assert (summary["format_version"], summary["duration_s"], summary["date"]) == (1, 20, None)
    assert summary["statistics"]["teacher"]["action"]["labels"]["walking"]["share"] == 0.75


def test_students_csv_comes_and_goes_with_the_students(tmp_path):
    folder = save_lesson(with_looks(WRITING, []), tmp_path).folder
    assert (folder / "students.csv").read_text() == "time_s,seat,x1,y1,x2,y2,behaviour,confidence,score\n"
    save_lesson(WRITING, tmp_path)
    assert "students.csv" not in contents(folder)


def test_a_moved_recording_keeps_its_folder_and_details(tmp_path):
    folder = save_lesson(WRITING, tmp_path).folder
    write_report(folder, date="2025-03-14", class_name="7a")
    edit_summary(folder, class_name="7b")
    moved = JUGGLING.with_info(sources=[WRITING.info.sources[0].model_copy(update={"path": tmp_path / "lesson.mp4"})])
    again = save_lesson(moved, tmp_path)
    assert (again.folder, again.info.date, again.info.class_name) == (folder, datetime.date(2025, 3, 14), "7b")
    assert summary_of(folder)["class_name"] == "7b"
    assert len(contents(folder)) == 4


def test_details_given_with_a_new_analysis_replace_the_earlier_ones(tmp_path):
    save_lesson(WRITING.with_info(class_name="7a", teacher_code="T1"), tmp_path)
    info = save_lesson(WRITING.with_info(class_name="7b"), tmp_path).info
    assert (info.class_name, info.teacher_code) == ("7b", "T1")


def test_namesakes_get_folders_of_their_own_and_find_them_again(tmp_path):
    def save(name, fingerprint):
        return save_lesson(lesson_of([(5, "writing")], name=name, fingerprint=fingerprint), tmp_path).folder.name

    recordings = [("a", "1"), ("a", "2"), ("A", "3"), ("a-2", "2"), ("b", "1")]
    assert [save(*recording) for recording in recordings] == ["a", "a-2", "A-3", "a-2-2", "b"]
    (tmp_path / "a").rename(tmp_path / "archived")
    assert save("a", "2") == "a-2"


@pytest.mark.parametrize("name", ["..", "a/b", "x" * 250, "课堂 #1?", os.fsdecode(b"caf\xe9")], ids=range(5))
def test_any_name_gives_a_folder_inside_out(tmp_path, name):
    folder = save_lesson(lesson_of([(5, "writing")], name=name), tmp_path / "out").folder
    assert folder.resolve().parent == tmp_path / "out"
    assert load_lesson(folder).info.name == name


def test_a_foreign_folder_or_file_of_that_name_is_left_alone(tmp_path):
    (tmp_path / "lesson").mkdir()
    (tmp_path / "lesson/teacher.csv").write_text("mine")
    (tmp_path / "lesson-2").write_text("mine too")
    assert save_lesson(WRITING, tmp_path).folder.name == "lesson-3"
    with pytest.raises(LessonError, match="not a lesson"):
        write_report(tmp_path / "lesson")
    assert [(path.name, path.read_text()) for path in (tmp_path / "lesson").iterdir()] == [("teacher.csv", "mine")]


def test_what_a_person_wrote_in_the_folder_is_kept(tmp_path, caplog):
    folder = save_lesson(WRITING, tmp_path).folder
    for name in ("notes.txt", "students.csv", "teacher.csv"):
        (folder / name).write_text(f"my {name}")
    edit_summary(folder, remark="fire drill")
    write_report(folder)
    assert (folder / "students.csv").read_text() == "my students.csv"
    (folder / "teacher.csv").write_text("second edit")
    save_lesson(with_looks(JUGGLING, []), tmp_path)

    files = contents(folder)
    kept = ["notes.txt", "students.edited.csv", "teacher.edited.csv", "teacher.edited-2.csv"]
    assert [files[name] for name in kept] == [b"my notes.txt", b"my students.csv", b"my teacher.csv", b"second edit"]
    assert b"fire drill" in files["summary.edited.json"]
    assert b"juggling" in files["teacher.csv"]
    assert "kept as teacher.edited.csv" in caplog.text


def test_a_mistyped_date_does_not_cost_an_analysis(tmp_path, caplog):
    folder = save_lesson(WRITING.with_info(class_name="7b"), tmp_path).folder
    edit_summary(folder, date="14.3.25")
    assert save_lesson(JUGGLING, tmp_path).info.class_name == "7b"
    assert "14.3.25" in caplog.text
    assert "14.3.25" in (folder / "summary.edited.json").read_text()


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    folder = save_lesson(WRITING, tmp_path).folder
    before, names, writes = contents(folder), sorted(folder.iterdir()), itertools.count()

    def fill_up(_):
        if next(writes) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(LessonError, match="No space left"):
        save_lesson(JUGGLING, tmp_path)
    assert (contents(folder), sorted(folder.iterdir())) == (before, names)


def test_a_kill_at_any_step_never_leaves_a_mixed_lesson(tmp_path, monkeypatch):
    folder = save_lesson(WRITING, tmp_path / "out").folder
    edit_summary(folder, class_name="7b")
    moments = []  # the folder as a kill after each step would leave it

    def watched(step):
        return lambda *arguments, **options: (step(*arguments, **options), moments.append(contents(folder)))[0]

    with monkeypatch.context() as patch:
        for step in ("replace", "unlink"):
            patch.setattr(Path, step, watched(getattr(Path, step)))
        save_lesson(JUGGLING, tmp_path / "out")

    assert any("summary.json" not in files for files in moments)
    for index, files in enumerate(moments):
        outputs = [content for name, content in files.items() if name != "predictions.npz"]
        assert len({b"juggling" in content for content in outputs}) <= 1
        assert "summary.json" not in files or len(outputs) == 3
        left = tmp_path / str(index)
        left.mkdir()
        for name, content in files.items():
            (left / name).write_bytes(content)
        assert "Class 7b" in write_report(left).read_text()


def test_runs_at_the_same_time_do_not_share_a_folder_by_mistake(tmp_path):
    lessons = [lesson_of([(5, f"code {index % 3}")], fingerprint=str(index % 3)) for index in range(6)]
    with ThreadPoolExecutor(6) as pool:
        saved = list(pool.map(lambda lesson: save_lesson(lesson, tmp_path), lessons))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["lesson", "lesson-2", "lesson-3"]
    for lesson in saved:
        assert lesson.teacher["action"][0] in (lesson.folder / "teacher.csv").read_text()
        assert len(contents(lesson.folder)) == 4


def test_an_out_folder_that_cannot_be_made_is_refused_at_once(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LessonError, match="a file is in the way"):
        check_writable(tmp_path / "file" / "out")


def test_report_sets_and_clears_details(tmp_path):
    folder = save_lesson(WRITING.with_info(class_name="7b", teacher_code="T1"), tmp_path).folder
    assert "14 March 2025" in write_report(folder, date=datetime.date(2025, 3, 14), class_name="").read_text()
    summary = summary_of(folder)
    assert [summary[key] for key in ("date", "class_name", "teacher_code")] == ["2025-03-14", None, "T1"]
    with pytest.raises(UsageError, match="year-month-day"):
        write_report(folder, date="3/4/25")


def test_report_weighs_again_without_analysing_again(tmp_path):
    folder = save_lesson(with_looks(WRITING, [(0, 1, "phone")]), tmp_path).folder
    settings = tmp_path / "settings.toml"
    settings.write_text("[weights]\nphone = 0.25")
    write_report(folder, settings=settings)
    write_report(folder, score=False)
    write_report(folder, score=True)
    assert list(pd.read_csv(folder / "students.csv")["score"]) == [0.25]
    settings.write_text("student_every_s = 1")
    with pytest.raises(UsageError, match="student_every_s"):
        write_report(folder, settings=settings)


@pytest.mark.parametrize("when", ["analysed", "reported"])
def test_with_the_score_off_no_file_contains_it(tmp_path, when):
    lesson = with_class(plausible_lesson(90, settings=Settings(score=when == "reported")))
    folder = save_lesson(lesson, tmp_path).folder
    if when == "reported":
        write_report(folder, score=False)
    for name, content in contents(folder).items():
        assert b"score" not in content.lower().replace(b'"score": false', b""), name


def test_a_long_lesson_of_a_full_hall_is_reported_in_a_small_file_without_torch(tmp_path):
    folder = save_lesson(with_class(plausible_lesson(3 * 3600), seats=150), tmp_path).folder
    script = (
        "import sys; from lessonlens.publish import write_report; write_report(sys.argv[1]);"
        "print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True).strip() == "False"
    assert (folder / "report.html").stat().st_size < 1_200_000
