"""Keep up with the teacher: a close look where they last were, and now and then a look at the whole room."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lessonlens.lesson.boxes import centres, sizes
from lessonlens.recognition.clothing import colours
from lessonlens.recognition.company import Found, with_company
from lessonlens.recognition.finder import CONVINCING, Finder, Survey
from lessonlens.recognition.hints import PointedAt
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Glimpse, Moment
from lessonlens.recognition.views import around

CLOSE_PIXELS = 224 * 224
CLOSE_SCALE = 2.0  # a walker covers under half their height in a second
MOVED = 0.03  # share of the box that must change before it is worth finding again
LEFT, SWAY = 0.03, 0.04  # such a share around the box, beyond a margin of this many of its lengths
SURE = CONVINCING + 2
GLANCE_PIXELS, LARGE = 130_000, 0.25  # the latter in heights of the picture
SURVEY_SURE_S, SURVEY_UNSURE_S, SURVEY_ABSENT_S = 20.0, 4.0, 2.0


class Follower:
    """`locate` takes moments in order; `near` can fill in those between."""

    def __init__(self, models: Models, hints: Sequence[PointedAt], *, moving: bool) -> None:
        self.finder = Finder(models, moving=moving)
        self.log_odds = 0.0  # that the best candidate of the latest survey is the teacher
        self._models, self._moving = models, moving
        self._hints = sorted(hints, key=lambda hint: hint.time_s)
        self._found: Found | None = None
        self._seen_in: Glimpse | None = None
        self._surveyed_s = -np.inf
        self._clothes = np.zeros(0)
        if hints:
            self.finder.clothes, self.finder.pointed_at = self._hints[0].clothes, True

    def locate(self, moment: Moment) -> Found | None:
        last = self._seen_in if self._moving and self._seen_in and self._seen_in.take == moment.take else None
        found = self._found if last else None
        if last and found:
            found = replace(found, box=moment.placed(last.anchored(found.box)))
        due = last is None or self._hint_is_due(moment) or self._survey_is_due(moment)
        if last and not self._hint_is_due(moment):
            changed = self._has_changed(moment, last, found)
            # Without a teacher, only a survey that is due can find one, and only if something has changed.
            if not ((changed or due) if found else (changed and due)):
                return found
            if found and changed:
                found = self.near(moment, found.box)
        while self._hint_is_due(moment):
            hint = self._hints.pop(0)
            self.finder.clothes = self._clothes = hint.clothes
            found = self.near(moment, hint.box) or Found(hint.box)
        if due or found is None:
            survey = self._survey(moment, found.box if found else None)
            found, self.log_odds, self._surveyed_s = survey.teacher, survey.log_odds, moment.time_s
        self._found, self._seen_in = found, moment.glimpse()
        if found:
            self._clothes = colours(moment.picture, found.box)
        return found

    def keeps_still(self, moment: Moment) -> bool:
        """Whether the teacher is still within their last box. A step or an outstretched arm would show around it."""
        last = self._seen_in
        if self._found is None or last is None or last.take != moment.take or self._hint_is_due(moment):
            return False
        box, changes = moment.placed(last.anchored(self._found.box)), moment.changes_since(last)
        padded = box + SWAY * sizes(box).max() * np.array([-1, -1, 1, 1])
        return moment.changed_share(changes, box, around(box, 1.2)) - moment.changed_share(changes, box, padded) < LEFT

    def near(self, moment: Moment, expected: np.ndarray) -> Found | None:
        """The followed person, if they are close to the box in which they are expected."""
        window = around(expected, CLOSE_SCALE)
        if (np.minimum(window[2:], moment.size) - np.maximum(window[:2], 0) < 8).any():
            return None
        people = self._models.detector.people(moment.picture, pixels=CLOSE_PIXELS, window=window, min_score=0.3)
        if not len(people):
            return None
        height = sizes(expected).max()
        sideways = np.abs(centres(people.boxes)[:, 0] - centres(expected)[0]) / height
        # The top of the head is steadier than the bottom of a box, which desks and students cut off.
        upwards = np.abs(people.boxes[:, 1] - expected[1]) / height
        resized = np.abs(np.log(sizes(people.boxes)[:, 1] / sizes(expected)[1]))
        unlike = np.array([1 - colours(moment.picture, box) @ self._clothes for box in people.boxes])
        cost = 0.6 * sideways + 1.5 * upwards + 0.6 * resized + 1.5 * unlike + 0.7 * (1 - people.scores)
        return with_company(people, people.boxes[cost.argmin()]) if cost.min() < 1.0 else None

    def _survey(self, moment: Moment, followed: np.ndarray | None) -> Survey:
        """A teacher who was large and beyond doubt is first looked for in a small picture."""
        if self._found and self.log_odds > SURE and sizes(self._found.box)[1] > LARGE * moment.size[1]:
            glance = self.finder.survey(moment, followed, GLANCE_PIXELS)
            if glance.log_odds > SURE:
                return glance
        return self.finder.survey(moment, followed)

    def _has_changed(self, moment: Moment, last: Glimpse, found: Found | None) -> bool:
        changes = moment.changes_since(last)
        if found is None:
            return bool(changes.mean() > 0.0005 or moment.shot != last.shot)
        return moment.changed_share(changes, found.box, around(found.box, 1.2)) > MOVED

    def _hint_is_due(self, moment: Moment) -> bool:
        return bool(self._hints) and self._hints[0].time_s <= moment.time_s + 0.5

    def _survey_is_due(self, moment: Moment) -> bool:
        sure = self.log_odds > SURE
        interval = SURVEY_ABSENT_S if self._found is None else SURVEY_SURE_S if sure else SURVEY_UNSURE_S
        return moment.time_s - self._surveyed_s >= interval - 0.01
