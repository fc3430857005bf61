"""What one video file holds: which streams to use, and how its pictures are to be shown."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from lessonlens.errors import RecordingError
from lessonlens.media.container import CONVERT, COPY_AGAIN, format_of, open_container, read_packets
from lessonlens.media.limits import check_duration, check_frame_size
from lessonlens.media.pixels import Orientation
from lessonlens.media.timeline import Timeline, measure_timeline

# A file may begin with damage, or between two key frames.
MAX_PACKETS_BEFORE_PICTURE = 5000


@dataclass(frozen=True)
class VideoFile:
    path: Path
    video_index: int
    sound_indices: tuple[int, ...]
    size: tuple[int, int]  # upright, in square pixels
    orientation: Orientation
    interlaced: bool
    timeline: Timeline


def probe_video(path: Path) -> VideoFile:
    with open_container(path) as container:
        video = _main_video(path, container)
        check_frame_size(path, (video.codec_context.width, video.codec_context.height))
        picture = _next_picture(container, video)
        if picture is None:
            raise RecordingError(f"{path} is incomplete or damaged: none of its video can be decoded. {COPY_AGAIN}")
        timeline = measure_timeline(path, video.index)
        check_duration(path, timeline.duration_s)
        orientation = Orientation.of(picture)
        if (
            format_of(container) == "matroska"
        ):  # a call recorded in a browser starts small, and grows with the bandwidth
            timeline.clock.seek(container, video, timeline.duration_s / 2)
            picture = max(picture, _next_picture(container, video) or picture, key=lambda picture: picture.height)
        width = max(1, round(picture.width * float(video.sample_aspect_ratio or 1)))
        size = orientation.turn_size((width, picture.height))
        check_frame_size(path, size)
        sounds = tuple(s.index for s in container.streams.audio if s.codec_context and s.codec_context.channels)
        return VideoFile(path.absolute(), video.index, sounds, size, orientation, picture.interlaced_frame, timeline)


def _main_video(path: Path, container: InputContainer) -> av.VideoStream:
    """Choose the largest moving picture: other video streams are cover art, previews or a second, small camera."""
    stills = Disposition.attached_pic | Disposition.timed_thumbnails
    videos = [stream for stream in container.streams.video if not stream.disposition & stills]
    if not videos and container.streams.audio:
        raise RecordingError(f"{path} holds only sound. Choose the camera's recording, or export it again with video.")
    if not videos:
        raise RecordingError(f"{path} is incomplete: it lists neither video nor sound. {COPY_AGAIN}")
    decodable = [stream for stream in videos if stream.codec_context]
    if not decodable:
        raise RecordingError(f"{path} holds video in a format that lessonlens cannot decode. {CONVERT}")
    return max(decodable, key=lambda s: (s.frames != 1, s.codec_context.width * s.codec_context.height))


def _next_picture(container: InputContainer, video: av.VideoStream) -> av.VideoFrame | None:
    for packet in itertools.chain(itertools.islice(read_packets(container, video), MAX_PACKETS_BEFORE_PICTURE), [None]):
        try:
            pictures = video.decode(packet)
        except av.FFmpegError:
            continue
        if pictures:
            return pictures[0]
    return None
