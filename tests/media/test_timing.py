import bisect
import random
from fractions import Fraction

import av
import numpy as np
import pytest
from recordings import Track, damage, number_of, numbered, textured, tone, write_video

from lessonlens.errors import RecordingError, UsageError
from lessonlens.media import Gap, decoder, open_recording


def numbers(recording, **options):
    return [number_of(frame) for frame in recording.frames(**options)]


@pytest.mark.parametrize("seed", range(12))
def test_variable_frame_rate_over_joined_files_gives_the_frame_on_show(tmp_path, seed):
    rng = random.Random(seed)
    parts = []
    for part in range(rng.randint(1, 3)):
        steps_ms = [rng.choice([16, 33, 40, 100, 333, 2500]) for _ in range(rng.randint(2, 60))] + [40] * 5
        times_s = [0.0, *(np.cumsum(steps_ms) / 1000)]
        name, codec = rng.choice([("a.mkv", "libx264"), ("a.webm", "libvpx"), ("a.mp4", "mpeg4"), ("a.ts", "libx264")])
        path = write_video(
            tmp_path / f"{part}{name}",
            times_s=times_s,
            fps=25,
            codec=codec,
            key_every=rng.choice([1, 7, 100]),
            draw=lambda index, part=part: numbered(100 * part + index),
        )
        parts.append((path, times_s))
    recording = open_recording([path for path, _ in parts])
    shown = []
    for part, ((_, times_s), source) in enumerate(zip(parts, recording.sources, strict=True)):
        assert source.duration_s == pytest.approx(times_s[-1] + 0.04, abs=0.05)
        shown += [(source.start_s + time_s, 100 * part + index) for index, time_s in enumerate(times_s)]

    for _ in range(4):
        start_s, end_s = sorted(rng.uniform(0, recording.duration_s) for _ in range(2))
        every_s = rng.choice([0.1, 0.25, 1, 7])
        ticks = [start_s + (k + 0.5) * every_s for k in range(2000) if start_s + (k + 0.5) * every_s < end_s]
        ticks = ticks or [(start_s + end_s) / 2]
        frames = list(recording.frames(every_s=every_s, start_s=start_s, end_s=end_s))
        assert [frame.time_s for frame in frames] == pytest.approx(ticks)
        expected = [shown[bisect.bisect(shown, (tick + 0.001,)) - 1][1] for tick in ticks]
        assert [number_of(frame) for frame in frames] == expected


def test_ntsc_rate_does_not_drift(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4", seconds=40, fps=Fraction(30000, 1001), key_every=60)])
    assert number_of(recording.frame_at(39.01)) == 1169  # 1170 at 30 fps


@pytest.mark.parametrize("name", ["screen.mp4", "screen.mkv"])
def test_frame_held_for_a_minute_is_repeated(tmp_path, name):
    path = write_video(tmp_path / name, times_s=[0, 0.1, 60, 60.1, 60.2], codec_options={"bf": "0"})
    assert numbers(open_recording([path]), every_s=10) == [1] * 6


def test_wmv_that_claims_1000_fps_is_sampled_by_time(tmp_path):
    path = write_video(tmp_path / "a.wmv", fps=1000, times_s=[n / 5 for n in range(16)], codec="wmv2")
    recording = open_recording([path])
    assert recording.duration_s == pytest.approx(3.1, abs=0.11)
    assert numbers(recording, every_s=1) == [2, 7, 12]


def test_edit_list_hides_what_was_trimmed(tmp_path):
    whole = write_video(tmp_path / "whole.mp4", seconds=4)
    with av.open(whole) as source, av.open(tmp_path / "trimmed.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                shift = round(1.4 / float(packet.time_base))  # the muxer hides negative times behind an edit
                packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, stream
                target.mux(packet)
    recording = open_recording([tmp_path / "trimmed.mp4"])
    assert recording.duration_s == pytest.approx(2.6)
    assert numbers(recording, every_s=0.1) == list(range(14, 40))


@pytest.mark.parametrize("second_start_s", [1, 100, 5000])
def test_jump_of_a_transport_stream_clock_is_closed_up(tmp_path, second_start_s):
    parts = [
        write_video(tmp_path / "a.ts", seconds=4, start_s=100, sound=[Track(tone(4, level=0.1))]),
        write_video(
            tmp_path / "b.ts",
            seconds=4,
            start_s=second_start_s,
            sound=[Track(tone(4))],
            draw=lambda n: numbered(40 + n),
        ),
    ]
    (tmp_path / "pasted.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    recording = open_recording([tmp_path / "pasted.ts"])
    assert recording.duration_s == pytest.approx(8, abs=0.1)
    assert numbers(recording, every_s=0.5) == [2 + 5 * k for k in range(16)]
    assert number_of(recording.frame_at(6.57)) == 65
    [sound] = recording.sound(start_s=3, end_s=7.5)
    assert sound.start_s + np.argmax(sound.samples > 0.3) / 16_000 == pytest.approx(4, abs=0.1)
    assert sound.end_s == pytest.approx(7.5)


def test_long_loss_in_a_transport_stream_keeps_its_time(tmp_path):
    path = damage(write_video(tmp_path / "a.ts", seconds=30, fps=5, key_every=5, draw=textured), 5.2, 24.6)
    recording = open_recording([path])
    assert recording.duration_s == pytest.approx(30)
    [gap] = [item for item in recording.frames(every_s=1) if isinstance(item, Gap)]
    assert (gap.start_s, gap.end_s) == pytest.approx((5, 25), abs=1)


def test_sound_without_video_at_either_end_is_a_gap(tmp_path):
    path = write_video(tmp_path / "a.mkv", times_s=[2 + n / 10 for n in range(20)], sound=[Track(tone(7), "flac")])
    recording = open_recording([path])
    before, *frames, after = recording.frames(every_s=1)
    assert (before, [number_of(frame) for frame in frames], after) == (Gap(0, 2), [5, 15], Gap(4, 7))
    assert recording.problems == ()
    with pytest.raises(RecordingError, match="no picture at 5 s"):
        recording.frame_at(5)


def test_video_a_moment_shorter_than_its_sound_has_no_gap(tmp_path):
    path = write_video(tmp_path / "a.mkv", times_s=[0.4 + n / 10 for n in range(12)], sound=[Track(tone(2), "flac")])
    assert numbers(open_recording([path]), every_s=0.1) == [0] * 4 + list(range(12)) + [11] * 4


def test_range_is_checked(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4")])
    assert numbers(recording, every_s=1, start_s=1, end_s=99) == [15]
    assert number_of(recording.frame_at(recording.duration_s)) == 19
    with pytest.raises(RecordingError, match=r"a\.mp4 ends at 2\.0 s"):
        recording.frames(every_s=1, start_s=2)
    for options in ({"every_s": 0}, {"every_s": float("nan")}, {"every_s": 1, "start_s": 1, "end_s": 0.5}):
        with pytest.raises(UsageError):
            recording.frames(**options)


def test_video_between_far_apart_ticks_is_not_decoded(tmp_path, monkeypatch):
    recording = open_recording([write_video(tmp_path / "a.mp4", seconds=30)])
    sent, send = [], decoder.Decoder._send
    monkeypatch.setattr(decoder.Decoder, "_send", lambda self, packet: sent.append(packet) or send(self, packet))
    assert numbers(recording, every_s=10) == [50, 150, 250]
    assert len(sent) < 15


def test_video_with_a_single_key_frame_is_read_far_in(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4", seconds=70, key_every=1000)])
    assert number_of(recording.frame_at(68.05)) == 680
