"""A drawn classroom, and stand-ins for the pretrained models that can read it.

People are coloured rectangles on a grey, textured wall. Their colour says who they are, and the band at the top of the
rectangle what they do. That tests everything between the pretrained models and the tables, with known right answers.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from recordings import write_video

from lessonlens.lesson.boxes import centres
from lessonlens.lesson.info import ModelRef
from lessonlens.lesson.settings import Settings
from lessonlens.media import open_recording
from lessonlens.perception.people import People
from lessonlens.recognition.behaviour import CONTEXT
from lessonlens.recognition.heads import Description, Head, Heads
from lessonlens.recognition.models import Models
from lessonlens.recognition.observing import observe
from lessonlens.recognition.prominence import CUES

SIZE, FPS = (480, 272), 4
TEACHER, GUEST, PUPIL, OTHER_PUPIL = (220, 30, 30), (220, 30, 220), (30, 30, 220), (30, 200, 220)
BANDS = {"a": (30, 200, 30), "b": (230, 220, 30), "c": (240, 130, 20)}
ACTIONS = {"explaining": "a", "writing": "b", "pointing": "c"}
BEHAVIOURS = {"listening": "a", "reading": "b", "raising_hand": "c"}
COLOURS = np.array([TEACHER, GUEST, PUPIL, OTHER_PUPIL, *BANDS.values()])
SLIDE = (slice(8, 70), slice(150, 330))


@dataclass
class Figure:
    x: float
    y: float = 100
    colour: tuple = TEACHER
    does: str = "explaining"
    size: tuple = (34, 110)
    alive: bool = True


def pupil(x, y=215, does="listening", colour=PUPIL):
    return Figure(x, y, colour, does, (30, 40))


def draw(figures, step=0, *, pan=0, room=0, slides=False):
    blotches = np.random.default_rng(room).integers(40, 170, (34, 150), dtype=np.uint8)
    wall = cv2.resize(blotches, (1200, SIZE[1]), interpolation=cv2.INTER_NEAREST)
    picture = np.repeat(wall[..., None], 3, axis=2)
    if slides:
        picture[SLIDE] = 255
    for figure in figures:
        x, y, (width, height) = round(figure.x), round(figure.y), figure.size
        picture[y : y + height, x : x + width] = figure.colour
        picture[y : y + height // 6, x : x + width] = BANDS[(ACTIONS | BEHAVIOURS)[figure.does]]
        if figure.alive:  # a hand that never rests
            top = y + height * (6 + step // 2 % 3) // 10
            picture[top : top + height // 10, x + width // 4 : x + 3 * width // 4] = 255
    return picture[:, round(pan) : round(pan) + SIZE[0]]


def film(path, seconds, scene, **options):
    """`scene(time_s)` gives the figures, or the figures and further arguments of `draw`."""

    def frame(step):
        shown = scene(step / FPS)
        figures, extra = shown if isinstance(shown, tuple) else (shown, {})
        return draw(figures, step, **extra)

    return write_video(
        path,
        seconds=seconds,
        fps=FPS,
        draw=frame,
        codec_options={"crf": "12", "preset": "ultrafast"},
        key_every=4,
        **options,
    )


def coloured(picture):
    saturation = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)[..., 1]
    return cv2.morphologyEx((saturation > 150).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))


class StageDetector:
    ref = ModelRef(id="stage", revision="1")

    def __init__(self):
        self.calls = 0

    def people(self, picture, *, pixels, window=None, min_score=0.5):
        self.calls += 1
        stats = cv2.connectedComponentsWithStats(coloured(picture))[2][1:].astype(float)
        boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[stats[:, 4] > 200]
        if window is not None:
            boxes = boxes[((window[:2] < centres(boxes)) & (centres(boxes) < window[2:])).all(axis=1)]
        return People(boxes, np.full(len(boxes), 0.99))


class StageEncoder:
    """An embedding marks the colours of the figure in the window's middle, and then whether the slide is lit."""

    ref = ModelRef(id="stage", revision="1")
    width = len(COLOURS) + 1

    def __init__(self):
        self.calls = 0

    def embed(self, picture, windows, *, mirrored=False, quick=False):
        self.calls += len(windows)
        count, figures = cv2.connectedComponents(coloured(picture))
        rows = np.zeros((len(windows), self.width), np.float32)
        for row, window in zip(rows, windows, strict=True):
            x, y = np.maximum(centres(window), 12).astype(int)
            figure = (
                np.bincount(figures[y - 12 : y + 12, x - 12 : x + 12].ravel(), minlength=count + 1)[1:].argmax() + 1
            )
            pixels = picture[::2, ::2][figures[::2, ::2] == figure].astype(int)
            row[:-1] = (np.abs(pixels[:, None] - COLOURS).max(axis=2) < 40).sum(axis=0) > 12
            row[-1] = (picture[::4, ::4].min(axis=2) > 240).mean() > 0.04
        return rows


def stage_models():
    def head(weights, extra=0, bias=None):
        weight = np.array(
            [[columns.get(column, 0.0) for column in range(StageEncoder.width + extra)] for columns in weights.values()]
        )
        return Head(tuple(weights), weight, np.zeros(len(weights)) if bias is None else np.array(bias, float))

    band = {name: {4 + index: 5.0} for index, name in enumerate(BANDS)}
    actions = {action: band[name] for action, name in ACTIONS.items()} | {"erasing": {}, "interacting": {}}
    heads = {
        "prominent": Head(("no", "yes"), np.array([np.zeros(len(CUES)), np.array(CUES) == "slimness"]), np.zeros(2)),
        "teacher": head({"no": {}, "yes": {0: 10.0, 1: 8.5}}, len(CUES), [0, -6]),
        "seated": head({"no": {}, "yes": {2: 4.0, 3: 4.0}}, bias=[0, -2]),
        "visible": head({"no": {}, "yes": {}}, bias=[0, 3]),
        "depicted": head({"no": {}, "yes": {}}),
        "action": head(actions, bias=[0, 0, 0, -3, -3]),
        "place": head({"front": {}, "among": {}}, bias=[2, 0]),
        "slides": head({"no": {}, "yes": {7: 8.0}}, bias=[0, -4]),
        "behaviour": head({behaviour: band[name] for behaviour, name in BEHAVIOURS.items()}, CONTEXT),
    }
    labels = {name: one.labels for name, one in heads.items()}
    description = Description(name="stage", revision="1", encoder="stage", labels=labels)
    return Models(StageDetector(), StageEncoder(), Heads(description, heads))


def watch(*paths, models=None, **settings):
    settings = Settings(**settings)
    recording = open_recording(paths, exclude=settings.exclude)
    return observe(recording, "stage", settings, models or stage_models(), lambda *_: None)


def bouts(lesson, facet="action"):
    """The runs of one facet, as (label, start, end)."""
    table = lesson.teacher.fillna({facet: ""})
    runs = table.groupby((table[facet] != table[facet].shift()).cumsum())
    return [(run[facet].iloc[0], run.start_s.iloc[0], run.end_s.iloc[-1]) for _, run in runs]
