import numpy as np
import pytest
from recordings import Track, damage, textured, tone, write_video

from lessonlens.media import SAMPLE_RATE, open_recording


def spans(recording, **options):
    return [(round(sound.start_s, 1), round(sound.end_s, 1)) for sound in recording.sound(**options)]


def amplitude(samples, hertz):
    return 2 * abs(np.mean(samples * np.exp(2j * np.pi * hertz * np.arange(len(samples)) / SAMPLE_RATE)))


def test_no_sound_track_is_no_sound_rather_than_silence(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4")])
    assert (recording.has_sound, spans(recording)) == (False, [])


def test_long_sound_comes_in_blocks_without_seams(tmp_path):
    track = Track(tone(45, rate=22_050), "flac", rate=22_050)
    sounds = list(open_recording([write_video(tmp_path / "a.mkv", seconds=45, fps=1, sound=[track])]).sound())
    assert [(sound.start_s, sound.samples.dtype) for sound in sounds] == [(s, np.float32) for s in (0, 20, 40)]
    samples = np.concatenate([sound.samples for sound in sounds])
    assert np.abs(samples - tone(45, rate=SAMPLE_RATE))[100:-100].max() < 0.01


@pytest.mark.parametrize(
    ("name", "codec", "sound_codec", "start_s"),
    [
        ("a.mp4", "libx264", "aac", 0),
        ("a.mp4", "libx264", "aac", 7),
        ("a.ts", "libx264", "ac3", 500),
        ("a.webm", "libvpx", "libopus", 7),
        ("a.wmv", "wmv2", "wmav2", 0),
        ("a.avi", "mpeg4", "pcm_s16le", 0),
    ],
)
@pytest.mark.parametrize("from_s", [0, 3.7])
def test_sound_stays_in_step_with_the_picture(tmp_path, name, codec, sound_codec, start_s, from_s):
    bang = Track(np.concatenate([np.zeros(4 * 48_000), tone(2)]), sound_codec)
    path = write_video(
        tmp_path / name,
        seconds=6,
        start_s=start_s,
        codec=codec,
        sound=[bang],
        draw=lambda n: np.full((64, 96, 3), 255 * (n >= 40), np.uint8),
    )
    recording = open_recording([path])
    flash_s = next(f.time_s for f in recording.frames(every_s=0.02, start_s=3.5) if f.gray(8).mean() > 127)
    [sound] = recording.sound(start_s=from_s)
    assert sound.start_s == pytest.approx(from_s, abs=0.1)
    assert sound.start_s + np.argmax(sound.samples > 0.25) / SAMPLE_RATE == pytest.approx(flash_s, abs=0.06)
    assert flash_s == pytest.approx(4, abs=0.07)


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 0, 1, 0, 0, 0)])
def test_dead_or_opposed_channels_do_not_weaken_the_sound(tmp_path, gains):
    track = Track(np.outer(gains, tone(2)), "flac")
    [sound] = open_recording([write_video(tmp_path / "a.mkv", sound=[track])]).sound()
    assert amplitude(sound.samples, 440) == pytest.approx(0.5, abs=0.02)


def test_every_track_is_heard(tmp_path):
    tracks = [Track(np.zeros(96_000)), Track(tone(2, level=0.3)), Track(tone(2, hertz=1000, level=0.3), "flac")]
    [sound] = open_recording([write_video(tmp_path / "a.mkv", sound=tracks)]).sound()
    assert [amplitude(sound.samples, hertz) for hertz in (440, 1000)] == pytest.approx([0.3, 0.3], abs=0.03)


def test_late_start_holes_and_silent_parts_are_not_covered(tmp_path):
    paths = [
        write_video(tmp_path / "1.mkv", seconds=5, sound=[Track(tone(4), start_s=1, hole_s=(2, 3))]),
        write_video(tmp_path / "2.mp4"),
        write_video(tmp_path / "3.mp4", sound=[Track(tone(2))]),
    ]
    recording = open_recording(paths)
    assert spans(recording) == [(1, 2), (3, 5), (7, 9)]
    assert spans(recording, start_s=4, end_s=8) == [(4, 5), (7, 8)]


def test_sound_goes_on_after_damage(tmp_path):
    path = damage(write_video(tmp_path / "a.mp4", seconds=6, draw=textured, sound=[Track(tone(6))]), 2, 4)
    assert np.ravel(spans(open_recording([path]))) == pytest.approx([0, 2, 4, 6], abs=0.5)


def test_format_may_change_mid_stream(tmp_path):
    stereo = Track(np.stack([tone(2, hertz=1000, rate=32_000)] * 2), rate=32_000)
    first = write_video(tmp_path / "1.ts", start_s=10, sound=[Track(tone(2))])
    first.write_bytes(first.read_bytes() + write_video(tmp_path / "2.ts", start_s=12, sound=[stereo]).read_bytes())
    recording = open_recording([first])
    [before], [after] = recording.sound(start_s=0.5, end_s=1.5), recording.sound(start_s=2.5, end_s=3.5)
    assert [amplitude(before.samples, 440), amplitude(after.samples, 1000)] == pytest.approx([0.5, 0.5], abs=0.03)
