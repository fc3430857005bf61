"""Decode a recording a few moments at a time, while the models work on the moments before."""

import copy
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from lessonlens.media import Frame, Gap
from lessonlens.recognition.camera import Camera
from lessonlens.recognition.moment import Moment
from lessonlens.recognition.watching import STRETCH


@dataclass
class Stretch:
    """Consecutive moments with no cut or gap among them."""

    gaps: list[Gap]  # since the stretch before
    moments: list[Moment]  # empty only for a gap at the very end
    camera: Camera  # as it was after the last of them


def stretches(frames: Iterable[Frame | Gap], camera: Camera, *, moving: bool) -> Generator[Stretch]:
    grouped = _grouped(frames, copy.copy(camera), moving=moving)
    with ThreadPoolExecutor(1) as decoder:
        upcoming = decoder.submit(lambda: next(grouped, None))
        while stretch := upcoming.result():
            upcoming = decoder.submit(lambda: next(grouped, None))
            yield stretch


def _grouped(frames: Iterable[Frame | Gap], camera: Camera, *, moving: bool) -> Iterator[Stretch]:
    stretch = Stretch([], [], copy.copy(camera))
    room = 1
    for frame in frames:
        take = camera.take
        if isinstance(frame, Gap):
            camera.interrupt()
            moment = None
        else:
            moment = camera.see(frame)
        if stretch.moments and (moment is None or moment.take != take or len(stretch.moments) == room):
            yield stretch
            stretch = Stretch([], [], stretch.camera)
        if isinstance(frame, Gap):
            stretch.gaps.append(frame)
        elif moment:
            if moving and not stretch.moments:  # a take's first stretch has no earlier look to start from
                room = STRETCH if moment.take == take else STRETCH + 1
            stretch.moments.append(moment)
            stretch.camera = copy.copy(camera)
    if stretch.moments or stretch.gaps:
        yield stretch
