"""`lessonlens review` as a process: killed, stopped, and given a moved recording or a coder's file."""

import itertools
import subprocess
import sys
import threading

import httpx2
import pandas as pd
import pytest
from recordings import write_video
from reviews import command, send, span_step

from lessonlens.errors import DataError, LessonError, RecordingError
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.lesson.folder import load_lesson
from lessonlens.review.opening import review_lesson
from lessonlens.review.server import Server


@pytest.fixture
def opened(monkeypatch):
    """`review_lesson`, for a person who closes it at once."""
    run = Server.run

    def run_unless_in_main_thread(server, **options):
        if threading.current_thread() is threading.main_thread():
            server.stop()
        run(server, **options | {"browser": False})

    monkeypatch.setattr(Server, "run", run_unless_in_main_thread)
    return review_lesson


def test_what_was_acknowledged_survives_a_kill_in_the_midst_of_saving(folder):
    acknowledged = []

    def keep_saving(client, under_way):
        revision = client.get("state").json()["corrections"]["revision"]
        try:
            for count in itertools.count():
                step = span_step(0, 5, f"code {revision + count}")
                client.post("change", json={"revision": revision + count, "step": step}).raise_for_status()
                acknowledged.append(step["title"])
                if count == 10:
                    under_way.set()
        except httpx2.TransportError:
            return

    for _ in range(2):
        with command(folder) as (process, address), httpx2.Client(base_url=address, trust_env=False) as client:
            saver = threading.Thread(target=keep_saving, args=[client, under_way := threading.Event()])
            saver.start()
            assert under_way.wait(60)
            process.kill()
            saver.join()
        assert set(acknowledged) <= {step.title for step in read_corrections(folder).done}


def test_a_kill_halfway_through_the_file_leaves_the_earlier_corrections(folder, connect):
    send(connect(folder), span_step(0, 5, "bowing"))
    script = (
        "import os, sys, pathlib; from lessonlens.lesson import corrections_file as file, durable\n"
        "durable.write_durably = lambda path, content: (path.write_bytes(content[:20]), os._exit(9))\n"
        "file.change_corrections(pathlib.Path(sys.argv[1]), file.Corrections.undo)"
    )
    assert subprocess.run([sys.executable, "-c", script, folder], check=False).returncode == 9
    assert load_lesson(folder).teacher["action"][0] == "bowing"
    send(connect(folder), span_step(0, 5, "showing"))


def test_stopping_writes_the_files_and_prints_nothing_but_the_address(folder):
    with command(folder) as (process, address), httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
        send(client, span_step(0, 5, "bowing"))
        process.terminate()
        assert (process.communicate()[0], process.returncode) == ("", 0)
    assert pd.read_csv(folder / "teacher.csv")["action"][0] == "bowing"


def test_opening_the_page_loads_no_model(folder):
    script = (
        "import sys, pathlib, lessonlens.review.opening as opening\n"
        "review = opening.LessonReview(pathlib.Path(sys.argv[1])); review.state(); review.guesses(); review.still(1)\n"
        "sys.exit(any(name in sys.modules for name in ('torch', 'openvino', 'transformers')))"
    )
    subprocess.run([sys.executable, "-c", script, folder], check=True)


def test_a_folder_that_is_no_lesson_is_refused(opened, tmp_path):
    with pytest.raises(LessonError, match="not a lesson folder"):
        opened(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_moved_recording_is_taken_by_its_content(opened, folder, tmp_path):
    (tmp_path / "archive").mkdir()
    moved = (tmp_path / "lesson.mp4").rename(tmp_path / "archive/lesson.mp4")
    with pytest.raises(RecordingError, match="as it was analysed, is not at"):
        opened(folder, recording=[write_video(tmp_path / "lesson.mp4")])
    opened(folder, recording=[moved.parent])
    assert load_lesson(folder).info.sources[0].path == moved
    opened(folder, recording=[moved := moved.rename(tmp_path / "renamed.mp4")])
    assert load_lesson(folder).info.sources[0].path == moved


def test_a_coders_file_becomes_corrections_once(opened, connect, folder, tmp_path):
    codes = tmp_path / "coder.csv"
    codes.write_text("start;end;label\n0:05;0:15;Raising voice\n0:50;2:00;Erasing\n")
    opened(folder, corrections=codes)
    confirmed = pd.read_csv(folder / "teacher.csv").query("confirmed == 'action'")
    assert confirmed[["start_s", "end_s", "action"]].to_numpy().tolist() == [
        [5, 15, "Raising voice"],
        [50, 60, "erasing"],
    ]
    send(connect(folder), span_step(50, 60, "showing"))
    opened(folder, corrections=codes)
    assert load_lesson(folder).teacher["action"].iloc[-1] == "showing"

    codes.write_text("start,end,label\n100,200,writing\n")
    with pytest.raises(DataError, match="no span"):
        opened(folder, corrections=codes)
