"""Check annotations against their recordings, and cut them into examples."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from lessonlens.errors import DataError, RecordingError
from lessonlens.learning.annotations import Annotation
from lessonlens.learning.samples import SHORTEST_S, Box, Example, Footage, Sample, Subject, windows_in
from lessonlens.lesson.settings import Region
from lessonlens.lesson.vocabulary import ABSENT, UNCERTAIN
from lessonlens.media import open_recording
from lessonlens.progress import progress_bar

log = logging.getLogger(__name__)

OVERRUN_S = 0.5  # people round the end of a clip up
LARGEST_FRACTION = 1.5  # a box may stick out of the frame; beyond this its numbers are pixels


def cut_examples(
    annotations: Sequence[Annotation], subject: Subject, window_s: float, *, progress: bool = True
) -> list[Example]:
    """An example for each window of each annotation, in the order of files and times. Nobody is looked for yet."""
    # Whether the teacher is in view is decided before a model of the teacher is asked.
    left_out = {UNCERTAIN} if subject == "frame" else {UNCERTAIN, ABSENT}
    usable = [item for item in annotations if not left_out.intersection(item.labels)]
    lasting = [item for item in usable if not 0 < (item.end_s or 0) - (item.start_s or 0) < SHORTEST_S - 1e-6]
    for count, why in (
        (len(annotations) - len(usable), f"labelled {' or '.join(sorted(left_out))}"),
        (len(usable) - len(lasting), f"shorter than {SHORTEST_S:g} s"),
    ):
        if count:
            log.info("Left out: %d of %d annotations, %s.", count, len(annotations), why)
    # A region that one annotation excludes is blanked for every annotation of that file.
    regions: dict[Path, dict[Region, None]] = {}
    for item in annotations:
        regions.setdefault(item.path, {}).update(dict.fromkeys(item.exclude))
    footage = _open({item.path: tuple(regions[item.path]) for item in lasting}, progress)
    order = {one: place for place, one in enumerate(footage.values())}
    examples = [
        Example(sample, item.labels, item.group, item.rating)
        for item in lasting
        if item.path in footage
        for sample in _samples(item, footage[item.path], subject, window_s)
    ]
    return sorted(examples, key=lambda example: (order[example.sample.footage], example.sample.start_s))


def _open(paths: Mapping[Path, tuple[Region, ...]], progress: bool) -> dict[Path, Footage]:
    opened = {}
    with progress_bar("Checking the files", shown=progress) as advance:
        for done, (path, exclude) in enumerate(paths.items()):
            advance(done, len(paths))
            try:
                opened[path] = Footage(open_recording([path], exclude=exclude), exclude)
            except RecordingError as error:
                log.warning("Skipped: %s", error)
    return opened


def _samples(item: Annotation, footage: Footage, subject: Subject, window_s: float) -> Iterator[Sample]:
    duration_s = footage.recording.duration_s
    start_s, end_s = item.start_s or 0.0, duration_s if item.start_s is None else item.end_s
    if not footage.is_video:
        windows = [(0.0, 0.0)]
    elif start_s >= duration_s or (end_s or 0) > duration_s + OVERRUN_S:
        raise DataError(
            f"{item.where}: {max(start_s, end_s or 0):g} s is past the end of {item.path.name}, "
            f"which lasts {duration_s:.1f} s. Correct the time; 1:30 means 90 s."
        )
    elif end_s is None or end_s == start_s:
        windows = [footage.window_around(start_s, window_s)]
    else:
        windows = windows_in(start_s, min(end_s, duration_s), window_s)
    box = None if subject == "frame" else _in_fractions(item, footage)
    return (Sample(footage, *window, box) for window in windows)


def _in_fractions(item: Annotation, footage: Footage) -> Box | None:
    if item.box is None:
        return None
    width, height = footage.recording.frame_size
    box = np.divide(item.box, (width, height) * 2 if max(item.box) > LARGEST_FRACTION else 1)
    if box[:2].max() > 1 or box[2:].min() < 0:
        raise DataError(
            f"{item.where}: the position lies outside {item.path.name}. Give fractions of the frame, "
            f"or pixels of its {width} by {height}."
        )
    x1, y1, x2, y2 = box.clip(0, 1).tolist()
    return x1, y1, x2, y2
