"""From a file's own timestamps to seconds since its start, and back to a place in the file."""

from __future__ import annotations

import bisect
from dataclasses import dataclass

import av
from av.container import InputContainer
from av.stream import Stream

# Sound is stored up to this long before or after the video that it goes with.
INTERLEAVE_S = 2.0


@dataclass
class Stretch:
    """A part of a file over which its timestamps run on without a jump."""

    position: int  # in bytes
    first_stamp_s: float
    last_stamp_s: float
    offset_s: float  # added to a timestamp, gives the time since the file's start


@dataclass(frozen=True)
class KeyFrame:
    time_s: float
    position: int


@dataclass(frozen=True)
class Clock:
    stretches: tuple[Stretch, ...]
    key_frames: tuple[KeyFrame, ...] = ()  # of a file in which FFmpeg cannot seek by time

    def time_s(self, stamp_s: float, position: int) -> float:
        here = max(bisect.bisect_right(self.stretches, position, key=lambda stretch: stretch.position) - 1, 0)
        for stretch in (self.stretches[here], *self.stretches[max(here - 1, 0) : here + 2]):
            if stretch.first_stamp_s - INTERLEAVE_S <= stamp_s <= stretch.last_stamp_s + INTERLEAVE_S:
                return stamp_s + stretch.offset_s
        return stamp_s + self.stretches[here].offset_s

    def seek(self, container: InputContainer, stream: Stream, time_s: float) -> float:
        """Move a newly opened container to about the key frame before a time; return that frame's time if known."""
        if self.key_frames:
            passed = bisect.bisect_right(self.key_frames, time_s, key=lambda key: key.time_s)
            if passed > 1:
                container.seek(self.key_frames[passed - 1].position, unsupported_byte_offset=True)
                return self.key_frames[passed - 1].time_s
        elif time_s > 0:
            seek_stamp(container, stream, time_s - self.stretches[0].offset_s)
        return 0.0


def seek_stamp(container: InputContainer, stream: Stream, stamp_s: float) -> None:
    try:
        container.seek(int(stamp_s / float(stream.time_base)), stream=stream)
    except av.FFmpegError:
        return  # without an index, the file is read from where it stands


def stamp_s(packet: av.Packet[Stream]) -> float | None:
    stamp = packet.dts if packet.pts is None else packet.pts
    return None if stamp is None else stamp * float(packet.time_base)


def length_s(packet: av.Packet[Stream]) -> float:
    return (packet.duration or 0) * float(packet.time_base)
