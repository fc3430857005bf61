"""Where a video file starts and ends, measured from its packets, since headers are often absent or wrong."""

import math
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from lessonlens.media.clock import Clock, KeyFrame, Stretch, length_s, seek_stamp, stamp_s
from lessonlens.media.container import RAW_FORMATS, STREAMED_FORMATS, format_of, open_container, read_packets
from lessonlens.media.limits import check_duration

DEFAULT_FRAME_S = 1 / 25
# Muxers round, and count the last frame or not; a header that promises more than this beyond the packets was cut.
HEADER_SLACK_S = 1.0
# As in FFmpeg, a longer leap forward that no sound or lost data fills is a reset of the clock, not time that passed.
MAX_LEAP_S = 10.0


@dataclass(frozen=True)
class Timeline:
    clock: Clock
    duration_s: float
    frame_s: float  # how long a frame lasts that does not say so itself
    cut_at_s: float | None = None  # where the file stops, if its header promises more


def measure_timeline(path: Path, video_index: int) -> Timeline:
    with open_container(path) as container:
        video = container.streams[video_index]
        if format_of(container) in RAW_FORMATS:
            return _count_frames(path, container, video)
        if format_of(container) in STREAMED_FORMATS:
            return _follow_clock(path, container, video)
        return _check_header(path, container, video)


def _frame_s(video: Stream) -> float:
    assert isinstance(video, av.VideoStream)
    rate = float(video.guessed_rate or 0)
    return 1 / rate if 0 < rate <= 240 else DEFAULT_FRAME_S


def _origin_s(container: InputContainer, video: Stream) -> float:
    streams = (video, *container.streams.audio)
    return min((s.start_time * float(s.time_base) for s in streams if s.start_time is not None), default=0.0)


def _check_header(path: Path, container: InputContainer, video: Stream) -> Timeline:
    origin_s, frame_s = max(_origin_s(container, video), 0.0), _frame_s(video)
    promised_s = _promised_end_s(container, video)
    if promised_s is not None:
        check_duration(path, promised_s - origin_s)
    end_s = _last_end_s(container, video, frame_s, from_s=promised_s)
    clock = Clock((Stretch(0, origin_s, math.inf, -origin_s),))
    duration_s = max(end_s - origin_s, frame_s)
    if promised_s is not None and promised_s - end_s > HEADER_SLACK_S:
        return Timeline(clock, promised_s - origin_s, frame_s, cut_at_s=duration_s)
    return Timeline(clock, duration_s, frame_s)


def _promised_end_s(container: InputContainer, video: Stream) -> float | None:
    if container.duration is None or container.duration_estimation_method == "bitrate":
        return None
    return container.duration / av.time_base


def _last_end_s(container: InputContainer, video: Stream, frame_s: float, from_s: float | None) -> float:
    if from_s is not None:
        seek_stamp(container, video, from_s)
    end_s = 0.0
    for packet in read_packets(container, video, *container.streams.audio):
        if (stamp := stamp_s(packet)) is not None and not packet.is_discard:
            end_s = max(end_s, stamp + (length_s(packet) or frame_s))
    return end_s


def _count_frames(path: Path, container: InputContainer, video: Stream) -> Timeline:
    frame_s, key_frames, duration_s = _frame_s(video), [], 0.0
    for packet in read_packets(container, video):
        if packet.is_keyframe and packet.pos is not None:
            key_frames.append(KeyFrame(duration_s, packet.pos))
        duration_s += length_s(packet) or frame_s
        check_duration(path, duration_s)
    return Timeline(Clock((), tuple(key_frames) or (KeyFrame(0, 0),)), duration_s, frame_s)


def _follow_clock(path: Path, container: InputContainer, video: Stream) -> Timeline:
    return _check_header(path, container, video)
