"""Other programs' annotation files as training data."""

import pytest
from colour_clips import quick_options, write_colours
from lessons import lesson_of

import lessonlens
from lessonlens.errors import DataError
from lessonlens.learning.annotations import read_annotations
from lessonlens.learning.coded_recordings import Reading
from lessonlens.lesson.info import Source


def spans(path, **options):
    return [
        (item.path.name, item.start_s, item.end_s, *item.labels) for item in read_annotations([path], **options).items
    ]


def recorded(spans, *videos, each_s=6):
    sources = [
        Source(path=video, fingerprint="f", start_s=each_s * n, duration_s=each_s) for n, video in enumerate(videos)
    ]
    return lesson_of(spans, sources=sources)


@pytest.mark.parametrize(
    ("to", "suffix"), [("eaf", "eaf"), ("boris", "boris"), ("label-studio", "json"), ("vtt", "vtt"), ("xlsx", "xlsx")]
)
def test_each_format_labels_its_linked_recording_or_its_namesake(tmp_path, to, suffix):
    (video := tmp_path / "a.mp4").touch()
    path = lessonlens.export(recorded([(2, "writing"), (4, "own", "among")], video), to, tmp_path / f"a.{suffix}")[0]
    assert spans(path) == [("a.mp4", 0, 2, "writing"), ("a.mp4", 2, 6, "own")]
    assert spans(path, column="place") == [("a.mp4", 0, 2, "front"), ("a.mp4", 2, 6, "among")]
    video.unlink()
    with pytest.raises(DataError, match=r"a\.mp4"):
        spans(path)


def test_a_span_across_two_files_is_cut_at_the_join(tmp_path):
    videos = [tmp_path / "1.mp4", tmp_path / "2.mp4"]
    for video in videos:
        video.touch()
    path = lessonlens.export(recorded([(8, "x"), (4, "y")], *videos), "boris", tmp_path / "a.boris")[0]
    assert spans(path) == [("1.mp4", 0, 6, "x"), ("2.mp4", 0, 2, "x"), ("2.mp4", 2, 6, "y")]


def test_several_tiers_need_a_choice_and_copus_ends_with_the_recording(tmp_path):
    write_colours(tmp_path / "a.mp4", ("red", 2))
    (tmp_path / "a.csv").write_text("min,L,Lec,RtW\n0,1,1,1\n")
    with pytest.raises(DataError, match=r"'student', 'instructor'.*--column"):
        spans(tmp_path / "a.csv")
    assert spans(tmp_path / "a.csv", column="instructor") == [("a.mp4", 0, 2, "Lec", "RtW")]


def test_the_mapping_file_applies_to_a_table_of_files_too(tmp_path):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "codes.csv").write_text("file,start,end,label\na.mp4,0,1,round\na.mp4,1,2,break\n")
    (tmp_path / "map.csv").write_text("code,label,facet\nround,walking,action\nround,among,place\nbreak,,\n")
    assert spans(tmp_path / "codes.csv", reading=Reading(tmp_path / "map.csv")) == [("a.mp4", 0, 1, "walking")]


def test_train_and_evaluate_take_them_with_the_mapping_file(tmp_path, tiny):
    files = []
    for n in range(3):
        video = write_colours(tmp_path / f"{n}.mp4", ("red", 3), ("blue", 3), seed=n)
        files += lessonlens.export(recorded([(3, "R"), (3, "B")], video), "eaf", tmp_path / f"{n}.eaf")
    (mapping := tmp_path / "map.csv").write_text("code,label\nr,red\nb,blue\n")
    model = lessonlens.train(files[:2], mapping=mapping, **quick_options("linear", tiny))
    assert model.labels == ["blue", "red"]
    assert lessonlens.evaluate(model, files[2], mapping=mapping, progress=False).accuracy == 1
