"""The installed command, with the real pretrained models."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from recordings import Track, tone, write_sound
from stage import Figure, film

from lessonlens.recognition.models import load_models

COMMAND = [sys.executable, "-m", "lessonlens"]
REFUSING_THE_NETWORK = """
import sys
sys.addaudithook(lambda event, arguments: event in ("socket.connect", "socket.getaddrinfo") and used.append(arguments))
used = []
import lessonlens
lessonlens.analyze(sys.argv[1], sys.argv[2], device="cpu")
print(used, [name for name in ("torch", "transformers", "huggingface_hub") if name in sys.modules])
"""

# `ray start` would ask the cloud providers' metadata addresses where it is running.
HOLDING_A_CLUSTER = """
from lessonlens.cluster import _connected
with _connected("local") as ray:
    print(ray.get_runtime_context().gcs_address, flush=True)
    input()
    print([node["Alive"] for node in ray.nodes()])
"""
needs_ray = pytest.mark.skipif(sys.version_info >= (3, 15), reason="Ray has no build for Python 3.15")


def run(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.fixture(scope="module", autouse=True)
def prepared_models():
    return load_models().posture


def test_help_imports_nothing_heavy():
    code = "import sys, lessonlens.cli; print([name for name in ('numpy', 'pydantic', 'av') if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_each_bad_input_gets_one_line_and_the_good_one_a_lesson(tmp_path):
    good = film(tmp_path / "Ünterricht 1.mp4", 2, lambda _: [])
    (tmp_path / "notes.mp4").write_text("not a video\n" * 50)
    bad = [tmp_path / "notes.mp4", write_sound(tmp_path / "voice.m4a", Track(tone(1))), tmp_path / "missing.mp4"]
    result = run("analyze", *bad, good, "--out", tmp_path / "out")
    *errors, wrote = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert [path.name in line and line.startswith("Error: ") for path, line in zip(bad, errors, strict=True)] == [
        True
    ] * 3
    folder = tmp_path / "out" / good.stem
    assert wrote == f"Wrote {folder / 'report.html'}"
    assert pd.read_csv(folder / "teacher.csv").action.tolist() == ["absent"]
    assert run("report", folder, "--class", "7b").returncode == 0
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["duration_s"], summary["class_name"]) == (2, "7b")
    assert len(summary["models"]["encoder"]["revision"]) == 40


@pytest.mark.parametrize(
    "options", [["--from", "5", "--to", "3"], ["--exclude", "1,2,3"], ["--device", "abacus"], ["--cluster", "a:b"]]
)
def test_wrong_usage_exits_with_2(tmp_path, options):
    result = run("analyze", film(tmp_path / "a.mp4", 1, lambda _: []), "--out", tmp_path, *options)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


def test_with_the_models_in_place_an_analysis_needs_neither_the_network_nor_pytorch(tmp_path):
    video = film(tmp_path / "a.mp4", 2, lambda _: [], sound=[Track(tone(2))])
    assert (
        subprocess.check_output([sys.executable, "-c", REFUSING_THE_NETWORK, video, tmp_path], text=True) == "[] []\n"
    )


def test_a_killed_run_leaves_no_lesson_and_the_next_finishes_it(tmp_path, monkeypatch):
    from lessonlens.perception.store import cache_folder

    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/models").symlink_to(cache_folder() / "models")
    monkeypatch.setenv("LESSONLENS_CACHE", str(tmp_path / "cache"))
    video = film(tmp_path / "a.mp4", 60, lambda time: ([], {"room": int(time)}))
    eager = "from lessonlens.recognition import checkpoints; checkpoints.SAVE_EVERY_S = 0; import lessonlens.__main__"
    arguments = ["analyze", video, "--to", "12", "--out", tmp_path / "out"]
    with subprocess.Popen([sys.executable, "-c", eager, *arguments]) as process:
        while process.poll() is None and not list(tmp_path.glob("cache/unfinished/*/state")):
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert not list(tmp_path.glob("out/*/summary.json"))
    assert run(*arguments).returncode == 0
    assert pd.read_csv(tmp_path / "out/a/teacher.csv").end_s.max() == 12


def test_an_unreachable_cluster_is_named(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = run("analyze", tmp_path / "a.mp4", "--out", tmp_path, "--cluster", address)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: {address}: no cluster answers")


@needs_ray
def test_a_local_cluster_survives_a_killed_worker_and_matches_a_plain_run(tmp_path):
    videos = [
        film(tmp_path / f"{n}.mp4", 3, lambda _, n=n: ([Figure(100)], {"room": n, "slides": n})) for n in range(3)
    ]
    inputs = [*videos, tmp_path / "missing.mp4"]
    run("analyze", *inputs, "--out", tmp_path / "plain")
    command = [*COMMAND, "analyze", *inputs, "--out", tmp_path / "ray", "--cluster", "local"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        working = []
        while process.poll() is None and not working:
            time.sleep(0.05)
            commands = {child: command_of(child) for child in process.children(recursive=True)}
            working = [child for child, line in commands.items() if line.startswith("ray::_call")]
        listening = {
            connection.laddr.ip.removeprefix("::ffff:")
            for connection in psutil.net_connections()
            if connection.status == "LISTEN" and connection.pid in {child.pid for child in commands}
        }
        os.kill(working[0].pid, signal.SIGKILL)
        errors = [line for line in process.stderr if line.startswith("Error")]
    assert listening <= {"127.0.0.1", "::1"}
    assert not any("dashboard.py" in line for line in commands.values())
    assert (process.returncode, len(errors), "missing.mp4" in errors[0]) == (1, 1, True)
    for name in (Path(video.stem, table) for video in videos for table in ("teacher.csv", "students.csv")):
        assert (tmp_path / "ray" / name).read_text() == (tmp_path / "plain" / name).read_text()


@needs_ray
def test_a_cluster_that_another_process_started_is_joined_and_left_running(tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps to the loopback address
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    video = film(tmp_path / "a.mp4", 2, lambda _: [])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HOLDING_A_CLUSTER], **pipes) as head:
        result = run("analyze", video, "--out", tmp_path, "--cluster", head.stdout.readline().strip())
        assert head.communicate("\n")[0] == "[True]\n"
    assert result.returncode == 0
    assert pd.read_csv(tmp_path / "a/teacher.csv").end_s.max() == 2


def command_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""
