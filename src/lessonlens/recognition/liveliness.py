"""Tell living people from pictures of people: nobody keeps perfectly still for long."""

from collections import deque

import numpy as np

from lessonlens.recognition.moment import Glimpse, Moment

REMEMBERED = 24  # moments
STIRRED = 0.012  # share of a box that changes when its person moves


class Liveliness:
    def __init__(self) -> None:
        self._last: Moment | None = None
        self._recent: deque[tuple[Glimpse, np.ndarray]] = deque(maxlen=REMEMBERED)

    def add(self, moment: Moment) -> None:
        if self._last and self._last.take == moment.take:
            self._recent.append((moment.glimpse(), moment.changes_since(self._last)))
        else:
            self._recent.clear()
        self._last = moment

    def of(self, box: np.ndarray, moment: Moment) -> tuple[int, int]:
        """In how many of the recent moments something moved inside the box, and how many moments those are."""
        anchored = moment.anchored(box)
        stirred = sum(then.changed_share(changes, then.placed(anchored)) > STIRRED for then, changes in self._recent)
        return stirred, len(self._recent)
