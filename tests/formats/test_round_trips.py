"""What `export` writes is read back, to within each format's resolution."""

import json
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lessons import AWKWARD_LABELS, lesson_of, plausible_lesson, timelines, with_class

from lessonlens import agree, export, read_coding
from lessonlens.formats.reading import read_codings
from lessonlens.lesson.csv_file import encode_csv
from lessonlens.lesson.info import Source
from lessonlens.lesson.vocabulary import FACETS
from lessonlens.measures.coding import joined, lesson_coding
from lessonlens.measures.copus_rules import lesson_copus

TIMED = [("eaf", "a.eaf"), ("boris", "a.boris"), ("boris", "a.boris.gz"), ("label-studio", "a.json"), ("vtt", "a.vtt")]
ALL = [*TIMED, ("xlsx", "a.xlsx")]
LABELS = st.sampled_from(["writing", "uncertain", "a --> b", "place: front", "'quoted", "#N/A", *AWKWARD_LABELS])


def label_at(coding, facet, time_s):
    return [e.label.strip() for e in coding.events if e.facet == facet and e.start_s <= time_s < e.end_s]


def read_back(lesson, to, name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if to == "teacher.csv":
            path.write_bytes(encode_csv(lesson.teacher))
        else:
            export(lesson, to, path)
        return read_coding(path)


@pytest.mark.parametrize(("to", "name"), [*ALL, ("teacher.csv", "teacher.csv")])
@settings(max_examples=20)
@given(lesson=timelines(LABELS))
def test_a_timeline_survives(to, name, lesson):
    original, read = lesson_coding(lesson), read_back(lesson, to, name)
    resolution_s = 0.0201 if to == "label-studio" else 0.00051
    for start_s, end_s in lesson.teacher[["start_s", "end_s"]].to_numpy():
        if end_s - start_s > 2 * resolution_s:
            for time_s in (start_s + resolution_s, end_s - resolution_s):
                assert [label_at(read, f, time_s) for f in FACETS] == [label_at(original, f, time_s) for f in FACETS]


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
@settings(max_examples=15)
@given(lesson=timelines())
def test_a_copus_sheet_keeps_its_blanks_zeros_and_times(name, lesson):
    original, read = lesson_copus(lesson), read_back(lesson, "copus", name).sheet
    assert read.codes == original.codes
    times = [[(each.start_s, each.end_s) for each in copus.intervals] for copus in (read, original)]
    np.testing.assert_allclose(*times, atol=1e-3)


@pytest.mark.parametrize(("to", "name"), [*ALL, ("copus", "a.xlsx")])
def test_a_lesson_agrees_with_its_export(tmp_path, to, name):
    lesson = with_class(plausible_lesson(900), seats=6)
    found = agree(lesson, export(lesson, to, tmp_path / name)[0], slice_s=2)
    assert (found.percent, found.kappa, found.event_f1) == (1, 1, 1)
    assert len(found.facets) == {"copus": 1, "xlsx": 4}.get(to, 5)


@pytest.mark.parametrize(("to", "name"), TIMED[:4])
def test_links_lead_to_the_recording(tmp_path, to, name):
    video = tmp_path / "视频 & more" / "a #1 100%.mp4"
    video.parent.mkdir()
    video.touch()
    lesson = lesson_of([(9, "writing")], sources=[Source(path=video, fingerprint="f", start_s=0, duration_s=9)])
    (linked,) = read_coding(export(lesson, to, tmp_path / "out" / name)[0]).recordings
    assert linked.path.samefile(video)


def test_an_elan_file_that_moves_with_its_recording_still_finds_it(tmp_path):
    video = tmp_path / "old" / "videos" / "a b.mp4"
    video.parent.mkdir(parents=True)
    video.touch()
    lesson = lesson_of([(9, "writing")], sources=[Source(path=video, fingerprint="f", start_s=0, duration_s=9)])
    export(lesson, "eaf", tmp_path / "old" / "codes" / "a.eaf")
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert read_coding(new / "codes" / "a.eaf").recordings[0].path.samefile(new / "videos" / "a b.mp4")


@pytest.mark.parametrize(("to", "name"), [("boris", "a.boris"), ("label-studio", "a.json")])
def test_a_recording_in_several_files_stays_one_timeline(tmp_path, to, name):
    sources = [Source(path=tmp_path / f"{n}.mp4", fingerprint="f", start_s=20 * n, duration_s=20) for n in (0, 1)]
    read = read_back(lesson_of([(15, "writing"), (10, "walking"), (15, "writing")], sources=sources), to, name)
    assert [event[:2] for event in joined(read.by_facet()["action"])] == [(0, 15), (15, 25), (25, 40)]
    assert [(file.path.name, file.start_s) for file in read.recordings] == [("0.mp4", 0), ("1.mp4", 20)]


def test_label_studio_gets_predictions_in_the_frames_of_its_config(tmp_path):
    tasks, config = export(lesson_of([(1, "<b>"), (1, "writing")]), "label-studio", tmp_path / "a.json")
    regions = json.loads(tasks.read_text())[0]["predictions"][0]["result"]
    view = ElementTree.parse(config)
    assert view.find("Video").get("frameRate") == "25"
    assert [region["value"]["ranges"] for region in regions[:2]] == [
        [{"start": 1, "end": 25}],
        [{"start": 26, "end": 50}],
    ]
    assert {"<b>", "erasing"} <= {label.get("value") for label in view.find("TimelineLabels[@name='action']")}
    config.unlink()
    assert read_codings(tasks)[0].events[1][:3] == (1, 2, "writing")


def test_a_workbook_holds_no_formula_and_links_to_the_recording(tmp_path):
    lesson = lesson_of([(5, label) for label in ("=SUM(A1)", "#N/A", "007")], class_name="=1+1")
    workbook = openpyxl.load_workbook(export(lesson, "xlsx", tmp_path / "a.xlsx")[0])
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value in ("=SUM(A1)", "#N/A", "007", "=1+1")} == {"s"}
    assert [cell.hyperlink.target for cell in cells if cell.hyperlink] == [lesson.info.sources[0].path.as_uri()]


def test_subtitles_escape_markup_and_boris_gets_ascii(tmp_path):
    lesson = lesson_of([(3661.5, "<b>&\n\n板书")])
    cue = "00:00:00.000 --> 01:01:01.500 line:0 align:left\naction: &lt;b&gt;&amp; 板书\n"
    assert cue in export(lesson, "vtt", tmp_path / "a.vtt")[0].read_text("utf-8")
    assert export(lesson, "boris", tmp_path / "a.boris")[0].read_bytes().isascii()
