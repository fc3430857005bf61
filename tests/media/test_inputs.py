from pathlib import Path

import pytest

from lessonlens.errors import RecordingError
from lessonlens.media import RecordingFiles, find_recordings, open_recording


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


@pytest.mark.parametrize(
    "names",
    [
        ["2.MP4", "10.mov", "day 2/a.JPG", "day 10/a.jpg", "Day 11/a.mts", "²nd.mp4"],
        ["lesson.mp4", "lesson (2).mp4", "lesson (10).mp4"],
        ["GH010042.MP4", "GH020042.MP4", "GH010043.MP4"],
        ["GOPR0042.MP4", "GP010042.MP4", "GOPR0043.MP4"],
    ],
)
def test_folder_is_searched_in_natural_order(tmp_path, names):
    paths = touch(tmp_path, *names)
    assert find_recordings([tmp_path], join=False) == [RecordingFiles(path.stem, (path,)) for path in paths]


def test_folder_search_skips_what_is_no_recording(tmp_path):
    touch(tmp_path, "._a.mp4", ".trash/a.mp4", "a.THM", "a.LRV", "a.XML", "plan.pdf", "a.mp3", "THMBNL/C0001T01.JPG")
    paths = touch(tmp_path, "CLIP/C0001.MP4")
    assert find_recordings([tmp_path], join=True) == [RecordingFiles(tmp_path.name, tuple(paths))]


def test_join_keeps_the_given_order_and_takes_the_first_name(tmp_path):
    b, a, c = touch(tmp_path, "b.bin", "a.mp4", "more/c.mp4")
    assert find_recordings([b, c.parent, a], join=True) == [RecordingFiles("b", (b, c, a))]


def test_current_folder_lends_its_name(tmp_path, monkeypatch):
    [path] = touch(tmp_path, "week 1.2/a.mp4")
    monkeypatch.chdir(path.parent)
    assert find_recordings([Path()], join=True)[0].name == "week 1.2"


def test_file_listed_twice_runs_once(tmp_path):
    [path] = touch(tmp_path, "sub/a.mp4")
    assert len(find_recordings([path, tmp_path, tmp_path / "sub/../sub/a.mp4"], join=False)) == 1


def test_missing_path_and_empty_folder_fail_only_when_opened(tmp_path):
    (tmp_path / "empty").mkdir()
    missing, empty = find_recordings([tmp_path / "gone.mp4", tmp_path / "empty"], join=False)
    with pytest.raises(RecordingError, match=r"gone\.mp4 does not exist"):
        open_recording(missing.paths)
    with pytest.raises(RecordingError, match="empty is a folder with no videos or photos"):
        open_recording(empty.paths)
