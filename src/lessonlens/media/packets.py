"""The packets of a video in decoding order, each with the time for which its picture is on show."""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import av
from av.container import InputContainer
from av.stream import Stream

from lessonlens.media.clock import decoded_stamp_s, length_s, shown_stamp_s
from lessonlens.media.container import RAW_FORMATS, STREAMED_FORMATS, format_of, open_container, read_packets
from lessonlens.media.video_file import VideoFile

# No codec stores a picture further than this many packets from its place on screen.
REORDER_WINDOW = 17
# Sound often starts or ends a moment apart from the video. For this long, the first or last picture stands in.
EDGE_S = 1.0
MIN_LOST_BYTES = 1024


@dataclass(slots=True)
class TimedPacket:
    packet: av.Packet[Stream] | None  # none where packets are missing
    time_s: float
    is_key: bool = False
    is_shown: bool = True  # false for a picture that an edit cut out, but that others are built on
    next_s: float = math.inf  # when the next picture replaces this one
    built_on_s: float = -math.inf  # the key frame from which it can be decoded
    affects_from_s: float = math.inf  # the earliest picture that may be built on this one


@dataclass(frozen=True)
class VideoPackets:
    stream: av.VideoStream
    packets: Iterator[TimedPacket]
    # False where the file does not say when a picture is shown: the n-th picture then takes the n-th packet's time.
    has_show_times: bool


@contextmanager
def open_packets(file: VideoFile, from_s: float) -> Iterator[VideoPackets]:
    """Open the video at a key frame that is no later than `from_s`, or else at its start."""
    for attempt in itertools.count():
        seek_s = from_s - (4**attempt - 1)  # a seek can land too late: indexes are coarse, or point into damage
        with open_container(file.path) as container:
            packets = itertools.dropwhile(lambda timed: not timed.is_key, _read(container, file, seek_s))
            first = list(itertools.islice(packets, 1))
            if seek_s <= 0 or (first and first[0].time_s <= from_s):
                yield VideoPackets(
                    cast(av.VideoStream, container.streams[file.video_index]),
                    _with_neighbours(itertools.chain(first, packets)),
                    has_show_times=format_of(container) not in {*RAW_FORMATS, "avi"},
                )
                return


def _read(container: InputContainer, file: VideoFile, seek_s: float) -> Iterator[TimedPacket]:
    format, timeline = format_of(container), file.timeline
    stamp_s = decoded_stamp_s if format == "avi" else shown_stamp_s
    time_s = end_s = timeline.clock.seek(container, container.streams[file.video_index], seek_s)
    position = 0
    for packet, follows_loss in _video_packets(container, file):
        if follows_loss:
            yield TimedPacket(None, end_s)
        position = packet.pos or position
        if format not in RAW_FORMATS and (stamp := stamp_s(packet)) is not None:
            time_s = timeline.clock.time_s(stamp, position)
        yield TimedPacket(packet, time_s, packet.is_keyframe, not packet.is_discard)
        time_s += length_s(packet) or timeline.frame_s
        end_s = max(end_s, time_s)
    if timeline.duration_s - end_s > EDGE_S:
        yield TimedPacket(None, end_s)


def _video_packets(container: InputContainer, file: VideoFile) -> Iterator[tuple[av.Packet[Stream], bool]]:
    """Yield each packet, and whether the demuxer has silently skipped damage to reach it.

    Lost video and a picture that is held both leave a hole in the timestamps. Only a loss also leaves bytes unread.
    """
    video, format = container.streams[file.video_index], format_of(container)
    if format == "mov":  # read by its index, so damage reaches the decoder
        yield from ((packet, False) for packet in read_packets(container, video))
        return
    stamp_s = decoded_stamp_s if format in STREAMED_FORMATS else shown_stamp_s
    due_s, last_position, bytes_read = math.inf, None, 0
    for packet in read_packets(container):
        if packet.stream_index == video.index:
            stamp, follows_loss = stamp_s(packet), False
            if packet.pos is not None:
                passed = 0 if last_position is None else packet.pos - last_position
                is_late = stamp is not None and stamp > due_s
                follows_loss = is_late and passed - bytes_read > max(MIN_LOST_BYTES, passed / 2)
                last_position, bytes_read = packet.pos, 0
            if stamp is not None:
                due_s = stamp + 1.5 * (length_s(packet) or file.timeline.frame_s)
            yield packet, follows_loss
        bytes_read += packet.size


def _with_neighbours(packets: Iterable[TimedPacket]) -> Iterator[TimedPacket]:
    window: deque[TimedPacket] = deque()
    key_s = earlier_key_s = -math.inf
    for new in packets:
        if new.is_key:
            earlier_key_s, key_s = key_s, new.time_s
        # In an open group of pictures, those stored after the key frame but shown before it need the group before.
        new.built_on_s = key_s if new.time_s >= key_s else earlier_key_s
        new.affects_from_s = new.time_s
        for old in window if new.is_shown else ():
            if old.time_s < new.time_s:
                old.next_s = min(old.next_s, new.time_s)
            elif old.time_s > new.time_s:
                old.affects_from_s = min(old.affects_from_s, new.time_s)
                if old.is_shown:
                    new.next_s = min(new.next_s, old.time_s)
        window.append(new)
        if len(window) > REORDER_WINDOW:
            yield window.popleft()
    yield from window
