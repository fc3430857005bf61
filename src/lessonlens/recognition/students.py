"""Look at the class now and then, and keep what each seat was doing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from lessonlens.lesson.result import STUDENT_COLUMNS
from lessonlens.perception.people import People
from lessonlens.recognition.behaviour import decide, with_context, with_seat_history, with_shared_task
from lessonlens.recognition.checkpoints import Ledger
from lessonlens.recognition.clothing import colours
from lessonlens.recognition.crowd import find_everyone, same_person
from lessonlens.recognition.describing import Keep, describe_students
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Moment
from lessonlens.recognition.seats import Seating
from lessonlens.recognition.watching import TICK_S, TeacherWatch

PICTURED, PICTURED_AMID_LIFE = 2.0, 0.0  # log odds; stillness says more where others move
PICTURES_CHECKED_IN_A_PHOTO = 3  # posters and slides hang above the heads, so these are the highest people


@dataclass(frozen=True)
class _Look:
    time_s: float
    seats: list[int]
    boxes: np.ndarray  # in fractions of the frame
    anchored: np.ndarray  # the boxes in pixels, with the camera's movement taken out
    probabilities: np.ndarray


class ClassWatch:
    def __init__(self, models: Models, teacher: TeacherWatch, keep: Keep, *, every_s: float, moving: bool) -> None:
        self._models, self._teacher, self._keep = models, teacher, keep
        self._every_s, self._moving = every_s, moving
        self._seating = Seating()
        self._looks: Ledger[_Look] = Ledger()
        self._pictured: dict[int, bool] = {}

    def watch(self, moments: Sequence[Moment]) -> None:
        """Take the looks that are due among the moments that the teacher's watch has just seen."""
        for moment in moments:
            waited = moment.time_s - self._looks[-1].time_s if self._looks else np.inf
            if not self._moving or waited + TICK_S > self._every_s + 1e-6:
                self._looks.append(self._look(moment))

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The students and their probabilities. Seats are numbered as they first appear, from left to right."""
        homes = self._seating.homes()
        numbers: dict[int, int] = {}
        places = np.array([seat for look in self._looks for seat in look.seats], int)
        seats = np.array(
            [numbers.setdefault(homes[one], len(numbers) + 1) if one in homes else 0 for one in places], int
        )
        labels = self._models.heads["behaviour"].labels
        times = np.repeat([look.time_s for look in self._looks], [len(look.seats) for look in self._looks])
        boxes = np.vstack([np.zeros((0, 4)), *(look.boxes for look in self._looks)])
        probabilities = np.vstack(
            [np.zeros((0, len(labels)), np.float32), *(look.probabilities for look in self._looks)]
        )
        anchored = np.vstack([np.zeros((0, 4)), *(look.anchored for look in self._looks)])
        probabilities = with_seat_history(probabilities, labels, places, anchored)
        behaviours, confidence = decide(probabilities, labels)
        columns = [times, seats, *boxes.round(4).T, behaviours, confidence.astype(float).round(3)]
        students = pd.DataFrame(dict(zip(STUDENT_COLUMNS, columns, strict=True)))[seats > 0].sort_values(
            ["time_s", "seat"]
        )
        return students, pd.DataFrame(probabilities[students.index], columns=list(labels))

    def _look(self, moment: Moment) -> _Look:
        # The back rows need every pixel that the recording has.
        picture = moment.picture if moment.size == moment.frame.size else moment.frame.rgb()
        shrink = moment.size[0] / picture.shape[1]
        people = find_everyone(self._models.detector, picture)
        if (teacher := self._teacher.box_at(moment)) is not None:
            people = people[~same_person(people, People(teacher[None] / shrink, np.ones(1)))[:, 0]]
        people = people[np.argsort(people.boxes[:, 0])]
        clothes = np.array([colours(picture, box) for box in people.boxes])
        anchored = moment.anchored(people.boxes * shrink)
        seats = self._seating.assign(moment.take, moment.shot, anchored, people.scores, clothes)
        highest = np.argsort(people.boxes[:, 1])[:PICTURES_CHECKED_IN_A_PHOTO]
        real = {
            row: seat.index
            for row, seat in enumerate(seats)
            if seat
            and not (
                (self._moving or row in highest) and self._is_pictured(seat.index, moment, people.boxes[row] * shrink)
            )
        }
        people = people[list(real)]
        fractions = (people.boxes / (picture.shape[1::-1] * 2)).clip(0, 1)
        probabilities = self._behaviours(moment, picture, people, fractions)
        return _Look(moment.time_s, list(real.values()), fractions, anchored[list(real)], probabilities)

    def _behaviours(self, moment: Moment, picture: np.ndarray, people: People, fractions: np.ndarray) -> np.ndarray:
        head = self._models.heads["behaviour"]
        if not len(people):
            return np.zeros((0, len(head.labels)), np.float32)
        described = describe_students(self._models, picture, people.boxes)
        self._keep("student", moment.time_s, fractions, described)
        features = with_context(described, people, (picture.shape[1], picture.shape[0]), self._models.encoder.width)
        probabilities = with_shared_task(head.probabilities(features), head.labels)
        # A head behind a monitor, or a bag taken for one, would otherwise pass for someone asleep.
        visible = expit(4 * self._models.heads["visible"].log_odds(described[:, : self._models.encoder.width]))[:, None]
        return np.asarray(visible * probabilities + (1 - visible) / len(head.labels), np.float32)

    def _is_pictured(self, seat: int, moment: Moment, box: np.ndarray) -> bool:
        """Whether the seat is a face on a slide or poster. One that has moved, or looks real, is not asked again."""
        finder = self._teacher.finder
        if self._pictured.get(seat, True) and finder.liveliness.is_alive(box, moment):
            self._pictured[seat] = False
        if seat not in self._pictured:
            self._pictured[seat] = finder.looks_pictured(moment, box) > (
                PICTURED_AMID_LIFE if finder.seen_life else PICTURED
            )
        return self._pictured[seat]
