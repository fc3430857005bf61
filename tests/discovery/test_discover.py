"""From files to a discovery folder, through a person's names, to a model."""

import base64
import io
import json
import shutil
import threading

import numpy as np
import pandas as pd
import pytest
from colour_clips import write_colours
from lessons import lesson_of, with_looks
from PIL import Image
from playwright.sync_api import expect
from reviews import positions_for
from typer.testing import CliRunner

import lessonlens
from lessonlens.cli import app
from lessonlens.discovery.folder import changing_names
from lessonlens.discovery.lessons import lesson_annotations
from lessonlens.errors import DataError, UsageError
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.relabel import relabel
from lessonlens.lesson.corrections import Step
from lessonlens.lesson.corrections_file import ConflictError
from lessonlens.lesson.settings import Region, Settings
from lessonlens.media import open_recording
from lessonlens.publish import save_lesson
from lessonlens.review.discovery_routes import DiscoveryReview, Name
from lessonlens.review.lesson_routes import Change, LessonReview
from lessonlens.review.server import Server

AWKWARD = "=<b>blue</b>, “é”"


@pytest.fixture
def folder(photos, options, tmp_path):
    lessonlens.discover(photos / "footage", tmp_path / "out", k=3, **options)
    return tmp_path / "out"


def filmed(paths, seconds, **info):
    lesson = lesson_of([(seconds, "explaining")], positions=positions_for(seconds), **info)
    return lesson.with_info(sources=open_recording(paths).sources)


def test_the_command_writes_the_folder_and_names_what_it_skipped(photos, options, tmp_path, caplog):
    (tmp_path / "broken.mp4").write_text("not a video")
    arguments = [
        "discover",
        photos / "footage",
        tmp_path / "broken.mp4",
        "--out",
        tmp_path / "out",
        "--set",
        "epochs=2",
    ]
    arguments += [f"--{name}={options[name]}" for name in ("known", "subject", "encoder")]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 1
    assert "broken.mp4" in caplog.text
    table = pd.read_csv(tmp_path / "out/clusters.csv")
    assert list(table)[:5] == ["file", "start_s", "end_s", "category", "is_new"]
    found = set(zip(table["file"].str.extract(r"(\w+)-\d.png")[0], table["category"], table["is_new"], strict=True))
    assert found == {("red", "red", "no"), ("green", "green", "no"), ("blue", "new-1", "yes")}
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["k"], summary["settings"]["tau_u"]) == (3, 0.25)


def test_bad_input_gets_a_clear_message(photos, options, tmp_path):
    footage, one = photos / "footage", shutil.copytree(photos / "known", tmp_path / "one")
    (one / "blue").mkdir()
    shutil.copy(footage / "blue-3.png", one / "blue")
    three = shutil.copytree(one, tmp_path / "three")
    shutil.copy(footage / "blue-4.png", three / "blue")
    for inputs, changes, error, message in [
        (footage / "red-3.png", {}, DataError, "7 usable samples are too few"),
        (footage, {"k": 25}, UsageError, "only 24 samples"),
        (footage, {"k": 2, "known": three}, UsageError, "the 3 known classes"),
        (footage, {"known": one}, DataError, "blue-3.png is the only example of the known class 'blue'"),
        (footage, {"out": one}, DataError, "holds other files"),
        (footage, {"alfa": 1}, UsageError, "no setting 'alfa'"),
    ]:
        with pytest.raises(error, match=message):
            lessonlens.discover(inputs, **options | changes)


def test_another_run_keeps_names_and_edited_files(photos, options, folder):
    stale = DiscoveryReview(folder)
    stale.name(Name(category=0, name="waving"))
    (folder / "clusters.csv").write_text("my notes")
    lessonlens.discover(photos / "footage", folder, k=3, seed=1, **options)
    assert (folder / "clusters.edited.csv").read_text() == "my notes"
    assert (pd.read_csv(folder / "clusters.csv")["category"] == "waving").sum() == 6
    with pytest.raises(ConflictError):
        stale.name(Name(category=0, name="late"))

    lessonlens.discover(list((photos / "footage").glob("[rg]*")), folder, k=2, exclude=["0,0,0.1,1"], **options)
    assert "waving</bdi>: 6 examples" in (folder / "report.html").read_text()
    assert sum(item.labels == ("waving",) for item in read_annotations([folder]).items) == 6


def test_merging_and_rejecting_decide_what_train_reads(photos, options, tmp_path):
    found = lessonlens.discover(photos / "footage", tmp_path, k=3, **options | {"known": ()})
    with pytest.raises(DataError, match="no named categories"):
        read_annotations([tmp_path])
    with changing_names(tmp_path, found) as naming:
        naming.name(2, "noise")
        naming.reject(2, True)
        naming.merge(1, 0)
        with pytest.raises(UsageError, match="holds no"):
            naming.name(0, "a|b")
    assert [item.labels for item in read_annotations([tmp_path]).items] == [("new-1",)] * 12


def test_a_lesson_brings_its_corrections_and_stays_blanked(options, tmp_path):
    video = write_colours(tmp_path / "lesson.mp4", ("red", 12), ("green", 12), ("blue", 12), fps=2)
    region = Region(x1=0, y1=0, x2=0.5, y2=1)
    lesson = save_lesson(filmed([video], 36, settings=Settings(exclude=[region])), tmp_path / "lessons").folder
    review = LessonReview(lesson)
    edit = {"kind": "span", "facet": "action", "start_s": 0, "end_s": 6, "label": "writing"}
    review.change(Change(revision=0, step=Step(title="writing", edits=[edit])))
    review.close()
    out = tmp_path / "out"
    found = lessonlens.discover(lesson, out, k=3, **options | {"known": ()})
    assert [one.label for one in found.excerpts] == ["writing"] * 2 + [None] * 10
    assert [(one.title, sorted(one.members)) for one in found.categories][-1] == ("writing", [0, 1, 2, 3])
    for jpeg in (*map(base64.b64decode, found.pictures.values()), DiscoveryReview(out).picture(0).body):
        picture = np.asarray(Image.open(io.BytesIO(jpeg)))
        assert picture[:, :60].max() < 20 < 150 < picture[:, 120:].max()
    learned = cut_examples(read_annotations([out]).items, "frame", 3, progress=False)
    assert {one.sample.footage.exclude for one in learned} == {(region,)}


def test_the_students_of_a_joined_lesson_are_timed_within_their_own_file(tmp_path):
    paths = [write_colours(tmp_path / f"{colour}.mp4", (colour, 6), fps=2) for colour in ("red", "blue")]
    lesson = with_looks(filmed(paths, 12), [(3, 1, "reading"), (9, 1, "reading")])
    found = [(one.path.name, one.start_s, one.end_s, one.labels) for one in lesson_annotations(lesson, "student", 3)]
    assert found == [("red.mp4", 1.5, 4.5, ()), ("blue.mp4", 1.5, 4.5, ())]


def test_a_name_given_in_the_browser_is_predicted_by_a_model_from_the_folder(browser, folder, options, tmp_path):
    server = Server("discovery.html", DiscoveryReview(folder).routes)
    serving = threading.Thread(target=server.run)
    serving.start()
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    try:
        page.goto(server.address)
        page.get_by_label("Name", exact=True).fill(AWKWARD)
        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text(AWKWARD, timeout=15_000)
        page.locator("#examples button").first.click()
        expect(page.locator("#facts")).to_contain_text("1 removed", timeout=15_000)
    finally:
        server.stop()
        serving.join()
    page.goto((folder / "report.html").as_uri())
    expect(page.locator("#category-1 h3")).to_contain_text(AWKWARD)
    expect(page.locator("#category-1 img")).to_have_count(5)
    expect(page.locator(".warnings")).to_contain_text("This page shows people")
    assert faults == []

    model = lessonlens.train(folder, encoder=options["encoder"], epochs=30, rate=0.02, progress=False)
    assert (model.description.examples, model.description.recipe.subject) == (11, "frame")
    video = write_colours(tmp_path / "later.mp4", ("red", 3), ("blue", 3))
    assert relabel(filmed([video], 6), open_recording([video]), model).teacher["action"].tolist() == ["red", AWKWARD]
