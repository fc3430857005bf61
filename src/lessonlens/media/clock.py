"""From a file's own timestamps to seconds since its start, and back to a place in the file."""

import bisect
import contextlib
import math
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import av
from av.container import InputContainer
from av.stream import Stream

_POSITION = attrgetter("position")


class Stretch(NamedTuple):
    """A part of a file over which its timestamps run on without a jump."""

    position: int  # in bytes
    offset_s: float  # added to a timestamp, gives the time since the file's start


class KeyFrame(NamedTuple):
    position: int
    time_s: float


@dataclass(frozen=True)
class Clock:
    stretches: tuple[Stretch, ...]
    key_frames: tuple[KeyFrame, ...] = ()  # only of a file in which FFmpeg cannot seek by time
    video_end_s: float = math.inf

    def time_s(self, stamp_s: float, position: int) -> float:
        if len(self.stretches) == 1:
            return stamp_s + self.stretches[0].offset_s
        # Sound is stored a little before or after its video, so beside a jump it may belong to the other side.
        here = bisect.bisect_right(self.stretches, position, key=_POSITION) - 1
        nearby = (self.stretches[here], *self.stretches[max(here - 1, 0) : here + 2])
        passed = bisect.bisect_right(self.key_frames, position, key=_POSITION)
        earliest_s = self.key_frames[passed - 1].time_s if passed else 0.0
        latest_s = self.key_frames[passed].time_s if passed < len(self.key_frames) else self.video_end_s
        return min(
            (stamp_s + stretch.offset_s for stretch in nearby),
            key=lambda time_s: max(earliest_s - time_s, time_s - latest_s, 0),
        )

    def seek(self, container: InputContainer, stream: Stream, time_s: float) -> float:
        """Move a newly opened container to about the key frame before a time; return that frame's time, if known."""
        passed = bisect.bisect_right(self.key_frames, time_s, key=attrgetter("time_s"))
        if passed > 1:
            container.seek(self.key_frames[passed - 1].position, unsupported_byte_offset=True)
            return self.key_frames[passed - 1].time_s
        if time_s > 0 and not self.key_frames:
            seek_stamp(container, stream, time_s - self.stretches[0].offset_s)
        return 0.0


def seek_stamp(container: InputContainer, stream: Stream, stamp_s: float) -> None:
    with contextlib.suppress(av.FFmpegError):  # a file that cannot seek is read from where it stands
        container.seek(round(stamp_s / float(stream.time_base)), stream=stream)


def shown_stamp_s(packet: av.Packet[Stream]) -> float | None:
    stamp = packet.dts if packet.pts is None else packet.pts
    return None if stamp is None else stamp * float(packet.time_base)


def decoded_stamp_s(packet: av.Packet[Stream]) -> float | None:
    stamp = packet.pts if packet.dts is None else packet.dts
    return None if stamp is None else stamp * float(packet.time_base)


def length_s(packet: av.Packet[Stream]) -> float:
    return (packet.duration or 0) * float(packet.time_base)
