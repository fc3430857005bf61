import numpy as np
import pytest
from PIL import Image, ImageOps
from recordings import number_of, numbered, textured, truncate, write_photo

from lessonlens.media import Gap, open_recording


def time_lapse(folder, times):
    return [write_photo(folder / f"{n}.jpg", textured(n), taken=taken) for n, taken in enumerate(times)]


def test_photo_is_one_frame_at_zero(tmp_path):
    recording = open_recording([write_photo(tmp_path / "a.jpg", numbered(7))])
    assert (recording.kind, recording.duration_s, recording.has_sound) == ("photo", 0, False)
    assert [(frame.time_s, number_of(frame)) for frame in recording.frames(every_s=0.25)] == [(0, 7)]
    assert list(recording.sound()) == []


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, suffix, orientation):
    stored = np.zeros((64, 96, 3), np.uint8)
    stored[:16, :48] = 255
    with Image.open(write_photo(tmp_path / "reference.png", stored, orientation=orientation)) as image:
        upright = np.asarray(ImageOps.exif_transpose(image))
    frame = open_recording([write_photo(tmp_path / f"a{suffix}", stored, orientation=orientation)]).frame_at(0)
    assert np.array_equal(frame.rgb() > 127, upright > 127)


@pytest.mark.parametrize(
    ("name", "mode", "stored", "shown"),
    [
        ("a.jpg", "CMYK", (0, 255, 255, 0), (255, 0, 0)),
        ("a.jpg", "L", 90, (90, 90, 90)),
        ("a.png", "I;16", 0x8000, (128, 128, 128)),
        ("a.png", "RGBA", (255, 0, 0, 128), (255, 127, 127)),
        ("a.png", "LA", (0, 0), (255, 255, 255)),
        ("a.gif", "P", (0, 0, 255), (0, 0, 255)),
        ("a.bmp", "1", 1, (255, 255, 255)),
    ],
)
def test_any_kind_of_pixel_becomes_rgb(tmp_path, name, mode, stored, shown):
    Image.new(mode, (33, 17), stored).save(tmp_path / name)
    assert open_recording([tmp_path / name]).frame_at(0).rgb()[8, 8].tolist() == pytest.approx(shown, abs=2)


@pytest.mark.parametrize(
    ("times", "every_s", "expected_s", "duration_s"),
    [
        (["2025:03:01 23:59:50", "2025:03:02 00:00:00", "2025:03:02 00:00:30"], None, [0, 10, 40], 60),
        (["2025:03:01 09:00:00.25", "2025:03:01 09:00:00.75"], None, [0, 0.5], 1),
        (["2025:03:01 09:00:00", "", "2025:03:01 09:00:30"], 2, [0, 2, 4], 6),
        (["2025:03:01 09:00:00", "2025:03:01 09:00:00"], None, [0, 15], 30),
        (["2025:03:01 09:00:00", "2025:04:01 09:00:00"], None, [0, 15], 30),
        (["0000:00:00 00:00:00", "0000:00:00 00:00:00"], None, [0, 15], 30),
    ],
    ids=["over-midnight", "fractions", "one-missing", "not-increasing", "weeks-apart", "clock-not-set"],
)
def test_time_lapse_uses_capture_times_when_they_make_sense(tmp_path, times, every_s, expected_s, duration_s):
    recording = open_recording(time_lapse(tmp_path, times), photo_every_s=every_s)
    assert (recording.kind, recording.duration_s) == ("time-lapse", duration_s)
    assert [(number_of(frame), frame.time_s) for frame in recording.frames(every_s=99)] == list(enumerate(expected_s))


def test_range_of_a_time_lapse(tmp_path):
    recording = open_recording(time_lapse(tmp_path, [""] * 4))
    assert [frame.time_s for frame in recording.frames(every_s=1, start_s=10, end_s=45)] == [15, 30]
    assert [(frame.time_s, number_of(frame)) for frame in recording.frames(every_s=1, start_s=16, end_s=17)] == [
        (16, 1)
    ]
    assert number_of(recording.frame_at(60)) == 3


def test_damaged_photo_of_a_time_lapse_is_a_gap(tmp_path):
    paths = time_lapse(tmp_path, [""] * 3)
    truncate(paths[1], 0.7)
    first, gap, last = open_recording(paths).frames(every_s=1)
    assert (number_of(first), gap, number_of(last)) == (0, Gap(15, 30), 2)
