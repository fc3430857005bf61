"""Keep each student on one anonymous seat from look to look."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from lessonlens.lesson.boxes import centres, sizes

NEW_SEAT_SCORE = 0.6  # the detector must be this sure of someone where nobody sat before
REACH, WIDER_REACH = 0.75, 1.1  # in widths of a student: from a seat to its student, and between two halves of a seat
SETTLED_LOOKS, FORGOTTEN_AFTER = 3, 8
SAME_CLOTHES, CLEAR_LEAD = 0.8, 0.05


@dataclass(eq=False)
class Seat:
    index: int
    take: int
    box: np.ndarray  # where its student usually is, with the camera's movement taken out
    clothes: np.ndarray
    looks: list[int] = field(default_factory=list)


class Seating:
    def __init__(self) -> None:
        self._seats: list[Seat] = []
        self._open: list[Seat] = []
        self._shots: list[int] = []  # of each look

    def assign(
        self, take: int, shot: int, boxes: np.ndarray, scores: np.ndarray, clothes: np.ndarray
    ) -> list[Seat | None]:
        """The seat of each person in a new look, or None for someone too faint to believe in."""
        look = len(self._shots)
        self._shots.append(shot)
        self._open = [
            seat
            for seat in self._open
            if seat.take == take and (len(seat.looks) >= SETTLED_LOOKS or look - seat.looks[-1] <= FORGOTTEN_AFTER)
        ]
        seats: list[Seat | None] = [None] * len(boxes)
        if self._open and len(boxes):
            apart = distances(boxes, np.array([seat.box for seat in self._open]))
            settled = np.array([len(seat.looks) >= SETTLED_LOOKS for seat in self._open])
            allowed = (apart < REACH) & ((scores >= NEW_SEAT_SCORE)[:, None] | settled)
            unlike = 1 - clothes @ np.array([seat.clothes for seat in self._open]).T
            # Leaving someone unmatched costs no more than the worst match, or one newcomer would shift a whole row.
            cost = np.where(allowed, apart + 0.5 * unlike + 0.3 * (1 - scores)[:, None] + 0.2 * ~settled, np.inf)
            cost = np.minimum(cost, REACH + 0.5)
            for row, column in zip(*linear_sum_assignment(cost), strict=True):
                if allowed[row, column]:
                    seats[row] = self._open[column]
        for row, seat in enumerate(seats):
            if seat is None and scores[row] >= NEW_SEAT_SCORE:
                seat = seats[row] = Seat(len(self._seats), take, boxes[row].copy(), clothes[row].astype(np.float32))
                self._seats.append(seat)
                self._open.append(seat)
            if seat:
                seat.looks.append(look)
                rate = max(1 / len(seat.looks), 0.1)
                seat.box += rate * (boxes[row] - seat.box)
                seat.clothes += rate * (clothes[row] - seat.clothes)
                seat.clothes /= np.linalg.norm(seat.clothes)
        return seats

    def homes(self) -> dict[int, int]:
        """With the whole lesson known, the index of the real seat behind each. Passers-by have none."""
        looks_in_shot = Counter(self._shots)
        homes: dict[int, int] = {}
        taken: dict[int, dict[Seat, set[int]]] = {}
        for seat in sorted(self._seats, key=lambda seat: -len(seat.looks)):
            in_take = taken.setdefault(seat.take, {})
            chances = sum(looks_in_shot[shot] for shot in {self._shots[look] for look in seat.looks})
            vacant = [other for other, looks in in_take.items() if looks.isdisjoint(seat.looks)]
            home = _next_to(seat, vacant) or (_left_behind(seat, vacant) if len(seat.looks) < chances / 2 else None)
            if home is None and (chances < 4 or len(seat.looks) >= np.clip(chances / 8, 2, 8)):
                home = seat
            if home:
                homes[seat.index] = home.index
                in_take.setdefault(home, set()).update(seat.looks)
        return homes


def distances(boxes: np.ndarray, seats: np.ndarray) -> np.ndarray:
    """How far each box is from each seat (n, m), in widths of a student."""
    width = np.sqrt(sizes(boxes)[:, None, 0] * sizes(seats)[:, 0])
    edges = np.abs(boxes[:, None] - seats)
    sideways = np.abs(centres(boxes)[:, None, 0] - centres(seats)[:, 0])
    # Raising a hand or standing moves the top of a box, and a glimpse of the legs moves its bottom, but seldom both.
    upright = np.minimum(edges[..., 1], edges[..., 3] + 0.3 * width)
    resized = np.abs(np.log(sizes(boxes)[:, None, 0] / sizes(seats)[:, 0]))
    return np.asarray(np.hypot(sideways, upright) / width + 0.25 * resized)


def _next_to(seat: Seat, vacant: list[Seat]) -> Seat | None:
    """Two seats this close that are never taken at once are one student, leaning this way and that."""
    if not vacant:
        return None
    apart = distances(seat.box[None], np.array([other.box for other in vacant]))[0]
    return vacant[int(apart.argmin())] if apart.min() < WIDER_REACH else None


def _left_behind(visit: Seat, vacant: list[Seat]) -> Seat | None:
    """The seat of a student on a trip to the board, if it is clear which one stood empty for them."""
    regulars = [
        seat
        for seat in vacant
        if seat.looks[0] < visit.looks[0]
        and len(seat.looks) + len(visit.looks) > 0.7 * (seat.looks[-1] - seat.looks[0])
    ]
    likeness = np.array([seat.clothes @ visit.clothes for seat in regulars] + [0.0, 0.0])
    second, best = np.argsort(likeness)[-2:]
    return regulars[best] if likeness[best] > max(SAME_CLOTHES, likeness[second] + CLEAR_LEAD) else None
