"""From what users have to examples and their pixels."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from colour_clips import coloured, write_colours
from recordings import damage, number_of, textured, write_photo, write_video

from lessonlens.errors import DataError
from lessonlens.learning import locating
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.clips import ClipCutter, Sampling, frames_of
from lessonlens.learning.disturbances import STRENGTHS, Disturbance
from lessonlens.learning.examples import cut_examples
from lessonlens.learning.features import Extractor
from lessonlens.learning.samples import Footage, Sample
from lessonlens.lesson.settings import Region
from lessonlens.media import open_recording
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.feature_cache import FeatureCache
from lessonlens.perception.people import People


@pytest.fixture
def examples_of(tmp_path):
    write_colours(tmp_path / "a.mp4", ("red", 10))
    write_photo(tmp_path / "b.png", coloured("blue", 0))

    def read(table, subject="teacher", **options):
        (tmp_path / "truth.csv").write_text(table, encoding="utf-8")
        return cut_examples(read_annotations([tmp_path], **options).items, subject, 3.0, progress=False)

    return read


def spans(examples):
    return [(round(one.sample.start_s, 2), round(one.sample.end_s, 2), *one.labels) for one in examples]


def footage_of(path, exclude=()):
    return Footage(open_recording([path], exclude=exclude), exclude)


def test_spans_moments_and_whole_files_become_windows(examples_of):
    table = "file,start,end,label\na.mp4,0:00,0:08,Tafel\na.mp4,9.9,,tafel \nb.png,0,0,Pointing|TAFEL\nb.png,,,\n"
    assert spans(examples_of(table)) == [
        (0.5, 3.5, "Tafel"),
        (4.5, 7.5, "Tafel"),
        (7, 10, "Tafel"),
        (0, 0, "pointing", "Tafel"),
    ]
    assert len(examples_of("file,label\na.mp4,x\n")) == 3


def test_a13_an_action_under_a_second_names_no_chunk(examples_of):
    table = "file,start,end,label\na.mp4,0,0.8,writing\na.mp4,0.8,3,Standing\n"
    assert spans(examples_of(table)) == [(0.8, 3, "standing")]


def test_absent_is_a_label_only_for_whole_frames(examples_of):
    table = "file,label\nb.png,absent\nb.png,uncertain\n"
    assert (spans(examples_of(table)), spans(examples_of(table, "frame"))) == ([], [(0, 0, "absent")])


def test_d11_boxes_in_fractions_or_pixels_and_their_height_in_the_frame(examples_of):
    table = "file,x1,y1,x2,y2,behaviour,rating\nb.png,0.25,0.75,0.5,1,a,-0.5\nb.png,12,24,24,32,a,\nb.png,,,,,a,\n"
    first, second, third = examples_of(table, "student")
    assert first.sample.box == second.sample.box == (0.25, 0.75, 0.5, 1)
    assert (first.sample.height, third.sample.height, first.rating, second.rating) == (0.125, 0.5, -0.5, None)


def test_another_column_can_hold_the_labels(examples_of):
    assert spans(examples_of("file,action,My Codes\nb.png,writing,L1\n", column="my codes")) == [(0, 0, "L1")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,label\na.mp4,x\ngone.mp4,y\n", "line 3: .*gone.mp4 does not exist"),
        ("file,start,end,label\na.mp4,8,1:30,x\n", "line 2: 90 s is past the end of a.mp4, which lasts 10.0 s"),
        ("file,start,end,label\na.mp4,8,2,x\n", "comes before the start"),
        ("file,start,end,label\na.mp4,n/a,2,x\n", "an end but no start"),
        ("file,x1,y1,x2,y2,label\nb.png,0.5,0.5,0.1,0.9,x\n", "inside out"),
        ("file,x,y,label\nb.png,0.5,,x\n", "only some of x, y"),
        ("file,x,y,label\nb.png,500,20,x\n", "outside b.png"),
        ("file,label,rating\nb.png,x,5\n", "between -1 and 1"),
        ("file,action,behaviour\nb.png,x,y\n", "both action and behaviour.*--column"),
        ("file,start\na.mp4,1\n", "no column label"),
        ("start,end,label\n0,1,x\n", "names no recording"),
    ],
)
def test_a_faulty_table_is_explained(examples_of, table, message):
    with pytest.raises(DataError, match=message):
        examples_of(table)


def test_folders_name_the_labels_and_the_groups(tmp_path):
    for name in ("Lecture/Ms A/1.mp4", "Lecture/v_x_g08_c01.mp4", "group work/2.jpg", "group work/notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = {(*item.labels, item.group) for item in read_annotations([tmp_path]).items}
    assert found == {("Lecture", "Ms A"), ("Lecture", "g08"), ("group work", None)}
    with pytest.raises(DataError, match="has no class folders"):
        read_annotations([tmp_path / "group work"])


def test_a_list_of_classes_can_be_plain_text(tmp_path):
    (tmp_path / "codes.txt").write_text(
        "Group\N{NO-BREAK SPACE}work: pupils talk, in groups\n\nWriting: at the board\n", "utf-8"
    )
    described = read_annotations([tmp_path / "codes.txt"]).described
    assert {name: label.description for name, label in described.items()} == {
        "Group work": "pupils talk, in groups",
        "writing": "at the board",
    }


def test_a_point_becomes_the_box_of_the_person_there(examples_of, monkeypatch, tmp_path, caplog):
    class Detector:
        def people(self, picture, **_):
            return People(np.array([[0.0, 0, 12, 16], [24, 8, 36, 32]]), np.ones(2))

    examples = examples_of("file,x,y,label\nb.png,0.6,0.4,x\nb.png,0.9,0.1,x\n")
    monkeypatch.setattr(locating, "load_models", lambda: SimpleNamespace(detector=Detector()))
    for _ in range(2):
        [found] = locating.with_people_found(examples, "teacher", FeatureCache(tmp_path / "cache"), progress=False)
        assert found.sample.box == (0.5, 0.25, 0.75, 1)
        monkeypatch.setattr(locating, "load_models", None)  # the second time, the cache knows
    assert "Nobody is at the point given in 1 examples" in caplog.text


def test_t16_a1_frames_are_chosen_by_time(tmp_path):
    for fps in (25, 60):
        sample = Sample(footage_of(write_video(tmp_path / f"{fps}.mp4", seconds=6, fps=fps)), 3, 6)
        times_s = [number_of(frame) / fps for frame in frames_of(sample, 4)]
        assert times_s == pytest.approx([3.375, 4.125, 4.875, 5.625], abs=1 / fps)


def test_a_damaged_stretch_is_skipped_and_named_once(tmp_path, caplog):
    footage = footage_of(damage(write_video(tmp_path / "a.mp4", seconds=12, draw=textured), 2.9, 9.5))
    samples = [Sample(footage, start_s, start_s + 2) for start_s in (0, 2, 4, 6)]
    inputs, kept = Extractor(Sampling(size=(16, 16))).extract_all(samples)
    assert (kept.tolist(), inputs["pixels"].shape) == ([0, 1], (2, 4, 16, 16, 3))
    assert caplog.text.count("a.mp4") == 1


def test_too_little_disk_space_is_explained(tmp_path, monkeypatch):
    sample = Sample(footage_of(write_photo(tmp_path / "a.png")), 0, 0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(DataError, match="TMPDIR"):
        Extractor(Sampling()).extract_all([sample])


def test_a9_a_frame_is_fitted_and_padded(tmp_path):
    picture = cv2.circle(np.full((120, 120, 3), 80, np.uint8), (60, 60), 30, (0, 255, 0), -1)
    picture[:20, :20] = 255, 0, 0
    sample = Sample(footage_of(write_photo(tmp_path / "a.png", picture)), 0, 0)
    [crop] = ClipCutter(Sampling(frames=1)).cut(sample, (40, 60), stretched=False)
    rows, columns = np.nonzero(crop[..., 1] > 200)
    assert np.ptp(rows) == np.ptp(columns) > 15
    assert (crop[1, 11].tolist(), crop[:, :10].max(), crop[:, 50:].max()) == ([255, 0, 0], 0, 0)


@pytest.mark.parametrize("kind", STRENGTHS)
def test_a_disturbance_is_seeded_the_same_in_every_frame_and_grows(kind):
    clip = np.stack([cv2.resize(textured(5) // 2, (224, 224))] * 2)
    mild, strong = (Disturbance(kind, STRENGTHS[kind][at], seed=3).applied_to(clip) for at in (0, 2))
    assert np.array_equal(strong, Disturbance(kind, STRENGTHS[kind][2], seed=3).applied_to(clip))
    assert np.array_equal(*strong)
    assert 0 < np.abs(mild - clip.astype(int)).mean() < np.abs(strong - clip.astype(int)).mean()


def test_t11_features_are_cached_by_everything_that_decides_them(tiny, tmp_path, monkeypatch):
    encoded, describe = [], Backbone.describe
    monkeypatch.setattr(Backbone, "describe", lambda self, crops: encoded.append(len(crops)) or describe(self, crops))
    video = write_colours(tmp_path / "a.mp4", ("red", 4))
    sample = Sample(footage_of(video), 0, 3, (0.1, 0.1, 0.5, 0.9))
    extractor = Extractor(Sampling(), Backbone(tiny("clip")), cache=FeatureCache(tmp_path / "cache"))
    first = extractor.extract(sample)["semantics"]
    moved = footage_of(video.rename(tmp_path / "moved.mp4"))
    sample = replace(sample, footage=moved)
    assert np.array_equal(extractor.extract(sample)["semantics"], first)
    assert encoded == [4]
    revised = Backbone(tiny("clip"))
    revised.ref = revised.ref.model_copy(update={"revision": "other"})
    changes = [
        {"footage": footage_of(write_colours(video, ("red", 4), seed=1))},
        {"footage": footage_of(moved.path, (Region(x1=0, y1=0, x2=0.2, y2=0.2),))},
        {"end_s": 2},
        {"box": (0.1, 0.1, 0.6, 0.9)},
        {"mirrored": True},
    ]
    for change in changes:
        extractor.extract(replace(sample, **change))
    settings = [{"encoder": revised}, {"encoder": Backbone(tiny("dinov2"))}, {"sampling": Sampling(margins=(2,))}]
    for change in settings:
        replace(extractor, **change).extract(sample)
    assert len(encoded) == 1 + len(changes) + len(settings)
    assert extractor.extract(replace(sample, end_s=0))["semantics"].shape == (4, 16)
    assert encoded[-1] == 1  # a still is encoded once
