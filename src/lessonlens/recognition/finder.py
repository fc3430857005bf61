"""Choose the teacher among everyone in a picture."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lessonlens.lesson.boxes import overlap, overlaps
from lessonlens.perception.people import People
from lessonlens.recognition.candidates import SURVEY_PIXELS, shortlist
from lessonlens.recognition.clothing import colours
from lessonlens.recognition.company import Found, with_company
from lessonlens.recognition.liveliness import Liveliness, is_screencast
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Moment
from lessonlens.recognition.prominence import CUES, prominence
from lessonlens.recognition.views import TIGHT, WIDE, around

# All evidence is in log odds that a person is the teacher.
PRESENT = -1.7  # the least that a teacher needs: most lessons have one in view, so a doubtful one is kept
CONVINCING = 1.0
FOLLOWED = 2.0  # for being the person who was followed until now
SAME_CLOTHES = 2.0
FROZEN_PER_MOMENT, FROZEN_MOST = 0.5, 12.0
POINTED_AT = 12.0  # for the clothes of, or the trail from, the person whom the user pointed at
BESIDE_A_PEER = 5.0  # against someone who sits side by side with an equal
FEW = 4
ON_A_SCREEN = 8.0
IN_A_SEAT = 6.0
PART_OF = 0.25  # overlap of two boxes of one person: behind a lectern, the upper body is also found on its own
EMBEDDING_KEPT_S, SEAT_KEPT_S = 20.0, 60.0


@dataclass(frozen=True)
class Survey:
    teacher: Found | None
    log_odds: float  # of the best candidate, whether or not it was good enough


@dataclass(frozen=True)
class _Seen:
    time_s: float
    take: int
    scale: float
    anchored: np.ndarray
    embedding: np.ndarray


class Finder:
    """Weighs posture, appearance, movement and what it has learned of this recording's teacher."""

    def __init__(self, models: Models, *, moving: bool) -> None:
        self.liveliness = Liveliness()
        self.clothes: np.ndarray | None = None
        self.pointed_at = False
        self._models, self._moving = models, moving
        self.seen_life = False
        self._seen: list[_Seen] = []
        self._seats: list[tuple[float, int, np.ndarray]] = []  # when, in which take and where a student sat

    def survey(self, moment: Moment, followed: np.ndarray | None = None, pixels: int = SURVEY_PIXELS) -> Survey:
        people = self._models.detector.people(moment.picture, pixels=pixels)
        if followed is not None and not (overlap(people.boxes, followed) > 0.4).any():
            # The close look that follows the teacher sees what a look at the whole room can miss.
            people = People(np.vstack([people.boxes, followed]), np.append(people.scores, 0.9))
        if not len(people):
            return Survey(None, -6.0)
        cues = prominence(people, moment.size)
        familiar = self._familiarity(moment, people, followed)
        rows = shortlist(people, cues, self._models.heads["prominent"])
        rows += [int(row) for row in np.argsort(-familiar)[:1] if familiar[row] > 0 and row not in rows]
        embeddings = [self._embedding(moment, box, TIGHT) for box in people.boxes[rows]]
        log_odds = self._models.heads["teacher"].log_odds(np.hstack([embeddings, cues[rows]])) + familiar[rows]
        seated = expit(2 * self._models.heads["seated"].log_odds(np.array(embeddings)))
        if (people.scores > 0.7).sum() <= FEW:  # in a crowd, the teacher too has someone of like size nearby
            log_odds -= BESIDE_A_PEER * seated * cues[rows, CUES.index("likeness_to_a_peer")]
        log_odds -= IN_A_SEAT * self._is_in_a_seat(moment, people.boxes[rows]) * (familiar[rows] < FOLLOWED)
        is_followed = np.zeros(len(people), bool) if followed is None else overlap(people.boxes, followed) > PART_OF
        plausible = people.boxes[rows][log_odds >= PRESENT]
        is_student = ~is_followed & ~(overlaps(people.boxes, plausible) > PART_OF).any(axis=1)
        is_student[rows] &= seated >= 0.7
        self._seats += [(moment.time_s, moment.take, box) for box in moment.anchored(people.boxes[is_student])]
        alive = [self.liveliness.is_alive(people.boxes[row], moment, followed=is_followed[row]) for row in rows]
        self.seen_life |= any(alive)
        best, best_log_odds = 0, -np.inf
        for index in np.argsort(-log_odds):
            if not alive[index] and log_odds[index] > max(best_log_odds, PRESENT):
                log_odds[index] -= self._doubt_of_being_real(moment, people.boxes[rows[index]])
            if log_odds[index] > best_log_odds:
                best, best_log_odds = rows[index], log_odds[index]
        if best_log_odds >= CONVINCING and not self.pointed_at:
            worn = colours(moment.picture, people.boxes[best])
            blend = worn if self.clothes is None else 0.8 * self.clothes + 0.2 * worn
            self.clothes = blend / np.linalg.norm(blend)
        return Survey(
            with_company(people, people.boxes[best]) if best_log_odds >= PRESENT else None, float(best_log_odds)
        )

    def _familiarity(self, moment: Moment, people: People, followed: np.ndarray | None) -> np.ndarray:
        evidence = np.zeros(len(people))
        if self.clothes is not None:
            likeness = np.array([colours(moment.picture, box) @ self.clothes for box in people.boxes])
            if self.pointed_at:
                evidence += POINTED_AT * ((likeness - 0.8) / 0.2).clip(-1, 0.5)
            else:
                evidence += SAME_CLOTHES * ((likeness - 0.75) / 0.25).clip(-0.5, 1)
        if followed is not None:
            evidence[overlap(people.boxes, followed).argmax()] += POINTED_AT if self.pointed_at else FOLLOWED
        return evidence

    def _is_in_a_seat(self, moment: Moment, boxes: np.ndarray) -> np.ndarray:
        """A student who stands up or raises a hand becomes the most prominent person, but was sitting there before."""
        self._seats = [seat for seat in self._seats if seat[1] == moment.take and moment.time_s - seat[0] < SEAT_KEPT_S]
        seats = np.reshape([box for *_, box in self._seats], (-1, 4))
        return np.asarray((overlaps(moment.anchored(boxes), seats) > 0.45).any(axis=1))

    def looks_pictured(self, moment: Moment, box: np.ndarray) -> float:
        """The log odds that someone who has not been seen to move is on a slide or poster."""
        log_odds = float(self._models.heads["depicted"].log_odds(self._embedding(moment, box, WIDE)))
        # A large photo on a shared screen fills the crop, but no camera gives the even background around it.
        return max(log_odds, 0) + ON_A_SCREEN if self._moving and is_screencast(moment) else log_odds

    def _doubt_of_being_real(self, moment: Moment, box: np.ndarray) -> float:
        looks_pictured = self.looks_pictured(moment, box)
        doubt = np.logaddexp(0, looks_pictured - (1 if self._moving else 2))
        # Where nothing has ever moved, as in a video made of photos, stillness alone proves nothing.
        if self._moving and (self.seen_life or looks_pictured > -1):
            # Stillness counts for more in someone who also looks printed.
            weight = np.interp(looks_pictured, [-3.5, -2.5, 1, 3], [0.25, 1, 1, 2])
            doubt += weight * min(FROZEN_PER_MOMENT * self.liveliness.steps, FROZEN_MOST)
        return float(doubt)

    def _embedding(self, moment: Moment, box: np.ndarray, scale: float) -> np.ndarray:
        """Students and posters stay where they are, so a recent embedding of the same box will do."""
        since = moment.time_s - EMBEDDING_KEPT_S if self._moving else moment.time_s
        self._seen = [seen for seen in self._seen if seen.take == moment.take and seen.time_s >= since]
        anchored = moment.anchored(box)
        for seen in self._seen:
            if seen.scale == scale and overlap(seen.anchored, anchored) > 0.75:
                return seen.embedding
        embedding: np.ndarray = self._models.encoder.embed(moment.picture, [around(box, scale)])[0]
        self._seen.append(_Seen(moment.time_s, moment.take, scale, anchored, embedding))
        return embedding
