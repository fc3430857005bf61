"""Inputs of any size for the speed benchmark."""

import itertools
import shutil
from pathlib import Path

import av

from lessonlens.media import open_recording
from lessonlens.publish import save_lesson
from tests.lessons import plausible_lesson, with_class


def resized_copy(source: Path, target: Path, height: int, seconds: float) -> None:
    with av.open(source) as reader, av.open(target, "w") as writer:
        video = reader.streams.video[0]
        stream = writer.add_stream("libx264", video.average_rate, {"preset": "veryfast"})
        old, new = video.codec_context, stream.codec_context
        new.height, new.width = height, 2 * round(height * old.width / old.height / 2)
        for frame in itertools.takewhile(lambda frame: frame.time < seconds, reader.decode(video)):
            writer.mux(stream.encode(frame))
        writer.mux(stream.encode())


def slowed_copy(source: Path, target: Path, seconds: float) -> None:
    """It has all the moments of a long recording, so it shows how memory grows, but says nothing about speed."""
    factor = round(seconds / open_recording([source]).duration_s)
    with av.open(source) as reader, av.open(target, "w") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        for packet in reader.demux(video=0):
            if packet.dts is not None:
                packet.pts, packet.dts, packet.duration = (
                    factor * t for t in (packet.pts, packet.dts, packet.duration)
                )
                packet.stream = stream
                writer.mux(packet)


def labelled_photos(source: Path, folder: Path, count: int) -> None:
    """A folder per class, where a frame's class is the third of the recording that it comes from."""
    with av.open(source) as reader:
        step = max(reader.streams.video[0].frames // count, 1)
        for number, frame in enumerate(itertools.islice(reader.decode(video=0), 0, step * count, step)):
            (own := folder / ("early", "middle", "late")[3 * number // count]).mkdir(parents=True, exist_ok=True)
            frame.to_image().save(own / f"{number}.jpg")


def made_up_lessons(folder: Path, scale: int) -> None:
    """Two lessons, of an hour with 30 seats or at `scale` 10 of three with 100, and a term of 20 times `scale`."""
    seconds, seats = (3600, 30) if scale == 1 else (3600 * 3, 10 * scale)
    save_lesson(with_class(plausible_lesson(seconds, name="lesson"), seats), folder)
    save_lesson(plausible_lesson(seconds, seed=1, name="other"), folder)
    for n in range(20 * scale):
        if n < 10:
            details = {"date": f"2025-03-{n + 1:02}", "teacher_code": f"T{n % 3}", "name": str(n)}
            save_lesson(with_class(plausible_lesson(2700, seed=n, **details), 30, seed=n), folder / "term")
        else:
            shutil.copytree(folder / "term" / str(n % 10), folder / "term" / str(n))
