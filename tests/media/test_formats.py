"""Every kind of file gives the right frame at the right time: whole, from the middle, damaged and cut short."""

import random
import re
import shutil

import pytest
from recordings import Track, damage, number_of, textured, tone, truncate, write_video

from lessonlens.media import Frame, Gap, decoder, open_recording

SECONDS, FPS = 6, 25
SHORT_CLUSTERS = {"cluster_time_limit": "900"}
KINDS = {
    "h264.mp4": {"track": "aac", "format_options": {"movflags": "faststart"}},
    "open-gop.mp4": {"codec_options": {"x264-params": "scenecut=0:b-adapt=0:open-gop=1"}},
    "starts-late.mp4": {"start_s": 5, "format_options": {"movflags": "faststart"}},
    "fragmented.mp4": {"format_options": {"movflags": "frag_keyframe+empty_moov"}},
    "h265.mov": {"codec": "libx265", "format_options": {"movflags": "faststart"}},
    "starts-late.mkv": {"track": "flac", "start_s": 5, "format_options": SHORT_CLUSTERS},
    "vp9.webm": {"codec": "libvpx-vp9", "format_options": SHORT_CLUSTERS},
    "browser-without-duration.webm": {"codec": "libvpx", "track": "libopus", "format_options": {"live": "1"}},
    "starts-late.ts": {"start_s": 1000},
    "clock-wraps.ts": {"start_s": 2**33 / 90_000 - 3},
    "dvd.mpg": {"codec": "mpeg2video", "codec_options": {"bf": "2"}},
    "h264.avi": {},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "old.wmv": {"codec": "wmv2"},
    "stream.flv": {},
    "cctv.h264": {},
    "cctv.hevc": {"codec": "libx265", "codec_options": {"x265-params": "log-level=none:pools=none:open-gop=0"}},
    "webcam.mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, kind in KINDS.items():
        options = {key: value for key, value in kind.items() if key != "track"}
        sound = [Track(tone(SECONDS), kind["track"])] if "track" in kind else []
        write_video(folder / name, seconds=SECONDS, fps=FPS, key_every=FPS, draw=textured, sound=sound, **options)
    return folder


def assert_right_frames(items, within=0):
    frames = [item for item in items if isinstance(item, Frame)]
    expected = [int((frame.time_s + 0.001) * FPS) for frame in frames]
    assert [number_of(frame) for frame in frames] == pytest.approx(expected, abs=within)


@pytest.mark.parametrize("name", KINDS)
def test_any_range_and_step_gives_the_frames_on_show(made, name):
    recording = open_recording([made / name])
    assert (recording.kind, recording.frame_size, recording.problems) == ("video", (96, 64), ())
    assert recording.duration_s == pytest.approx(SECONDS, abs=0.03)
    rng = random.Random(name)
    for start_s, every_s in [(0, 0.04), *((rng.uniform(0, 5), rng.choice([0.03, 0.25, 0.7, 2.3])) for _ in range(12))]:
        frames = list(recording.frames(every_s=every_s, start_s=start_s, end_s=SECONDS - 0.001))
        assert frames and all(isinstance(frame, Frame) for frame in frames)
        assert_right_frames(frames)


@pytest.mark.parametrize("name", KINDS)
def test_each_frame_can_be_sought(made, name):
    recording = open_recording([made / name])
    numbers = [0, *range(45, 55), 149]  # around a key frame
    assert [number_of(recording.frame_at((number + 0.5) / FPS)) for number in numbers] == numbers


# A raw stream has no timestamps that could tell how much was lost.
@pytest.mark.parametrize("name", [name for name in KINDS if not name.startswith(("cctv", "webcam", "fragmented"))])
@pytest.mark.parametrize("start_s", [0, 2.9])
def test_damage_in_the_middle_is_a_gap_up_to_the_next_key_frame(made, tmp_path, name, start_s):
    recording = open_recording([damage(shutil.copyfile(made / name, tmp_path / name), 2.3, 3.5)])
    items = list(recording.frames(every_s=0.1, start_s=start_s, end_s=SECONDS))
    [gap] = [item for item in items if isinstance(item, Gap)]
    assert gap.start_s == pytest.approx(max(2.3, start_s), abs=0.25)
    assert gap.end_s == pytest.approx(3.5 if name == "mjpeg.avi" else 4, abs=0.11)
    assert items[-1].time_s == pytest.approx(5.95)
    assert recording.problems == ()
    assert_right_frames(items, within=2 if name in ("dvd.mpg", "h264.avi") else 0)  # these do not stamp every frame


def test_packets_dropped_from_a_transport_stream_are_a_gap(made, tmp_path):
    content = (made / "starts-late.ts").read_bytes()
    packets = len(content) // 188
    (tmp_path / "a.ts").write_bytes(content[: 188 * int(packets * 0.4)] + content[188 * int(packets * 0.58) :])
    items = list(open_recording([tmp_path / "a.ts"]).frames(every_s=0.1))
    [gap] = [item for item in items if isinstance(item, Gap)]
    assert (gap.start_s, gap.end_s) == pytest.approx((2.3, 4), abs=0.25)
    assert_right_frames(items)


@pytest.mark.parametrize("name", ["h264.mp4", "h265.mov", "vp9.webm"])
def test_decoding_on_several_threads_lets_no_damage_through(made, tmp_path, monkeypatch, name):
    monkeypatch.setattr(decoder, "thread_count", lambda pixels: 4)
    recording = open_recording([damage(shutil.copyfile(made / name, tmp_path / name), 2.3, 3.5)])
    items = list(recording.frames(every_s=0.1, end_s=SECONDS))
    [gap] = [item for item in items if isinstance(item, Gap)]
    assert 1.8 < gap.start_s < 2.41 and 3.89 < gap.end_s < 5.1
    assert_right_frames(items)


@pytest.mark.parametrize(
    "name", ["h264.mp4", "starts-late.mp4", "starts-late.mkv", "mjpeg.avi", "old.wmv", "stream.flv"]
)
def test_cut_file_with_a_header_gives_what_is_there_and_names_the_problem(made, tmp_path, name):
    recording = open_recording([truncate(shutil.copyfile(made / name, tmp_path / name), 0.5)])
    [problem] = recording.problems
    assert name in problem and "incomplete" in problem
    *frames, gap = recording.frames(every_s=0.1)
    assert 1 < gap.start_s < 3.5
    assert gap.end_s == recording.duration_s == pytest.approx(SECONDS, abs=0.1)
    assert_right_frames(frames)
    assert list(recording.frames(every_s=0.1, start_s=4, end_s=5)) == [Gap(4, 5)]


@pytest.mark.parametrize("name", ["browser-without-duration.webm", "starts-late.ts", "cctv.h264"])
def test_cut_file_that_promised_no_length_is_just_shorter(made, tmp_path, name):
    recording = open_recording([truncate(shutil.copyfile(made / name, tmp_path / name), 0.5)])
    assert recording.problems == ()
    assert recording.duration_s == pytest.approx(3, abs=0.5)
    assert_right_frames(recording.frames(every_s=0.1, end_s=2.4))


def test_header_of_a_longer_file_is_checked_against_its_tail(tmp_path):
    path = write_video(tmp_path / "a.mkv", seconds=40, fps=2, key_every=4, draw=textured)
    assert (open_recording([path]).duration_s, open_recording([path]).problems) == (40, ())
    [problem] = open_recording([truncate(path, 0.5)]).problems
    assert re.search(r"stops at (19|20)\.\d s of 40\.0 s", problem)
