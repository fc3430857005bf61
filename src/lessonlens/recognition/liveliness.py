"""Tell living people from pictures of people: a picture moves only as the wall around it does."""

import contextlib
import itertools
from collections import deque

import cv2
import numpy as np

from lessonlens.lesson.boxes import sizes
from lessonlens.recognition.moment import NOTICEABLE, Glimpse, Moment

REMEMBERED = 25  # moments
STIRRED = 0.01  # share of a box that changes when its person moves
FEWEST_STIRS = 2  # one is not life: a change of slide gives one too
ALIGNMENT_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4)
EVEN_SHARE = 0.35
MISALIGNMENT = 0.3  # pixels: what alignment and compression leave of an edge


class Liveliness:
    def __init__(self) -> None:
        self._recent: deque[Glimpse] = deque(maxlen=REMEMBERED)

    def add(self, moment: Moment) -> None:
        if self._recent and self._recent[-1].take != moment.take:
            self._recent.clear()
        self._recent.append(moment.glimpse())

    @property
    def steps(self) -> int:
        """How many steps from one moment to the next there are to judge by."""
        return max(len(self._recent) - 1, 0)

    def is_alive(self, box: np.ndarray, moment: Moment, *, followed: bool = False) -> bool:
        """Someone who was `followed` here may have only just arrived, so the latest steps can speak for them."""
        anchored, steps = moment.anchored(box), list(itertools.pairwise(reversed(self._recent)))
        if followed and sum(_stirred(*step, anchored) for step in steps[:FEWEST_STIRS]) == FEWEST_STIRS:
            return True
        needed = max(FEWEST_STIRS, self.steps // 6)
        stirs = (1 for step in steps if _stirred(*step, anchored))
        return sum(itertools.islice(stirs, needed)) == needed


def is_screencast(glimpse: Glimpse) -> bool:
    """Whether much of the picture is exactly one grey level. Black does not count: it is also borders and blanking."""
    levels = np.bincount(glimpse.thumbnail.ravel(), minlength=256)
    return bool(levels[20:].max() > EVEN_SHARE * glimpse.thumbnail.size)


def _stirred(now: Glimpse, before: Glimpse, anchored: np.ndarray) -> bool:
    box = now.placed(anchored)
    rows, columns = now.pixels_of(box + 0.3 * np.tile(sizes(box), 2) * [-1, -1, 1, 1])
    patch = now.thumbnail[rows, columns]
    if min(patch.shape) < 4 or now.changed_share(now.changes_since(before), box) <= STIRRED:
        return False
    # A hand-held camera shifts near and far things differently, so the surroundings are aligned on their own.
    to_patch = np.array([[1, 0, columns.start], [0, 1, rows.start], [0, 0, 1]])
    warp = (np.linalg.inv(before.to_take) @ now.to_take @ to_patch)[:2].astype(np.float32)
    with contextlib.suppress(cv2.error):  # raised when nothing fits, and then the difference shows it
        _, warp = cv2.findTransformECC(patch, before.thumbnail, warp.copy(), cv2.MOTION_AFFINE, ALIGNMENT_STEPS)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    earlier = cv2.warpAffine(before.thumbnail, warp, patch.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    difference = patch.astype(float) - earlier
    changes = np.zeros(now.thumbnail.shape, bool)
    tolerance = NOTICEABLE + MISALIGNMENT * np.hypot(*np.gradient(patch.astype(float)))
    changes[rows, columns] = np.abs(difference - np.median(difference)) > tolerance
    return now.changed_share(changes, box) > STIRRED
