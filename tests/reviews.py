"""Lessons to review, whose features tell what really happened, and a way to serve them."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from recordings import numbered, write_video

from lessonlens.lesson.kept import spooled_features
from lessonlens.lesson.relabelling import rows_at
from lessonlens.lesson.result import POSITION_COLUMNS, Lesson
from lessonlens.lesson.tables import BOX
from lessonlens.media import open_recording
from lessonlens.publish import save_lesson
from lessonlens.recognition.heads import Description, Head, Heads, save_heads
from lessonlens.review.lesson_routes import LessonReview
from lessonlens.review.server import Server


def filmed(lesson: Lesson, path: Path, **options) -> Lesson:
    """The lesson with a real recording, in which each second shows its number."""
    options = {"seconds": lesson.info.end_s, "fps": 1, "draw": numbered} | options
    recording = open_recording([write_video(path, **options)])
    return lesson.with_info(sources=recording.sources, frame_size=recording.frame_size)


def positions_for(seconds: int) -> pd.DataFrame:
    return pd.DataFrame(
        [(second + 0.25, 0, 0.4, 0.1, 0.6, 0.45) for second in range(seconds)], columns=POSITION_COLUMNS
    )


def embeddings_of(labels, width: int, rng: np.random.Generator) -> np.ndarray:
    """Each label has a direction of its own, under noise."""
    distinct, codes = np.unique(np.asarray(labels, str), return_inverse=True)
    directions = np.array([np.random.default_rng(list(label.encode())).normal(size=width) for label in distinct])
    return (directions[codes] + 0.5 * rng.standard_normal((len(codes), width), "float32")) / np.sqrt(width)


def save_with_features(lesson: Lesson, out: Path, truth: Lesson | None = None, width: int = 32) -> Path:
    """Save `lesson` with features that show `truth`, which is the lesson itself unless given."""
    truth, rng = truth or lesson, np.random.default_rng(0)
    actions = truth.teacher["action"].to_numpy()[rows_at(truth.teacher, lesson.positions["time_s"].to_numpy())]
    tables = {"teacher": lesson.positions.assign(label=actions)}
    if lesson.students is not None:
        tables["student"] = lesson.students.assign(label=truth.students["behaviour"])
    labels = {"action": ("explaining", "writing"), "place": ("front", "among"), "behaviour": ("listening", "reading")}
    blank = {name: Head(names, np.zeros((2, width)), np.zeros(2)) for name, names in labels.items()}
    out.mkdir(exist_ok=True)
    with spooled_features(out) as features:
        for subject, table in tables.items():
            embeddings, boxes = embeddings_of(table["label"], width, rng), table[list(BOX)].to_numpy()
            for time_s, rows in table.groupby("time_s").indices.items():
                features.keep(subject, time_s, boxes[rows], embeddings[rows])
        save_heads(Heads(Description(name="blank", revision="1", encoder="none", labels=labels), blank), features.heads)
        return save_lesson(lesson, out, features.folder).folder


def span_step(start_s: float, end_s: float, label: str | None) -> dict:
    edit = {"kind": "span", "facet": "action", "start_s": start_s, "end_s": end_s, "label": label}
    return {"title": str(label), "edits": [edit]}


def send(client, step):
    """Save a step as the page does."""
    revision = client.get("state").json()["corrections"]["revision"]
    return client.post("change", json={"revision": revision, "step": step}).raise_for_status()


def finished(client, job: str) -> dict:
    while (outcome := client.get("job", params={"name": job}).json())["running"]:
        time.sleep(0.02)
    return outcome


def run_job(client, job: str, **options) -> dict:
    client.post("start", params={"name": job, **options}).raise_for_status()
    return finished(client, job)


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """The page's address, served from a thread of this process."""
    with closing(LessonReview(folder)) as review:
        server = Server("lesson.html", review.routes)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server.address
        finally:
            server.stop()
            thread.join()


@contextmanager
def command(*arguments: object) -> Iterator[tuple[subprocess.Popen, str]]:
    """`lessonlens review` in a process of its own, and the address that it printed."""
    words = [sys.executable, "-m", "lessonlens", "review", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()
