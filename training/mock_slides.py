"""Put real teachers on mock slides and posters, as examples of people who are only pictured."""

import cv2
import numpy as np

from lessonlens.lesson.boxes import sizes

WORDS = "history method results author founder theory life work example chapter science today summary guest".split()  # noqa: SIM905
SLIDE = np.array([640, 400])


def pictured(photo: np.ndarray, box: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A picture in which the person in `box` appears on a slide, and their box in it."""
    slide, box = _slide(photo, box, rng)
    if rng.random() < 0.35:
        return slide, box
    height, width = photo.shape[:2]
    scale = rng.uniform(0.25, 0.5) * min(np.array([width, height]) / SLIDE)
    screen = cv2.resize(slide, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    glare = rng.uniform(0, 0.35)
    screen = (screen * (1 - glare) + rng.uniform(170, 255, 3) * glare) * rng.uniform(0.7, 1)
    left, top = rng.integers(width - screen.shape[1]), rng.integers(height // 5)
    room = photo.copy()
    room[top : top + screen.shape[0], left : left + screen.shape[1]] = screen
    return room, box * scale + [left, top, left, top]


def _slide(photo: np.ndarray, box: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    light = rng.random() < 0.7
    slide = np.full((*SLIDE[::-1], 3), rng.integers(215, 256, 3) if light else rng.integers(0, 130, 3), np.uint8)
    ink = (rng.integers(0, 90, 3) if light else rng.integers(200, 256, 3)).tolist()
    for line, y in enumerate(range(45, rng.integers(60, SLIDE[1]), rng.integers(36, 60))):
        text = " ".join(rng.choice(WORDS, rng.integers(2, 6)))
        cv2.putText(slide, text, (24, y), cv2.FONT_HERSHEY_DUPLEX, 0.65 if line else 1.0, ink, 1, cv2.LINE_AA)
    margins = rng.uniform(0.03, 0.3, 4) * sizes(box).max() * [-1, -0.5, 1, 0.3]
    x1, y1, x2, y2 = (box + margins).clip(0, photo.shape[1::-1] * 2).astype(int)
    scale = rng.uniform(0.45, 0.85) * min(SLIDE / [x2 - x1, y2 - y1])
    portrait = cv2.resize(photo[y1:y2, x1:x2], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    left, top = (rng.uniform(0.1, 0.9, 2) * (SLIDE - portrait.shape[1::-1])).astype(int)
    slide[top : top + portrait.shape[0], left : left + portrait.shape[1]] = portrait
    return slide, (box - [x1, y1, x1, y1]) * scale + [left, top, left, top]
