import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest
from recordings import Track, number_of, numbered, tone, write_photo, write_video

from lessonlens.lesson.settings import Region
from lessonlens.media import open_recording

INTERLACED = {"flags": "+ildct+ilme", "x264-params": "tff=1"}


def first_frame(path, **options):
    return open_recording([path], **options).frame_at(0)


def still(path, picture, **options):
    return write_video(path, seconds=0.2, draw=lambda _: picture, **options)


def flat(format, values, **tags):
    picture = av.VideoFrame(64, 64, format)
    for plane, value in zip(picture.planes, values, strict=True):
        np.frombuffer(plane, np.uint16 if "10" in format else np.uint8)[:] = value

    def tag(stream):
        for name, value in tags.items():
            setattr(stream.codec_context, name, value)
            setattr(picture, name, value)

    return picture, {"pix_fmt": format, "configure": tag}


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirroring_are_applied_once(tmp_path, degrees, mirrored):
    stored = np.zeros((64, 96, 3), np.uint8)
    stored[:16, :48] = 255
    path = still(tmp_path / "a.mp4", stored, configure=lambda s: s.set_display_rotation(degrees, hflip=mirrored))
    upright = np.rot90(stored, degrees // 90)[:, :: -1 if mirrored else 1]
    frame = first_frame(path)
    assert frame.size == upright.shape[1::-1]
    assert np.array_equal(frame.rgb() > 127, upright > 127)
    assert np.array_equal(frame.gray(48) > 127, upright[::2, ::2, 0] > 127)


def test_anamorphic_pixels_are_made_square_before_turning(tmp_path):
    def configure(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)
        stream.set_display_rotation(90)

    assert first_frame(write_video(tmp_path / "a.mp4", configure=configure)).rgb().shape == (128, 64, 3)


def test_odd_size_is_kept_and_never_enlarged(tmp_path):
    frame = first_frame(still(tmp_path / "a.webm", numbered(5, (97, 65)), codec="libvpx"))
    assert (frame.rgb(1920).shape, frame.gray(50).shape, number_of(frame)) == ((65, 97, 3), (34, 50), 5)


def test_interlaced_mts_shows_one_field_and_lasts_as_long(tmp_path):
    def draw(number):
        picture = numbered(number)
        picture[1::2] = numbered(4095 - number)[1::2]
        return picture

    path = write_video(tmp_path / "00001.MTS", fps=25, draw=draw, format="mpegts", codec_options=INTERLACED)
    recording = open_recording([path])
    assert (recording.duration_s, recording.frame_size) == (pytest.approx(2), (96, 64))
    for frame, number in zip(recording.frames(every_s=0.6), [7, 22, 37], strict=True):
        assert np.abs(frame.rgb().astype(int) - numbered(number)).mean() < 5


@pytest.mark.parametrize(
    ("yuv", "tags"),
    [
        ((84, 104, 198), {"colorspace": 1, "color_range": 1}),
        ((95, 96, 199), {"colorspace": 6, "color_range": 1}),
        ((79, 101, 208), {"colorspace": 1, "color_range": 2}),
    ],
    ids=["bt709", "bt601", "bt709-full-range"],
)
def test_colour_follows_the_matrix_and_range(tmp_path, yuv, tags):
    picture, options = flat("yuv420p", yuv, **tags)
    frame = first_frame(still(tmp_path / "a.mp4", picture, **options))
    assert frame.rgb()[9, 9].tolist() == pytest.approx([206, 47, 28], abs=5)


@pytest.mark.parametrize(("luma", "expected"), [(16, 0), (235, 255)])
def test_gray_runs_from_black_to_white(tmp_path, luma, expected):
    picture, options = flat("yuv420p", (luma, 128, 128))
    assert first_frame(still(tmp_path / "a.mp4", picture, **options)).gray(32).item(9, 9) == pytest.approx(
        expected, abs=1
    )


@pytest.mark.parametrize(
    ("transfer", "signal", "expected"),
    [(18, 0.38, 100), (18, 0.75, 224), (16, 0.38, 100), (16, 0.58, 224)],
    ids=["hlg-grey-card", "hlg-paper", "pq-grey-card", "pq-paper"],
)
def test_ten_bit_hdr_looks_normal(tmp_path, transfer, signal, expected):
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9, "color_range": 1}
    picture, options = flat("yuv420p10le", (round(64 + 876 * signal), 512, 512), **tags)
    frame = first_frame(still(tmp_path / "a.mov", picture, codec="libx265", **options))
    assert [*frame.rgb()[9, 9].tolist(), frame.gray(32).item(9, 9)] == pytest.approx([expected] * 4, abs=4)


def test_shrinking_averages_fine_detail(tmp_path):
    stripes = np.zeros((300, 300, 3), np.uint8)
    stripes[:, ::2] = 255
    assert np.abs(first_frame(write_photo(tmp_path / "a.png", stripes)).gray(23).astype(int) - 128).max() < 16


@pytest.mark.parametrize("seed", range(8))
def test_nothing_of_an_excluded_region_reaches_any_pixel(tmp_path, seed):
    rng = random.Random(seed)
    x1, y1 = rng.uniform(0, 0.5), rng.uniform(0, 0.5)
    region = Region(x1=x1, y1=y1, x2=x1 + rng.uniform(0.1, 0.3), y2=y1 + rng.uniform(0.1, 0.3))
    turns, interlaced = seed % 4, seed >= 4

    def frame_with(secret):
        upright = np.full((192, 192, 3), 128, np.uint8)
        rows, columns = (slice(int(a * 192), int(b * 192) + 1) for a, b in ((y1, region.y2), (x1, region.x2)))
        upright[rows, columns] = secret
        path = still(
            tmp_path / f"{secret}.mp4",
            np.ascontiguousarray(np.rot90(upright, -turns)),
            codec_options={"qp": "0", **(INTERLACED if interlaced else {})},
            configure=lambda stream: stream.set_display_rotation(90 * turns),
        )
        return first_frame(path, exclude=[region])

    red, cyan = frame_with((255, 0, 0)), frame_with((0, 255, 255))
    for side in (192, 191, 150, 96, 77, 31, 9):
        assert np.array_equal(red.rgb(side), cyan.rgb(side))
        assert np.array_equal(red.gray(side), cyan.gray(side))
    assert red.gray(192).mean() > 90  # the rest is still there


def test_blanking_and_edits_by_the_caller_do_not_reach_the_frame(tmp_path):
    frame = first_frame(write_photo(tmp_path / "a.png", numbered(4095)))
    frame.rgb()[:] = 0
    assert frame.rgb().min() == 210


@pytest.mark.parametrize("how", ["joined", "mid-stream"])
def test_frames_keep_one_size_when_the_video_changes_size(tmp_path, how):
    paths = [
        write_video(tmp_path / "large.h264", seconds=1, draw=lambda n: numbered(n, (192, 128))),
        write_video(tmp_path / "small.h264", seconds=1, draw=lambda n: numbered(10 + n, (96, 96))),
    ]
    if how == "mid-stream":
        paths[0].write_bytes(paths[0].read_bytes() + paths.pop().read_bytes())
    frames = list(open_recording(paths).frames(every_s=0.5))
    assert [(number_of(frame), frame.rgb().shape) for frame in frames] == [(n, (128, 192, 3)) for n in (2, 7, 12, 17)]


def remux(target, sources, *, one_stream=False):
    with av.open(target, "w") as container:
        inputs = [av.open(source) for source in sources]
        streams = [container.add_stream_from_template(each.streams[0]) for each in inputs[: 1 if one_stream else None]]
        for index, each in enumerate(inputs):
            with each:
                for packet in each.demux():
                    if packet.size:
                        packet.stream = streams[0 if one_stream else index]
                        container.mux(packet)
    return target


def test_browser_recording_that_starts_small_is_read_at_its_later_size(tmp_path):
    small = write_video(tmp_path / "a.webm", seconds=1, codec="libvpx")
    large = write_video(
        tmp_path / "b.webm", seconds=3, start_s=1, codec="libvpx", draw=lambda n: numbered(n, (192, 128))
    )
    assert open_recording([remux(tmp_path / "call.webm", [small, large], one_stream=True)]).frame_size == (192, 128)


def test_largest_of_several_video_streams_is_used(tmp_path):
    preview = write_video(tmp_path / "preview.mkv")
    camera = write_video(tmp_path / "camera.mkv", draw=lambda n: numbered(100 + n, (192, 128)))
    assert number_of(first_frame(remux(tmp_path / "both.mkv", [preview, camera]))) == 100


def test_frames_outlive_the_iteration_and_work_in_other_threads(tmp_path):
    recording = open_recording([write_video(tmp_path / "a.mp4", seconds=6, sound=[Track(tone(6))])])
    with ThreadPoolExecutor(4) as pool:
        sound = pool.submit(lambda: list(recording.sound()))
        assert list(pool.map(number_of, list(recording.frames(every_s=0.1)) * 5)) == list(range(60)) * 5
    assert sound.result()[0].end_s == pytest.approx(6)
