"""Tiny recordings made with PyAV. By default every frame shows its own number, which `number_of` reads back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import ExifTags, Image

SIZE = (96, 64)
BITS = 12


def numbered(number: int, size: tuple[int, int] = SIZE) -> np.ndarray:
    """An RGB picture of light and dark columns that spell a number in binary."""
    bits = (number >> (np.arange(size[0]) * BITS // size[0])) & 1
    return np.broadcast_to((40 + 170 * bits).astype(np.uint8)[None, :, None], (size[1], size[0], 3)).copy()


def number_of(frame) -> int:
    row = frame.gray(SIZE[0]).mean(axis=0)
    return sum(int(row[int((bit + 0.5) * len(row) / BITS)] > 125) << bit for bit in range(BITS))


def textured(number: int) -> np.ndarray:
    """`numbered` under noise, so that pictures fill most of a file, as they do in a real one."""
    return numbered(number) + np.random.default_rng(number).integers(0, 40, (SIZE[1], SIZE[0], 1), np.uint8)


def tone(seconds: float, *, hertz: float = 440, rate: int = 48_000, level: float = 0.5) -> np.ndarray:
    return (level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


@dataclass
class Track:
    samples: np.ndarray  # (samples,) or (channels, samples)
    codec: str = "aac"
    rate: int = 48_000
    start_s: float = 0.0
    hole_s: tuple[float, float] = (0, 0)  # this part is left out of the file


def write_video(
    path: Path,
    *,
    seconds: float = 2.0,
    fps: float | Fraction = 10,
    times_s: Sequence[float] | None = None,
    start_s: float = 0.0,
    draw: Callable[[int], np.ndarray | av.VideoFrame] = numbered,
    sound: Sequence[Track] = (),
    codec: str = "libx264",
    pix_fmt: str = "yuv420p",
    key_every: int = 10,
    codec_options: Mapping[str, str] | None = None,
    format: str | None = None,
    format_options: Mapping[str, str] | None = None,
    configure: Callable[[av.VideoStream], object] = lambda stream: None,
) -> Path:
    """Write frames `draw(0)`, `draw(1)`... at a steady rate or at `times_s`. `start_s` shifts every timestamp."""
    rate = Fraction(fps).limit_denominator(1001)
    time_base = 1 / rate if times_s is None else Fraction(1, 1000)
    times_s = [index / rate for index in range(round(seconds * fps))] if times_s is None else times_s
    with av.open(f"file:{path}", "w", format=format, container_options=dict(format_options or {})) as container:
        stream = container.add_stream(codec, rate, {**_CODEC_DEFAULTS.get(codec, {}), **(codec_options or {})})
        first = _as_frame(draw(0))
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, pix_fmt
        encoder.time_base, encoder.gop_size, encoder.thread_count = time_base, key_every, 1
        configure(stream)
        packets = [packet for track in sound for packet in _encode_sound(container, track, start_s)]
        for index, time_s in enumerate(times_s):
            frame = _as_frame(draw(index))
            frame.pts, frame.time_base = round((start_s + time_s) / time_base), time_base
            packets += stream.encode(frame)
        packets += stream.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * float(packet.time_base)))
    return path


def write_sound(path: Path, track: Track) -> Path:
    with av.open(f"file:{path}", "w") as container:
        container.mux(_encode_sound(container, track, 0.0))
    return path


def write_photo(path: Path, pixels: np.ndarray | None = None, *, taken: str = "", orientation: int = 1) -> Path:
    """`taken` is an EXIF time, such as "2025:03:01 09:00:00", with an optional fraction of a second."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    if taken:
        whole, _, fraction = taken.partition(".")
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: whole, ExifTags.Base.SubsecTimeOriginal: fraction}
    Image.fromarray(numbered(0) if pixels is None else pixels).save(path, exif=exif.tobytes())
    return path


def truncate(path: Path, keep: float) -> Path:
    """Keep a share of the file, as an interrupted copy does."""
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * keep)])
    return path


def damage(path: Path, from_s: float, to_s: float) -> Path:
    """Overwrite the bytes between two moments of the video with zeros, as a failing card does."""
    with av.open(f"file:{path}") as container:
        stream = container.streams.video[0]
        origin = stream.start_time or 0
        places = [
            packet.pos
            for packet in container.demux(stream)
            if packet.pos and from_s <= ((packet.pts or packet.dts or 0) - origin) * float(packet.time_base) <= to_s
        ]
    with path.open("r+b") as file:
        file.seek(min(places))
        file.write(bytes(max(places) - min(places)))
    return path


_CODEC_DEFAULTS = {
    "libx264": {"preset": "veryfast", "x264-params": "scenecut=0:b-adapt=0"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none:scenecut=0"},
    "mpeg2video": {"b": "2M", "sc_threshold": "1000000000"},
    "wmv2": {"b": "2M", "sc_threshold": "1000000000"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def _as_frame(picture: np.ndarray | av.VideoFrame) -> av.VideoFrame:
    return picture if isinstance(picture, av.VideoFrame) else av.VideoFrame.from_ndarray(picture, "rgb24")


def _encode_sound(container, track: Track, start_s: float) -> list[av.Packet]:
    channels = np.ascontiguousarray(np.atleast_2d(track.samples), np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
    stream = container.add_stream(track.codec, track.rate, layout=layout, bit_rate=64_000 * len(channels))
    packets = []
    for first in range(0, channels.shape[1], 1024):
        frame = av.AudioFrame.from_ndarray(channels[:, first : first + 1024].copy(), "fltp", layout)
        frame.sample_rate, frame.time_base = track.rate, Fraction(1, track.rate)
        frame.pts = round((start_s + track.start_s) * track.rate) + first
        packets += stream.encode(frame)
    packets += stream.encode()
    hole_from_s, hole_to_s = track.hole_s
    return [
        packet for packet in packets if not hole_from_s <= packet.pts * float(packet.time_base) - start_s < hole_to_s
    ]
