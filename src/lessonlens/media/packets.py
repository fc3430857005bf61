"""The packets of a video in decoding order, each with the time for which its picture is on show."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import av
from av.container import InputContainer
from av.stream import Stream

from lessonlens.media.clock import length_s, stamp_s
from lessonlens.media.container import RAW_FORMATS, format_of, read_packets
from lessonlens.media.video_file import VideoFile

# No codec stores a picture further than this many packets from its place on screen.
REORDER_WINDOW = 17


@dataclass
class TimedPacket:
    packet: av.Packet[Stream]
    time_s: float
    length_s: float
    is_key: bool
    is_shown: bool  # false for a picture that an edit cut out, but that others are built on
    is_damaged: bool
    next_s: float = math.inf  # when the next picture replaces this one
    affects_from_s: float = math.inf  # the earliest picture that may be built on this one


def timed_packets(container: InputContainer, file: VideoFile, from_s: float) -> Iterator[TimedPacket]:
    """Yield the video's packets from about the key frame before `from_s`."""
    return _with_neighbours(_read(container, file, from_s))


def _read(container: InputContainer, file: VideoFile, from_s: float) -> Iterator[TimedPacket]:
    video, clock = container.streams[file.video_index], file.timeline.clock
    has_stamps = format_of(container) not in RAW_FORMATS
    time_s, position = clock.seek(container, video, from_s), 0
    for packet in read_packets(container, video):
        position = packet.pos or position
        if has_stamps and (stamp := stamp_s(packet)) is not None:
            time_s = clock.time_s(stamp, position)
        lasts_s = length_s(packet) or file.timeline.frame_s
        yield TimedPacket(packet, time_s, lasts_s, packet.is_keyframe, not packet.is_discard, packet.is_corrupt)
        time_s += lasts_s


def _with_neighbours(packets: Iterable[TimedPacket]) -> Iterator[TimedPacket]:
    window: deque[TimedPacket] = deque()
    for new in packets:
        new.affects_from_s = new.time_s
        if new.is_shown:
            for old in window:
                if old.time_s < new.time_s:
                    old.next_s = min(old.next_s, new.time_s)
                elif old.is_shown and old.time_s > new.time_s:
                    new.next_s = min(new.next_s, old.time_s)
                    old.affects_from_s = min(old.affects_from_s, new.time_s)
        window.append(new)
        if len(window) > REORDER_WINDOW:
            yield window.popleft()
    yield from window
