"""What the parts of a student look like to the posture model, from a few model-labelled points on each."""

from pathlib import Path

import numpy as np
import pandas as pd

from lessonlens.lesson.boxes import sizes
from lessonlens.lesson.tables import BOX
from lessonlens.media import open_recording
from lessonlens.perception.backbone import Backbone
from lessonlens.perception.encoder import unit
from lessonlens.recognition.heads import Head
from lessonlens.recognition.posture import DEFAULT_BACKBONE, LANDMARKS, SIDE, look_at, patch_centres, peculiarities
from lessonlens.recognition.views import CLOSE, upper_body

PLACE_DIRECTIONS = 8


def fit_landmarks(data: Path) -> Head:
    """The points lie in rooms whose students are never scored, so one fit serves every fold."""
    points, backbone = pd.read_csv(Path(__file__).with_name("landmarks.csv")), Backbone(DEFAULT_BACKBONE, side=SIDE)
    crops, marked = [], []
    for (file, *box), own in points.groupby(["file", *BOX]):
        picture = open_recording([data / file]).frame_at(0).rgb()
        size = picture.shape[1::-1]
        window = upper_body(np.multiply(box, size * 2), CLOSE)
        ((_, patches),) = look_at(backbone, picture, [window])
        crops.append(patches := peculiarities(patches))
        places = (own[["x", "y"]].to_numpy() * size - window[:2]) / sizes(window)
        nearest = np.linalg.norm(patch_centres(len(patches)) - places[:, None], axis=2).argmin(axis=1)
        marked.append(pd.DataFrame(patches[nearest], own.part))
    means = pd.concat(marked).groupby("part").mean().loc[list(LANDMARKS)].to_numpy()
    # A patch also says where it is in the crop, and would otherwise find a nose wherever noses usually are.
    by_place = np.mean(crops, axis=0)
    of_place = np.linalg.svd(by_place - by_place.mean(axis=0), full_matrices=False).Vh[:PLACE_DIRECTIONS]
    means = means - means @ of_place.T @ of_place
    return Head(LANDMARKS, unit(means), np.zeros(len(LANDMARKS)))
