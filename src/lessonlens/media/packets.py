"""The packets of a video in decoding order, each with the time for which its picture is on show."""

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
    position, whole_until_s = 0, end_s  # pictures are stored out of order, so a loss can reach back before the latest
    for packet, follows_loss in _video_packets(container, file):
        if follows_loss:
            yield TimedPacket(None, end_s, affects_from_s=whole_until_s)
        position = packet.pos or position
        if format not in RAW_FORMATS and (stamp := stamp_s(packet)) is not None:
            time_s = timeline.clock.time_s(stamp, position)
        delay_s = (stamp_s(packet) or 0) - (decoded_stamp_s(packet) or 0)
        yield TimedPacket(packet, time_s, packet.is_keyframe, not packet.is_discard, affects_from_s=time_s)
        time_s += length_s(packet) or timeline.frame_s
        end_s, whole_until_s = max(end_s, time_s), time_s - delay_s
    if timeline.cut_at_s is not None:
        yield TimedPacket(None, end_s, affects_from_s=whole_until_s)
    elif timeline.duration_s - end_s > EDGE_S:
        yield TimedPacket(None, end_s, affects_from_s=end_s)


def _video_packets(container: InputContainer, file: VideoFile) -> Iterator[tuple[av.Packet[Stream], bool]]:
    """Yield each packet, and whether the demuxer has silently passed over lost ones to reach it.

    Lost video and a picture that is held both leave a hole in the timestamps. Only a loss also leaves bytes unread, or
    breaks the count of a transport stream's packets.
    """
    video, format = container.streams[file.video_index], format_of(container)
    if format == "mov":  # read by its index, so damage reaches the decoder
        yield from ((packet, False) for packet in read_packets(container, video))
        return
    stamp_s = decoded_stamp_s if format in STREAMED_FORMATS else shown_stamp_s
    due_s, position, bytes_read = math.inf, 0, 0
    count_broke: deque[bool] = deque(maxlen=3)  # the flag lands a packet or two before the break
    for packet in read_packets(container):
        if packet.stream_index == video.index:
            bytes_passed, is_late = (packet.pos or position) - position, False
            skipped = bytes_passed - bytes_read > max(MIN_LOST_BYTES, bytes_passed / 2)
            if bytes_passed:
                position, bytes_read = position + bytes_passed, 0
            if (stamp := stamp_s(packet)) is not None:
                time_s = file.timeline.clock.time_s(stamp, position)
                is_late, due_s = time_s > due_s, time_s + 1.5 * (length_s(packet) or file.timeline.frame_s)
            if format == "mpegts":  # the count also breaks where whole files were pasted together, which does no harm
                count_broke.append(packet.is_corrupt)
                packet.is_corrupt = False
            yield packet, is_late and (skipped or any(count_broke))
        bytes_read += packet.size


def _with_neighbours(packets: Iterable[TimedPacket]) -> Iterator[TimedPacket]:
    window: deque[TimedPacket] = deque()
    key_s = earlier_key_s = -math.inf
    for new in packets:
        if new.is_key:
            earlier_key_s, key_s = key_s, new.time_s
        # In an open group of pictures, those stored after the key frame but shown before it need the group before.
        new.built_on_s = key_s if new.time_s >= key_s else earlier_key_s
        for old in window if new.is_shown else ():
            if new.affects_from_s < old.affects_from_s:
                old.affects_from_s = new.affects_from_s
            if old.time_s < new.time_s < old.next_s:
                old.next_s = new.time_s
            elif new.time_s < old.time_s < new.next_s and old.is_shown:
                new.next_s = old.time_s
        window.append(new)
        if len(window) > REORDER_WINDOW:
            yield window.popleft()
    yield from window
