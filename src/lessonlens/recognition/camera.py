"""Follow the camera through pans, zooms and cuts, so that its movement is not taken for anyone's."""

import cv2
import numpy as np

from lessonlens.media import Frame
from lessonlens.recognition.moment import THUMBNAIL_SIDE, Glimpse, Moment, picture_size

MIN_LANDMARKS = 8
STILL_SHARE = 0.25  # a camera is still if this share of the landmarks is, whatever a large figure in front does
STILL_PIXELS = 0.6
NEW_SHOT = 0.06  # of the frame's size: after moving this far, positions are no longer comparable
CUT_SHARE = 0.3  # of the picture that must change, beside the landmarks being lost


class Camera:
    """Turns consecutive frames into moments. Landmarks are matched against a key frame, so errors do not add up."""

    def __init__(self) -> None:
        self._last: Glimpse | None = None
        self.take = self._shot = 0
        self._shot_to_take = self._key_to_take = np.eye(3)
        self._key: np.ndarray = np.zeros(0)
        self._landmarks: np.ndarray = np.zeros(0)

    def interrupt(self) -> None:
        """Start a new take with the next frame."""
        self._last = None

    def see(self, frame: Frame) -> Moment:
        thumbnail = cv2.GaussianBlur(frame.gray(THUMBNAIL_SIDE), (3, 3), 0)
        # Detail without brightness, so that dimming the lights does not lose the landmarks.
        detail = cv2.addWeighted(thumbnail, 2, cv2.blur(thumbnail, (21, 21)), -2, 128)
        to_take, matched = self._locate(detail, self._last.to_take) if self._last else (np.eye(3), 0.0)
        if self._last is None or (not matched and self._is_cut(self._last.thumbnail, thumbnail)):
            self.take, self._shot = self.take + 1, self._shot + 1
            to_take = self._shot_to_take = np.eye(3)
        elif _displacement(np.linalg.inv(self._shot_to_take) @ to_take, thumbnail) > NEW_SHOT:
            self._shot, self._shot_to_take = self._shot + 1, to_take
        if matched < 0.5:
            corners = cv2.goodFeaturesToTrack(detail, 120, 0.02, THUMBNAIL_SIDE / 24)
            self._key, self._key_to_take = detail, to_take
            self._landmarks = np.zeros((0, 2), np.float32) if corners is None else corners[:, 0]
        moment = Moment(frame.time_s, picture_size(frame.size), thumbnail, self.take, self._shot, to_take, frame)
        self._last = moment.glimpse()
        return moment

    def _locate(self, detail: np.ndarray, last_to_take: np.ndarray) -> tuple[np.ndarray, float]:
        """The frame's place in the take, and the share of the landmarks that agree with it."""
        landmarks = self._landmarks
        if len(landmarks) < MIN_LANDMARKS:
            return last_to_take, 0.0
        expected = cv2.transform(landmarks[None], (np.linalg.inv(last_to_take) @ self._key_to_take)[:2])[0]
        found, good = self._track(detail, expected)
        still = (good & (np.linalg.norm(found - expected, axis=1) < STILL_PIXELS)).mean()
        if still >= STILL_SHARE:
            return last_to_take, still
        if good.mean() < 0.5:  # a quick pan takes the landmarks further than they are searched for
            shift, _ = cv2.phaseCorrelate(self._key.astype(np.float32), detail.astype(np.float32))
            found, good = max((found, good), self._track(detail, landmarks + shift), key=lambda each: each[1].sum())
        if good.sum() < MIN_LANDMARKS:
            return last_to_take, 0.0
        to_key, agree = cv2.estimateAffinePartial2D(found[good], landmarks[good], ransacReprojThreshold=1.5)
        if to_key is None or agree.sum() < max(MIN_LANDMARKS, 0.15 * len(landmarks)):
            return last_to_take, 0.0
        return self._key_to_take @ np.vstack([to_key, [0, 0, 1]]), agree.sum() / len(landmarks)

    def _track(self, detail: np.ndarray, expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the landmarks are now, and which of them were found."""
        guess, flags = expected.astype(np.float32), cv2.OPTFLOW_USE_INITIAL_FLOW
        found, tracked, error = cv2.calcOpticalFlowPyrLK(
            self._key, detail, self._landmarks, guess, winSize=(15, 15), flags=flags
        )
        return found, (tracked[:, 0] == 1) & (error[:, 0] < 25)

    @staticmethod
    def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
        return bool((cv2.absdiff(before, after) > 20).mean() > CUT_SHARE)


def _displacement(transform: np.ndarray, thumbnail: np.ndarray) -> float:
    """How far the transform moves the picture's corners at most, in widths and heights of the picture."""
    size = np.array(thumbnail.shape[::-1])
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) * size
    return float((np.abs(corners @ transform[:2, :2].T + transform[:2, 2] - corners) / size).max())
