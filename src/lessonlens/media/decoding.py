"""The picture on show at each tick of one video file."""

from collections.abc import Iterator

import av

from lessonlens.media.container import open_container
from lessonlens.media.packets import timed_packets
from lessonlens.media.ticks import Ticks
from lessonlens.media.video_file import VideoFile


def pictures_at(file: VideoFile, ticks: Ticks) -> Iterator[av.VideoFrame | None]:
    with open_container(file.path) as container:
        video = container.streams[file.video_index]
        done, shown = 0, None
        for timed in timed_packets(container, file, ticks.first_s - 1):
            timed.packet.pts = round(timed.time_s * 1e6)
            for picture in video.decode(timed.packet):
                for done in range(done + 1, ticks.count_before(picture.pts / 1e6) + 1):
                    yield shown or picture
                shown = picture
            if done == ticks.count:
                return
        for _ in range(done, ticks.count):
            yield shown
