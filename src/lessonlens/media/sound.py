"""The sound of one video file, as mono blocks on its timeline."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, cast

import av
import numpy as np
import numpy.typing as npt
from av.stream import Discard

from lessonlens.media.container import open_container, read_packets
from lessonlens.media.video_file import VideoFile

Samples = npt.NDArray[np.float32]

SAMPLE_RATE = 16_000
BLOCK = 20 * SAMPLE_RATE
# Sound is stored up to this long before or after the video that it goes with.
INTERLEAVE_S = 2.0
# Timestamps that stray less than this from the count of samples are jitter; more is a hole or an overlap.
MAX_JITTER = SAMPLE_RATE // 10
# A channel this much weaker than the strongest (30 dB) has no microphone on it.
DEAD_CHANNEL_POWER = 1e-3


@dataclass(frozen=True, eq=False)
class Sound:
    start_s: float
    samples: Samples  # mono, at SAMPLE_RATE

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / SAMPLE_RATE


class _Piece(NamedTuple):
    start: int  # in samples
    channels: Samples  # (channels, samples)
    track: int


def read_sound(file: VideoFile, start_s: float, end_s: float) -> Iterator[Sound]:
    """Mix every track, since recorders often keep the microphone and the computer's sound apart."""
    first, stop = round(start_s * SAMPLE_RATE), round(end_s * SAMPLE_RATE)
    tracks = [_cut(_decode_track(file, index, start_s), first, stop) for index in file.sound_indices]
    pieces = heapq.merge(*tracks, key=lambda piece: piece.start)
    for block, group in itertools.groupby(pieces, key=lambda piece: (piece.start - first) // BLOCK):
        yield from _mix_block(list(group), first + block * BLOCK)


def _decode_track(file: VideoFile, index: int, start_s: float) -> Iterator[_Piece]:
    position = None
    for _, run in itertools.groupby(_audio_frames(file, index, start_s), key=lambda timed: _format(timed[1])):
        resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE)  # it takes only the format that it first saw
        for time_s, frame in itertools.chain(run, [(None, None)]):
            stamped = position if time_s is None else round(time_s * SAMPLE_RATE)
            if position is None or stamped is None or abs(stamped - position) > MAX_JITTER:
                position = stamped or 0
            for resampled in resampler.resample(frame):
                yield _Piece(position, cast(Samples, resampled.to_ndarray()), index)
                position += resampled.samples


def _format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _audio_frames(file: VideoFile, index: int, start_s: float) -> Iterator[tuple[float | None, av.AudioFrame]]:
    clock = file.timeline.clock
    with open_container(file.path) as container:
        track = cast(av.AudioStream, container.streams[index])
        clock.seek(container, container.streams[file.video_index], start_s - INTERLEAVE_S)
        for stream in container.streams:
            if stream.index != index:
                stream.discard = Discard.all
        position = 0
        for packet in read_packets(container, track):
            position = packet.pos or position
            try:
                frames = track.decode(packet)
            except av.FFmpegError:
                continue  # leaves a hole
            for frame in frames:
                time_s = None if frame.pts is None else clock.time_s(frame.pts * float(track.time_base), position)
                frame.pts = None
                yield time_s, frame


def _cut(pieces: Iterable[_Piece], first: int, stop: int) -> Iterator[_Piece]:
    """Keep what lies in the range and is new, split where blocks meet."""
    done = first
    for start, channels, track in pieces:
        if start >= stop:
            return
        done, end = max(done, start), min(start + channels.shape[1], stop)
        while done < end:
            until = min(end, done + BLOCK - (done - first) % BLOCK)
            yield _Piece(done, channels[:, done - start : until - start], track)
            done = until


def _mix_block(pieces: list[_Piece], block_start: int) -> Iterator[Sound]:
    layouts: dict[tuple[int, int], Samples] = {}
    covered = np.zeros(BLOCK, bool)
    for start, channels, track in pieces:
        span = slice(start - block_start, start - block_start + channels.shape[1])
        if (track, len(channels)) not in layouts:
            layouts[track, len(channels)] = np.zeros((len(channels), BLOCK), np.float32)
        layouts[track, len(channels)][:, span] = channels
        covered[span] = True
    mono = np.clip(sum(_to_mono(channels) for channels in layouts.values()), -1, 1)
    for start, end in np.flatnonzero(np.diff(covered, prepend=False, append=False)).reshape(-1, 2).tolist():
        yield Sound((block_start + start) / SAMPLE_RATE, mono[start:end])


def _to_mono(channels: Samples) -> Samples:
    """Average the live channels, turning round any that is wired in opposite phase and would cancel the rest."""
    channels = np.clip(np.nan_to_num(channels), -1, 1)
    power = np.einsum("ct,ct->c", channels, channels)
    live = channels[power >= DEAD_CHANNEL_POWER * power.max()]
    opposed = np.einsum("ct,t->c", live, channels[power.argmax()]) < 0
    live[opposed] *= -1
    return cast(Samples, live.mean(axis=0))
