"""Decide which moments deserve a look: few while nothing changes, more around a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from lessonlens.lesson.boxes import overlap, sizes
from lessonlens.recognition.checkpoints import Ledger
from lessonlens.recognition.company import Found
from lessonlens.recognition.describing import Keep, describe_scene, describe_teacher
from lessonlens.recognition.follower import Follower
from lessonlens.recognition.hints import PointedAt
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Glimpse, Moment
from lessonlens.recognition.sights import Sight
from lessonlens.recognition.views import TIGHT, around

TICK_S = 0.5
STRETCH = 4  # moments from one regular look to the next: an action of 3 s cannot fall between two
POSE_CHANGED = 0.04  # share of the box
SAME_PLACE = 0.55  # overlap of two boxes
SCENE_CHANGED = 0.03  # share of the picture
SCENE_KEPT_S, MOVED_SCENE_KEPT_S = 60.0, 8.0


@dataclass(frozen=True)
class _Stop:
    moment: Moment
    sight: Sight


class TeacherWatch:
    """Collects a `Sight` for every moment given to `watch`."""

    def __init__(self, models: Models, hints: Sequence[PointedAt], keep: Keep, *, moving: bool) -> None:
        self.sights: Ledger[Sight] = Ledger()
        self._models, self._keep, self._moving = models, keep, moving
        self._follower = Follower(models, hints, moving=moving)
        self.finder = self._follower.finder
        self._stops: list[_Stop] = []
        self._last_pose: tuple[Glimpse, Sight] | None = None
        self._last_scene: tuple[Glimpse, Sight] | None = None

    def watch(self, moments: Sequence[Moment]) -> None:
        """Examine the next `STRETCH` or so moments, all of one take, or a single photo."""
        new = [_Stop(moment, Sight(moment.time_s, moment.take, moment.shot)) for moment in moments]
        self.sights += [stop.sight for stop in new]
        continues = self._moving and self._stops and self._stops[-1].moment.take == moments[0].take
        self._stops = stops = self._stops[-1:] + new if continues else new
        for moment in moments if self._moving else ():
            self.finder.liveliness.add(moment)
        last = len(stops) - 1
        each_second = sorted({*range(0, last, 2), last})
        for index in each_second:
            can_wait = 0 < index < last and self._follower.keeps_still(stops[index].moment)
            if stops[index].sight.present is None and not can_wait:
                self._record(index, self._follower.locate(stops[index].moment))
        for index in each_second:
            self._box(index)
        self._bisect(0, last, self._look_at_pose, self._same_pose)
        self._bisect(0, last, self._look_at_scene, self._same_scene)
        for index in range(1, last + 1):
            self._measure_stir(index)

    def box_at(self, moment: Moment) -> np.ndarray | None:
        """The teacher's box in one of the moments last watched."""
        return self._box(next(index for index, stop in enumerate(self._stops) if stop.moment is moment))

    def _bisect(self, first: int, last: int, look: Callable[[int], None], same: Callable[[int, int], bool]) -> None:
        look(first)
        look(last)
        if last - first > 1 and not same(first, last):
            self._bisect(first, (first + last) // 2, look, same)
            self._bisect((first + last) // 2, last, look, same)

    def _record(self, index: int, found: Found | None) -> None:
        moment, sight = self._stops[index].moment, self._stops[index].sight
        sight.present = float(expit(self._follower.log_odds))
        if found:
            sight.box, sight.anchored = found.box, moment.anchored(found.box)
            sight.within_reach, sight.beside = found.within_reach, found.beside

    def _beside(self, index: int) -> list[Sight]:
        """The nearest sights before and after that have been examined, if the teacher is in them."""
        sides = (self._stops[:index][::-1], self._stops[index + 1 :])
        nearest = (next((stop.sight for stop in side if stop.sight.present is not None), None) for side in sides)
        return [sight for sight in nearest if sight and sight.anchored is not None]

    def _expected_box(self, index: int) -> np.ndarray | None:
        stop, beside = self._stops[index], np.array([sight.anchored for sight in self._beside(index)])
        return stop.moment.placed(beside.mean(axis=0)) if stop.sight.box is None and len(beside) else stop.sight.box

    def _box(self, index: int) -> np.ndarray | None:
        """A moment between two that have nearly the same box needs no detector."""
        stop = self._stops[index]
        if stop.sight.present is None:
            expected, beside = self._expected_box(index), self._beside(index)
            boxes = np.array([sight.anchored for sight in beside])
            if expected is None:
                self._record(index, None)
            elif len(boxes) == 2 and overlap(*boxes) > SAME_PLACE:
                self._record(index, Found(expected, bool(beside[0].within_reach), bool(beside[0].beside)))
            else:
                self._record(index, self._follower.near(stop.moment, expected))
        return stop.sight.box

    def _look_at_pose(self, index: int) -> None:
        moment, sight, box = self._stops[index].moment, self._stops[index].sight, self._box(index)
        if box is None or sight.action is not None:
            return
        if self._moving and self._last_pose and self._last_pose[0].take == moment.take:
            then, seen = self._last_pose
            if moment.changed_share(moment.changes_since(then), box, around(box, TIGHT)) < POSE_CHANGED:
                sight.action, sight.place = seen.action, seen.place
                return
        embedding = describe_teacher(self._models, moment.picture, box, thorough=not self._moving)
        self._keep("teacher", moment.time_s, box[None] / (moment.size * 2), embedding[None])
        sight.action, sight.place = (self._models.heads[name].probabilities(embedding) for name in ("action", "place"))
        self._last_pose = moment.glimpse(), sight

    def _same_pose(self, first: int, last: int) -> bool:
        a, b = self._stops[first].sight, self._stops[last].sight
        between = [stop.sight for stop in self._stops[first : last + 1] if stop.sight.present is not None]
        if a.action is None or b.action is None:
            return all(sight.box is None for sight in between)
        widths = [0 if sight.box is None else sizes(sight.box)[0] for sight in between]
        # An arm that goes out and comes back between two looks, or a step aside and back, still shows in the box.
        steady = max(widths) < 1.3 * max(widths[0], widths[-1]) and min(widths) > 0.7 * min(widths[0], widths[-1])
        lefts = [sight.box[0] for sight in between if sight.box is not None]
        steady = steady and np.ptp(lefts) < abs(lefts[0] - lefts[-1]) + 0.3 * widths[0]
        return bool(steady and a.action.argmax() == b.action.argmax())

    def _look_at_scene(self, index: int) -> None:
        moment, sight = self._stops[index].moment, self._stops[index].sight
        if sight.slides is not None:
            return
        if self._moving and self._last_scene and not _scene_has_changed(moment, sight, *self._last_scene):
            sight.slides = self._last_scene[1].slides
            return
        sight.slides = self._models.heads["slides"].probabilities(describe_scene(self._models, moment.picture))
        self._last_scene = moment.glimpse(), sight

    def _same_scene(self, first: int, last: int) -> bool:
        a, b = self._stops[first].sight.slides, self._stops[last].sight.slides
        return a is not None and b is not None and a.argmax() == b.argmax()

    def _measure_stir(self, index: int) -> None:
        before, stop, box = self._stops[index - 1], self._stops[index], self._expected_box(index)
        if box is not None:
            stop.sight.stir = stop.moment.changed_share(
                stop.moment.changes_since(before.moment), box, around(box, TIGHT)
            )


def _scene_has_changed(moment: Moment, sight: Sight, then: Glimpse, seen: Sight) -> bool:
    """Whether large areas other than the teacher have changed, as when a projector is switched on."""
    kept_s = SCENE_KEPT_S if moment.shot == then.shot else MOVED_SCENE_KEPT_S
    if moment.take != then.take or abs(moment.time_s - then.time_s) > kept_s:
        return True
    difference = cv2.absdiff(cv2.blur(moment.thumbnail, (15, 15)), cv2.blur(moment.aligned(then), (15, 15)))
    for box in (sight.box, seen.box):
        if box is not None:
            difference[moment.pixels_of(box)] = 0
    return bool((difference > 30).mean() > SCENE_CHANGED)
