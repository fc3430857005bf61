"""Decide which moments deserve a look: few while nothing changes, more around a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from lessonlens.perception.people import sizes
from lessonlens.recognition.follower import Follower
from lessonlens.recognition.hints import PointedAt
from lessonlens.recognition.models import Models
from lessonlens.recognition.moment import Glimpse, Moment
from lessonlens.recognition.sights import Sight
from lessonlens.recognition.views import MEDIUM, TIGHT, WIDE, around, scene

TICK_S = 0.5
STRETCH = 4  # moments from one regular look to the next: an action of 3 s cannot fall between two
SURE = 0.7
POSE_CHANGED = 0.04  # share of the box
SCENE_CHANGED = 0.03  # share of the picture
SCENE_KEPT_S = 30.0


@dataclass(frozen=True)
class _Stop:
    moment: Moment
    sight: Sight


class TeacherWatch:
    """Collects a `Sight` for every moment given to `watch`."""

    def __init__(self, models: Models, hints: Sequence[PointedAt], *, moving: bool) -> None:
        self.sights: list[Sight] = []
        self._models, self._moving = models, moving
        self._follower = Follower(models, hints, moving=moving)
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
            self._follower.finder.liveliness.add(moment)
        last = len(stops) - 1
        for index in sorted({*range(0, last, 2), last}):
            if stops[index].sight.present is None:
                self._record(index, self._follower.locate(stops[index].moment))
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

    def _record(self, index: int, box: np.ndarray | None) -> None:
        stop = self._stops[index]
        stop.sight.present, stop.sight.box = float(expit(self._follower.log_odds)), box
        stop.sight.anchored = None if box is None else stop.moment.anchored(box)

    def _expected_box(self, index: int) -> np.ndarray | None:
        beside = [stop.sight.anchored for stop in self._stops[max(index - 1, 0) : index + 2]]
        known = [box for box in beside if box is not None]
        return self._stops[index].moment.placed(np.mean(known, axis=0)) if known else None

    def _box(self, index: int) -> np.ndarray | None:
        stop = self._stops[index]
        if stop.sight.present is None:
            expected = self._expected_box(index)
            self._record(index, None if expected is None else self._follower.near(stop.moment, expected))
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
        embedding = self._describe(moment.picture, box)
        sight.action, sight.place = (self._models.heads[name].probabilities(embedding) for name in ("action", "place"))
        self._last_pose = moment.glimpse(), sight

    def _describe(self, picture: np.ndarray, box: np.ndarray) -> np.ndarray:
        """A video pools evidence over time; a photo has only itself, so it is looked at in several ways."""
        embed = self._models.encoder.embed
        if self._moving:
            return np.asarray(embed(picture, [around(box, MEDIUM)])[0])
        windows = [around(box, TIGHT), around(box, WIDE)]
        return np.asarray(np.vstack([embed(picture, windows), embed(picture, windows, mirrored=True)]).mean(axis=0))

    def _same_pose(self, first: int, last: int) -> bool:
        a, b = self._stops[first].sight, self._stops[last].sight
        between = [stop.sight for stop in self._stops[first : last + 1] if stop.sight.present is not None]
        if a.action is None or b.action is None or a.place is None or b.place is None:
            return all(sight.box is None for sight in between)
        widths = [0 if sight.box is None else sizes(sight.box)[0] for sight in between]
        # An arm that goes out and comes back between two looks still shows in the width of the box.
        steady = max(widths) < 1.3 * max(widths[0], widths[-1]) and min(widths) > 0.7 * min(widths[0], widths[-1])
        same = a.action.argmax() == b.action.argmax() and a.place.argmax() == b.place.argmax()
        return bool(steady and same and (last - first <= 2 or min(a.action.max(), b.action.max()) > SURE))

    def _look_at_scene(self, index: int) -> None:
        moment, sight = self._stops[index].moment, self._stops[index].sight
        if sight.slides is not None:
            return
        if self._moving and self._last_scene and not _scene_has_changed(moment, sight, *self._last_scene):
            sight.slides = self._last_scene[1].slides
            return
        views = scene(moment.picture, thorough=not self._moving)
        embedding = self._models.encoder.embed(moment.picture, views).mean(axis=0)
        sight.slides = self._models.heads["slides"].probabilities(embedding)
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
    if moment.shot != then.shot or abs(moment.time_s - then.time_s) > SCENE_KEPT_S:
        return True
    difference = cv2.absdiff(cv2.blur(moment.thumbnail, (15, 15)), cv2.blur(then.thumbnail, (15, 15)))
    for box in (sight.box, seen.box):
        if box is not None:
            difference[moment.pixels_of(box)] = 0
    return bool((difference > 30).mean() > SCENE_CHANGED)
