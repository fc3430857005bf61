import os
import random
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from recordings import Track, number_of, numbered, textured, tone, truncate, write_photo, write_sound, write_video

from lessonlens.errors import RecordingError
from lessonlens.media import Frame, open_recording


def written(path, content):
    path.write_bytes(content)
    return path


def with_cover_art(path):
    with av.open(path, "w") as container:
        sound = container.add_stream("flac", 48_000, layout="mono")
        cover = container.add_stream("png", width=96, height=64, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        container.mux(cover.encode(av.VideoFrame.from_ndarray(numbered(0), "rgb24")) + cover.encode())
        frame = av.AudioFrame.from_ndarray(tone(1)[None], "fltp", "mono")
        frame.sample_rate = 48_000
        container.mux(sound.encode(frame) + sound.encode())
    return path


def playlist(path, text):
    write_video(path.with_name("other.ts"))
    return written(path, text)


def huge_photo(path, side):
    Image.new("1", (side, side)).save(path)
    return path


FAST_START = {"movflags": "faststart"}
NOT_VIDEO = "not a video or photo"
BAD_FILES = {
    "empty.mp4": (lambda path: written(path, b""), "is empty"),
    "no-moov.mp4": (lambda path: truncate(write_video(path, draw=textured), 0.6), "is incomplete"),
    "half-moov.mp4": (
        lambda path: truncate(write_video(path, draw=textured, format_options=FAST_START), 0.01),
        "incom",
    ),
    "header-only.mkv": (lambda path: truncate(write_video(path, draw=textured), 0.02), "is incomplete"),
    "voice.m4a": (lambda path: write_sound(path, Track(tone(1))), "only sound"),
    "voice.wav": (lambda path: write_sound(path, Track(tone(1), "pcm_s16le")), "only sound"),
    "song.flac": (with_cover_art, "only sound"),
    "notes.txt": (lambda path: written(path, b"Lesson plan\n" * 500), NOT_VIDEO),
    "page.mp4": (lambda path: written(path, b"<html>Please sign in</html>"), NOT_VIDEO),
    "encrypted.dav": (lambda path: written(path, random.Random(0).randbytes(20_000)), "Convert it to MP4"),
    "list.ffconcat": (lambda path: playlist(path, b"ffconcat version 1.0\nfile other.ts\n"), NOT_VIDEO),
    "list.m3u8": (
        lambda path: playlist(path, b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.ts\n#EXT-X-ENDLIST\n"),
        NOT_VIDEO,
    ),
    "long.mkv": (lambda path: write_video(path, times_s=[0, 25 * 3600]), "limit of 24 hours"),
    "wide.mp4": (lambda path: write_video(path, seconds=0.2, draw=lambda n: numbered(n, (8200, 16))), "limit of 8192"),
    "huge.png": (lambda path: huge_photo(path, 9_500), "limit of 80 megapixels"),
    "vast.png": (lambda path: huge_photo(path, 13_500), "limit of 80 megapixels"),
    "half.jpg": (lambda path: truncate(write_photo(path, textured(0)), 0.7), "damaged photo"),
    "head.jpg": (lambda path: truncate(write_photo(path), 0.05), "damaged photo"),
    "phone.heic": (lambda path: written(path, b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(99)), "Export it as JPEG"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_file_gets_one_line_with_its_name_and_the_cause(tmp_path, monkeypatch, capfd, name):
    make, cause = BAD_FILES[name]
    path = make(tmp_path / name)
    monkeypatch.chdir(tmp_path)  # where a playlist's entry would be found
    with pytest.raises(RecordingError, match=cause) as raised:
        open_recording([path])
    assert str(raised.value).startswith(str(path)) and "\n" not in str(raised.value)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_pipe_is_refused_instead_of_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(RecordingError, match="pipe"):
        open_recording([tmp_path / "a.mp4"])


def test_photos_and_videos_cannot_be_joined(tmp_path):
    with pytest.raises(RecordingError, match=r"b\.jpg is a photo and .*a\.mp4 is a video"):
        open_recording([write_video(tmp_path / "a.mp4"), write_photo(tmp_path / "b.jpg")])


def test_length_limit_holds_for_the_joined_whole(tmp_path):
    paths = [write_video(tmp_path / f"{n}.mkv", times_s=[0, 13 * 3600]) for n in range(2)]
    with pytest.raises(RecordingError, match="24 hours"):
        open_recording(paths)


def test_file_that_vanishes_is_named(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4")])
    (tmp_path / "a.mp4").unlink()
    with pytest.raises(RecordingError, match=r"a\.mp4 does not exist"):
        list(recording.frames(every_s=1))


@pytest.mark.parametrize(
    "name", ["课堂 läxa.mp4", "cctv.dav", "a.txt", "none", "take%d.jpg", "data:9:00.mp4", "-i.mp4"]
)
@pytest.mark.parametrize("format", ["mp4", "h264"])
def test_video_is_judged_by_content_whatever_its_name(tmp_path, monkeypatch, name, format):
    if os.name == "nt" and ":" in name:
        pytest.skip("not a file name on Windows")
    write_video(tmp_path / "video", format=format).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    recording = open_recording([Path(name)])
    monkeypatch.chdir(tmp_path.parent)
    assert number_of(recording.frame_at(1.55)) == 15
    assert recording.sources[0].path == (tmp_path / name).resolve()


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    def tag(stream):
        stream.container.metadata["title"] = stream.metadata["title"] = "XXXX"

    path = write_video(tmp_path / "a.avi", codec="mpeg4", configure=tag)
    assert b"XXXX" in path.read_bytes()
    written(path, path.read_bytes().replace(b"XXXX", "课堂".encode("gbk")))
    assert number_of(open_recording([path]).frame_at(1.05)) == 10


def test_joined_files_lie_end_to_end(tmp_path):
    recording = open_recording([write_video(tmp_path / "b.mp4", seconds=1.5), write_video(tmp_path / "a.mkv")])
    assert [(s.path.name, s.start_s, s.duration_s) for s in recording.sources] == [("b.mp4", 0, 1.5), ("a.mkv", 1.5, 2)]


def test_fingerprint_follows_the_content(tmp_path):
    pixels = np.zeros((700, 700, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.bmp")
    shutil.copy(tmp_path / "a.bmp", tmp_path / "moved.bmp")
    pixels[330:370] = 1  # the same size, start and end
    Image.fromarray(pixels).save(tmp_path / "other.bmp")
    a, moved, other = open_recording([tmp_path / name for name in ("a.bmp", "moved.bmp", "other.bmp")]).sources
    assert a.fingerprint == moved.fingerprint != other.fingerprint


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi", "a.flv", "a.jpg", "a.png"])
def test_randomly_corrupted_file_is_read_in_order_or_refused(tmp_path, name):
    is_photo = name.endswith((".jpg", ".png"))
    whole = write_photo(tmp_path / name) if is_photo else write_video(tmp_path / name, sound=[Track(tone(2))])
    content, rng = whole.read_bytes(), random.Random(name)
    for _ in range(30):
        broken = bytearray(content)
        for _ in range(rng.choice([1, 5, 40])):
            broken[rng.randrange(len(broken))] = rng.randrange(256)
        try:
            recording = open_recording([written(whole, broken)])
        except RecordingError:
            continue
        items = list(recording.frames(every_s=0.25, end_s=10))
        times_s = [item.time_s if isinstance(item, Frame) else item.start_s for item in items]
        assert times_s and times_s == sorted(times_s)
        assert all(item.gray(16).size for item in items if isinstance(item, Frame))
        assert all(np.isfinite(sound.samples).all() for sound in recording.sound(end_s=10))
