"""Each guard, tried on a server that the test starts."""

import socket
from urllib.parse import urlsplit

import pytest
from fastapi import APIRouter
from reviews import span_step

from lessonlens.errors import UsageError
from lessonlens.lesson.corrections_file import read_corrections
from lessonlens.review.server import MAX_REQUEST_BYTES, Server

CHANGE = {"revision": 0, "step": span_step(0, 5, "walking")}


@pytest.fixture
def client(connect, folder):
    return connect(folder)


def test_nothing_is_served_without_the_token(client):
    root, token = str(client.base_url.copy_with(path="/")), client.base_url.path.strip("/")
    for route in ("", "state", "video", "static/review.js", "report", "still?time=1"):
        assert client.get(route).status_code == 200
        for prefix in ("", f"{token[:-1]}/", f"{token}x/", "é/"):
            assert client.get(root + prefix + route).status_code == 403
    assert token not in client.get(root).text


def test_each_run_has_a_token_of_its_own(serve, folder):
    assert urlsplit(serve(folder)).path != urlsplit(serve(folder)).path


def test_another_host_name_is_refused(client):
    port = client.base_url.port
    assert client.get("", headers={"Host": f"localhost:{port}"}).status_code == 200
    for host in (f"school.example:{port}", f"127.0.0.1.example:{port}", "127.0.0.1:1", "127.0.0.1"):
        assert client.get("", headers={"Host": host}).status_code == 403


def test_another_origin_can_neither_read_nor_write(client, folder):
    for origin in ("https://school.example", "null", "http://127.0.0.1:1"):
        assert client.get("guesses", headers={"Origin": origin}).status_code == 403
        assert client.post("change", json=CHANGE, headers={"Origin": origin}).status_code == 403
    assert not read_corrections(folder).done
    own = {"Origin": f"http://127.0.0.1:{client.base_url.port}"}
    assert client.post("change", json=CHANGE, headers=own).status_code == 200


def test_only_the_page_and_the_lesson_are_served(client, folder):
    (folder / "notes.txt").write_text("private")
    for route in ("notes.txt", "predictions.npz", "static/..%2Fserver.py", "static/%2e%2e", "static/build.sh", "docs"):
        assert client.get(route).status_code == 404
    assert "frame-ancestors 'none'" in client.get("").headers["Content-Security-Policy"]
    assert client.get("still?time=1").headers["Cache-Control"] == "no-store"


def test_the_server_listens_on_loopback_only(monkeypatch):
    opened = []
    create = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda address: opened.append(create(address)) or opened[0])
    Server("lesson.html", APIRouter())
    with opened[0] as listening:
        assert listening.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match=r"Port \d+ .* in use"):
        Server("lesson.html", APIRouter(), port=taken.getsockname()[1])


@pytest.mark.parametrize(
    "step",
    [
        span_step(5, 5, "a"),
        span_step(-1, 5, "a"),
        span_step(0, 5, ""),
        span_step(0, 5, "a" * 201),
        "forget",
        {"title": "", "edits": [{"kind": "relearning", "analysis": "a", "guesses": "../../elsewhere"}]},
    ],
)
def test_a_change_that_makes_no_sense_is_refused(client, folder, step):
    assert client.post("change", json={"revision": 0, "step": step}).status_code == 422
    assert not read_corrections(folder).done


def test_a_request_past_the_limit_is_refused(client):
    assert client.post("change", json=CHANGE | {"padding": "x" * MAX_REQUEST_BYTES}).status_code == 413
