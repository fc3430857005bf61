"""Opening a video file with FFmpeg, and reading its packets."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream

from lessonlens.errors import RecordingError
from lessonlens.media.files import open_file

CONVERT = "Convert it to MP4 (H.264) with the recorder's own software, VLC or HandBrake."
COPY_AGAIN = "Copy it again from the camera, or repair it with a tool such as untrunc."

# Bare video with no container, and so no timestamps.
RAW_FORMATS = frozenset({"h264", "hevc", "m4v", "mjpeg", "jpeg_pipe", "mpegvideo", "obu"})
# Written as a broadcast is: no header, no index, and a clock that may jump.
STREAMED_FORMATS = frozenset({"mpegts", "mpeg", "dhav"})
INDEXED_FORMATS = frozenset(
    {"mov", "matroska", "avi", "asf", "flv", "mxf", "dv", "ogg", "rm", "wtv", "nut", "ivf", "gif", "yuv4mpegpipe"}
)
# Opened only to tell the user that they hold no video.
SOUND_FORMATS = frozenset({"mp3", "wav", "w64", "flac", "aac", "ac3", "aiff", "amr", "caf"})
OPTIONS = {
    # FFmpeg would also play text as video, and follow a playlist to other files or the network.
    "format_whitelist": ",".join(sorted(RAW_FORMATS | STREAMED_FORMATS | INDEXED_FORMATS | SOUND_FORMATS)),
    "protocol_whitelist": "none",
    # Reads an AVI by its index. Its frames are otherwise counted, and all after a damaged spot come too early.
    "fflags": "+sortdts",
}
MAX_READ_ERRORS = 100


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    with open_file(path) as file:
        file.name = "recording"  # FFmpeg takes hints from a name; without one, the content decides
        try:
            container = av.open(file, "r", container_options=OPTIONS)
        except (av.FFmpegError, OSError) as error:
            file.seek(0)
            raise RecordingError(f"{path} {_why_unreadable(file.read(16))}") from error
        with container:
            yield container


def format_of(container: InputContainer) -> str:
    return container.format.name.split(",")[0]


def read_packets(container: InputContainer, *streams: Stream) -> Iterator[av.Packet[Stream]]:
    """Yield the packets of some streams, or of all, going on past unreadable ones."""
    errors_in_a_row = 0
    while errors_in_a_row < MAX_READ_ERRORS:
        try:
            for packet in container.demux(*streams):
                if packet.size:
                    errors_in_a_row = 0
                    yield packet
        except av.FFmpegError:
            errors_in_a_row += 1
        else:
            return


def _why_unreadable(head: bytes) -> str:
    if head[4:8] in (b"ftyp", b"mdat", b"moov", b"wide", b"free"):
        return f"is incomplete: its index (the moov atom) is missing, as when recording is cut short. {COPY_AGAIN}"
    if head.startswith((b"\x1aE\xdf\xa3", b"0&\xb2u", b"FLV")) or head[8:12] == b"AVI ":
        return f"is incomplete: its header is cut short or damaged. {COPY_AGAIN}"
    return f"is not a video or photo that lessonlens can read. If it is a recording: {CONVERT}"
