"""From packets to pictures in the order shown, with every picture that is built on damage taken out."""

import heapq
import itertools
import math
import os
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import av
from av.stream import Stream

from lessonlens.media.limits import MAX_FRAME_SIDE
from lessonlens.media.packets import TimedPacket, VideoPackets

# HEVC is absent: a picture that it marks as no reference may still be one for a higher temporal layer.
CODECS_THAT_SKIP = ("h264", "mpeg2video")
# A damaged picture comes out after those that are built on it but shown before it, so these wait for the verdict.
HELD_BACK = 4
MAX_IN_FLIGHT = 128


class Shown(NamedTuple):
    time_s: float
    picture: av.VideoFrame | None  # none from where damage starts


class _Damage(NamedTuple):
    from_s: float
    packet_s: float


class Decoder:
    def __init__(self, video: VideoPackets, *, may_skip: bool) -> None:
        self._codec = video.stream.codec_context
        self._codec.options = {"max_pixels": MAX_FRAME_SIDE**2}
        if self._codec.name == "hevc":  # which otherwise hides what it cannot decode
            self._codec.options["err_detect"] = "explode"
        threads = thread_count(self._codec.width * self._codec.height)
        self._codec.thread_type, self._codec.thread_count = "FRAME", threads  # slice threads do not report damage
        self._may_skip = may_skip and self._codec.name in CODECS_THAT_SKIP
        self._has_show_times = video.has_show_times
        self._numbers = itertools.count()
        self._in_flight: dict[int, TimedPacket] = {}
        self._suspects: deque[TimedPacket] = deque(maxlen=threads)  # an error may come from any thread's packet
        self._free_slots: deque[TimedPacket] = deque(maxlen=MAX_IN_FLIGHT)
        self._held: deque[tuple[TimedPacket, av.VideoFrame]] = deque()
        self._damage_ahead: list[_Damage] = []
        self._last_damage_s = -math.inf
        self._first_key_s: float | None = None

    def decode(self, timed: TimedPacket, *, is_wanted: bool) -> Iterator[Shown]:
        """Take the next packet. One that is not wanted is decoded only if others may be built on it."""
        if timed.packet is None or timed.packet.is_corrupt:
            self._mark(timed)
        if timed.packet is None:
            return
        if self._first_key_s is None:
            self._first_key_s = timed.time_s
        if timed.built_on_s < self._first_key_s:
            return  # it needs pictures from before the key frame at which decoding began
        if self._may_skip:
            self._codec.skip_frame = "DEFAULT" if is_wanted else "NONREF"
        timed.packet.pts = number = next(self._numbers)  # comes back on the packet's picture
        self._in_flight[number] = timed
        self._in_flight.pop(number - MAX_IN_FLIGHT, None)
        self._suspects.append(timed)
        if not self._has_show_times:
            self._free_slots.append(timed)
        self._send(timed.packet)
        yield from self._release(keep=HELD_BACK)

    def restart(self) -> Iterator[Shown]:
        """Give out what is still inside, and get ready to go on from a later key frame."""
        self._send(None)
        self._codec.flush_buffers()
        self._suspects.clear()
        self._free_slots.clear()
        self._first_key_s = None
        yield from self._release(keep=0)

    def finish(self) -> Iterator[Shown]:
        yield from self.restart()
        yield from self._release_damage(math.inf)

    def _send(self, packet: av.Packet[Stream] | None) -> None:
        try:
            pictures = self._codec.decode(packet)
        except av.FFmpegError:
            for suspect in self._suspects:
                self._mark(suspect)
            return
        for picture in pictures:
            source = self._in_flight.pop(-1 if picture.pts is None else picture.pts, None)
            if source is None:
                continue
            if picture.is_corrupt:
                self._mark(source)
            self._held.append((source if self._has_show_times else self._take_slot(source), picture))

    def _take_slot(self, source: TimedPacket) -> TimedPacket:
        # Packets that gave no picture would delay all later ones, so each key frame catches up.
        while source.is_key and self._free_slots and self._free_slots[0].time_s < source.time_s:
            self._free_slots.popleft()
        return self._free_slots.popleft() if self._free_slots else source

    def _mark(self, timed: TimedPacket) -> None:
        heapq.heappush(self._damage_ahead, _Damage(timed.affects_from_s, timed.time_s))

    def _release(self, *, keep: int) -> Iterator[Shown]:
        while len(self._held) > keep:
            timed, picture = self._held.popleft()
            yield from self._release_damage(timed.time_s)
            if timed.built_on_s > self._last_damage_s:
                yield Shown(timed.time_s, picture)

    def _release_damage(self, until_s: float) -> Iterator[Shown]:
        while self._damage_ahead and self._damage_ahead[0].from_s <= until_s:
            damage = heapq.heappop(self._damage_ahead)
            self._last_damage_s = max(self._last_damage_s, damage.packet_s)
            yield Shown(damage.from_s, None)


def thread_count(pixels: int) -> int:
    """Threads cost extra work and blur where damage starts, so only large frames get them, and only spare cores."""
    return 1 if pixels <= 1280 * 720 else min(max((os.cpu_count() or 1) // 2, 1), 4)
