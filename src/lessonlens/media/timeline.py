"""Where a video file starts and ends. Headers are often absent or wrong, so the packets have the last word."""

import struct
import uuid
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import InputContainer

from lessonlens.media.clock import Clock, KeyFrame, Stretch, decoded_stamp_s, length_s, seek_stamp, shown_stamp_s
from lessonlens.media.container import RAW_FORMATS, STREAMED_FORMATS, format_of, open_container, read_packets
from lessonlens.media.files import open_file
from lessonlens.media.limits import check_duration

DEFAULT_FRAME_S = 1 / 25
MAX_CREDIBLE_FPS = 240
# Muxers round, and count the last frame or not. A file that falls shorter than this of its header was cut.
HEADER_SLACK_S = 1.0
TAIL_S = 10.0  # how much of the end is read to check the header
# As in FFmpeg, a longer leap forward that no sound or lost data fills is a reset of the clock, not time that passed.
MAX_LEAP_S = 10.0
MAX_STEP_BACK_S = 0.5
ASF_FILE_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le


@dataclass(frozen=True)
class Timeline:
    clock: Clock
    duration_s: float
    frame_s: float  # how long a frame lasts that does not say so itself
    cut_at_s: float | None = None  # where the file stops, if its header promises more


def measure_timeline(path: Path, video_index: int) -> Timeline:
    with open_container(path) as container:
        video = next(stream for stream in container.streams.video if stream.index == video_index)
        if format_of(container) in RAW_FORMATS:
            return _count_frames(path, container, video)
        if format_of(container) in STREAMED_FORMATS:
            return _follow_clock(path, container, video)
        return _check_header(path, container, video)


def _frame_s(video: av.VideoStream) -> float:
    fps = float(video.guessed_rate or 0)
    return 1 / fps if 0 < fps <= MAX_CREDIBLE_FPS else DEFAULT_FRAME_S


def _origin_s(container: InputContainer, video: av.VideoStream) -> float:
    streams = (video, *container.streams.audio)
    return min((s.start_time * float(s.time_base) for s in streams if s.start_time is not None), default=0.0)


def _check_header(path: Path, container: InputContainer, video: av.VideoStream) -> Timeline:
    origin_s, frame_s = max(_origin_s(container, video), 0.0), _frame_s(video)
    clock = Clock((Stretch(0, -origin_s),))
    promised_s = _promised_end_s(path, container, video)
    if promised_s:
        check_duration(path, promised_s - origin_s)
        if format_of(container) == "mov" and _holds_all_it_lists(path, video):
            return Timeline(clock, max(promised_s - origin_s, frame_s), frame_s)
        if promised_s - origin_s > TAIL_S:
            seek_stamp(container, video, promised_s - TAIL_S)
    end_s = _last_end_s(container, video.index, frame_s)
    if promised_s - end_s > HEADER_SLACK_S:
        with open_container(path) as from_start:  # a seek into the missing part finds nothing
            end_s = _last_end_s(from_start, video.index, frame_s)
    duration_s = max(end_s - origin_s, frame_s)
    if promised_s - end_s > HEADER_SLACK_S:
        return Timeline(clock, promised_s - origin_s, frame_s, cut_at_s=duration_s)
    return Timeline(clock, duration_s, frame_s)


def _promised_end_s(path: Path, container: InputContainer, video: av.VideoStream) -> float:
    """The timestamp at which the header says that the file ends, or 0."""
    match format_of(container):
        case "mov":  # the container's own duration also counts timecode and subtitle tracks
            streams = (video, *container.streams.audio)
            return max(((s.start_time or 0) + (s.duration or 0)) * float(s.time_base) for s in streams)
        case "avi":  # FFmpeg scales the duration down to what is left of a cut file
            return video.frames * float(video.time_base)
        case "asf":  # FFmpeg drops the duration of a cut file
            return _asf_duration_s(path)
    return (container.duration or 0) / av.time_base if container.duration_estimation_method == "stream" else 0.0


def _asf_duration_s(path: Path) -> float:
    with open_file(path) as file:
        properties = file.read(1 << 16).partition(ASF_FILE_PROPERTIES)[2]
    play_100ns, preroll_ms, flags = struct.unpack_from("<48xQ8xQI", properties.ljust(76, b"\0"))
    is_broadcast = flags & 1
    return 0.0 if is_broadcast else max(float(play_100ns / 1e7 - preroll_ms / 1e3), 0.0)


def _holds_all_it_lists(path: Path, video: av.VideoStream) -> bool:
    index = video.index_entries
    return len(index) > 0 and index[-1].pos + index[-1].size <= path.stat().st_size


def _last_end_s(container: InputContainer, video_index: int, frame_s: float) -> float:
    end_s = 0.0
    stamp_s = decoded_stamp_s if format_of(container) == "avi" else shown_stamp_s
    for packet in read_packets(container, container.streams[video_index], *container.streams.audio):
        if (start_s := stamp_s(packet)) is not None:
            end_s = max(end_s, start_s + (length_s(packet) or frame_s))
    return end_s


def _count_frames(path: Path, container: InputContainer, video: av.VideoStream) -> Timeline:
    frame_s, key_frames, duration_s = _frame_s(video), [KeyFrame(0, 0.0)], 0.0
    for packet in read_packets(container, video):
        if packet.is_keyframe and packet.pos:
            key_frames.append(KeyFrame(packet.pos, duration_s))
        duration_s += length_s(packet) or frame_s
        check_duration(path, duration_s)
    return Timeline(Clock((Stretch(0, 0.0),), tuple(key_frames)), duration_s, frame_s)


def _follow_clock(path: Path, container: InputContainer, video: av.VideoStream) -> Timeline:
    """Read the whole file, and close up each jump of its clock: a paused camera, or files pasted end to end."""
    frame_s = _frame_s(video)
    stretches, key_frames = [Stretch(0, -_origin_s(container, video))], [KeyFrame(0, 0.0)]
    last_stamp_s = last_sound = None
    last_position, end_s, heard_s = 0, 0.0, 0.0
    for packet in read_packets(container, video, *container.streams.audio[:1]):
        stamp_s, shown_s, position = decoded_stamp_s(packet), shown_stamp_s(packet), packet.pos or last_position
        if stamp_s is None or shown_s is None:
            continue
        if packet.stream_index != video.index:
            heard_s += length_s(packet)
            last_sound = stamp_s + length_s(packet), position
            continue
        if last_stamp_s is not None:
            # How long the bytes since the last packet would play at half the bit rate so far.
            lost_s = 2 * (position - last_position) * end_s / max(last_position, 1)
            if not -MAX_STEP_BACK_S <= stamp_s - last_stamp_s <= MAX_LEAP_S + max(heard_s, lost_s):
                stretches.append(Stretch(position, end_s - shown_s))
        time_s = shown_s + stretches[-1].offset_s
        if packet.is_keyframe and packet.pos:
            key_frames.append(KeyFrame(packet.pos, time_s))
        end_s = max(end_s, time_s + (length_s(packet) or frame_s))
        check_duration(path, end_s)
        last_stamp_s, last_position, heard_s = stamp_s, position, 0.0
    clock = Clock(tuple(stretches), tuple(key_frames), end_s)
    sound_end_s = min(clock.time_s(*last_sound), end_s + heard_s + MAX_LEAP_S) if last_sound else 0.0
    return Timeline(clock, max(end_s, sound_end_s, frame_s), frame_s)
