"""The picture on show at each tick of one video file, for as little decoding as gives exactly that picture."""

from collections.abc import Iterable, Iterator

import av

from lessonlens.media.decoder import Decoder, Shown
from lessonlens.media.packets import EDGE_S, TimedPacket, VideoPackets, open_packets
from lessonlens.media.ticks import Ticks
from lessonlens.media.video_file import VideoFile

# Bounds the memory for a video with hardly any key frames.
MAX_BACKLOG = 600
# Where one packet is not one picture, the picture for a tick may need this many frames more.
SPARE_FRAMES = 4


def pictures_at(file: VideoFile, ticks: Ticks) -> Iterator[av.VideoFrame | None]:
    """Yield one picture for each tick, or None where the video is damaged or missing."""
    done, on_show = 0, None
    with open_packets(file, ticks.first_s) as video:
        for count, (time_s, picture) in enumerate(_decode_for(ticks, file, video)):
            if count == 0 and time_s <= EDGE_S:
                on_show = picture
            while done < ticks.count_before(time_s):
                yield on_show
                done += 1
            on_show = picture
    for _ in range(done, ticks.count):
        yield on_show


def _decode_for(ticks: Ticks, file: VideoFile, video: VideoPackets) -> Iterator[Shown]:
    """Put off each packet until a picture that is on show at a tick needs it. Many never are."""
    is_exact = video.has_show_times and not file.interlaced
    spare_s = 0.0 if is_exact else SPARE_FRAMES * file.timeline.frame_s
    decoder = Decoder(video, may_skip=is_exact)
    backlog: list[TimedPacket] = []
    for count, timed in enumerate(video.packets):
        if count and timed.is_shown and ticks.count_before(timed.affects_from_s - spare_s) == ticks.count:
            break
        backlog.append(timed)
        is_wanted = timed.is_shown and ticks.count_before(timed.time_s - spare_s) < ticks.count_before(timed.next_s)
        if is_wanted or count == 0 or timed.packet is None or len(backlog) > MAX_BACKLOG:
            needed_from = _last_key(backlog, timed.built_on_s)
            if needed_from:
                yield from decoder.restart()
            for earlier in backlog[needed_from:-1]:
                yield from decoder.decode(earlier, is_wanted=False)
            yield from decoder.decode(timed, is_wanted=True)
            backlog.clear()
    yield from decoder.finish()


def _last_key(packets: Iterable[TimedPacket], time_s: float) -> int:
    return max((index for index, timed in enumerate(packets) if timed.is_key and timed.time_s == time_s), default=0)
