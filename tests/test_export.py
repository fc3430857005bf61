"""Where `export` writes, and the commands for research as scripts call them."""

import json
import subprocess
import sys

import pytest
from lessons import lesson_of

from lessonlens import DataError, LessonError, UsageError, export
from lessonlens.formats import output_file
from lessonlens.lesson.info import Source
from lessonlens.publish import save_lesson


@pytest.fixture
def folder(tmp_path):
    video = tmp_path / "lesson.mp4"
    video.write_bytes(b"precious")
    source = Source(path=video, fingerprint="f", start_s=0, duration_s=20)
    return save_lesson(lesson_of([(10, "writing"), (10, "walking")], sources=[source]), tmp_path / "out").folder


def test_a_file_that_exists_is_replaced_only_by_force(folder, tmp_path):
    (tmp_path / "a.xml").write_text("mine")
    with pytest.raises(DataError, match=r"a\.xml exists.*--force"):
        export(folder, "label-studio", tmp_path / "a.json")
    assert ((tmp_path / "a.xml").read_text(), (tmp_path / "a.json").exists()) == ("mine", False)
    export(folder, "label-studio", tmp_path / "a.json", force=True)
    assert "<View>" in (tmp_path / "a.xml").read_text()


@pytest.mark.parametrize("name", ["lesson.mp4", "out/lesson/teacher.csv", "out/lesson/corrections.json", "out"])
def test_not_even_force_replaces_the_recording_or_the_lesson(folder, tmp_path, name):
    with pytest.raises(UsageError):
        export(folder, "vtt", tmp_path / name, force=True)


def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(folder, tmp_path, monkeypatch):
    def fill_up(path, content):
        path.write_bytes(content[:5])
        raise OSError(28, "No space left on device")

    (out := export(folder, "eaf", tmp_path / "new" / "a.eaf")[0]).write_text("earlier")
    monkeypatch.setattr(output_file, "write_durably", fill_up)
    with pytest.raises(LessonError, match="No space left"):
        export(folder, "eaf", out, force=True)
    assert {path.name: path.read_text() for path in out.parent.iterdir()} == {"a.eaf": "earlier"}


def test_a_photo_goes_to_a_workbook_only(tmp_path):
    photo = lesson_of([(0, "writing")])
    assert export(photo, "xlsx", tmp_path / "a.xlsx")[0].exists()
    with pytest.raises(LessonError, match="photo"):
        export(photo, "eaf", tmp_path / "a.eaf")


def test_the_commands_run_without_torch_and_tell_how_they_ended(folder, tmp_path):
    script = (
        "import sys\nfrom lessonlens.cli import main\n"
        "try: main()\nfinally: assert not {'torch', 'openvino'} & sys.modules.keys()"
    )

    def run(*arguments):
        done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        return done

    assert run("export", folder, "--to", "boris", "--out", "a.boris").returncode == 0
    assert run("export", folder, "--to", "pdf", "--out", "a.pdf").returncode == 2
    figures = json.loads(run("agree", folder, "a.boris", "--json").stdout)
    assert [figures[key] for key in ("percent", "kappa", "ac1")] == [1, 1, 1]
    assert "Overall: percent 1.000, kappa undefined" in run("agree", folder, "a.boris", "--tier", "place").stdout
    assert run("compare", folder, "gone", "--out", "term.html").returncode == 1
    assert (tmp_path / "term.csv").exists()
