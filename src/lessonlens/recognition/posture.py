"""How a student holds their head and arms. The image-text encoder names things well, but sees posture poorly.

A patch of DINOv2 resembles the same part of the body in any other picture. That finds the nose, the hair and the
ears, and where they lie says where a head points, whatever the room, the light and the uniform.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from lessonlens.perception.backbone import Backbone
from lessonlens.perception.encoder import unit
from lessonlens.perception.pictures import cropped
from lessonlens.recognition.heads import Head

DEFAULT_BACKBONE = "facebook/dinov2-small"
SIDE = 168  # nearly as accurate as the model's own 224 pixels, and much faster
AT_ONCE = 16  # students, whose patches take a megabyte each

FACE = ("nose", "forehead", "mouth", "cheek")
HEAD = (*FACE, "ear", "fringe", "temple", "back_of_head", "low_hair")
BEHIND = ("back_of_head", "low_hair", "nape", "long_hair")
LANDMARKS = (*HEAD, "nape", "long_hair", "collar", "hand", "paper")
SHARPNESS = 10  # log odds per unit of likeness to a landmark

# Places and spreads are in sides of the crop.
USUAL_HEAD, HEAD_SPREADS = (0.5, 0.3), (0.22, 0.18, 0.16)
# The hair, the chin, beside the face and the arms: how far to either side of the face, how far below, and how wide.
REGIONS = ((0, -0.18, 0.1), (0, 0.2, 0.1), (0.3, 0, 0.13), (0.12, 0.45, 0.17))

# A row ends with measures of the landmarks, and those end with these.
MEASURES = 3 * len(LANDMARKS) + 4
HEAD_DROP, PITCH, YAW = -4, -2, -1


class Posture:
    """`landmarks` has a row for each of `LANDMARKS`, which gives a patch's likeness to it."""

    def __init__(self, model: str, landmarks: Head, device: str = "cpu") -> None:
        self._backbone, self._landmarks = Backbone(model, device, side=SIDE), landmarks
        self.ref = self._backbone.ref
        self.width = (len(REGIONS) + 2) * self._backbone.widths[0] + MEASURES

    def embed(self, picture: np.ndarray, windows: Sequence[np.ndarray]) -> np.ndarray:
        """A row per window, each of which shows a student from the top of the head to the desk."""
        rows = []
        for whole, patches in look_at(self._backbone, picture, windows):
            likeness = self._landmarks.logits(peculiarities(patches))
            rows.append(np.concatenate([0.7 * whole, read_posture(patches, likeness)]))
        return np.array(rows, np.float32).reshape(-1, self.width)


def look_at(
    backbone: Backbone, picture: np.ndarray, windows: Sequence[np.ndarray]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Unit vectors for each window as a whole, and for its patches, row by row."""
    for first in range(0, len(windows), AT_ONCE):
        crops = np.stack([cropped(picture, window, backbone.side) for window in windows[first : first + AT_ONCE]])
        wholes, *_, maps = backbone.describe(crops)
        yield from zip(wholes, unit(maps.reshape(len(maps), -1, maps.shape[-1])), strict=True)


def peculiarities(patches: np.ndarray) -> np.ndarray:
    """What sets each patch apart from the others, which share the room's light and the camera's blur."""
    return unit(patches - patches.mean(axis=0))


def patch_centres(count: int) -> np.ndarray:
    steps = (np.arange(cells := round(count**0.5)) + 0.5) / cells
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def read_posture(patches: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """The mean patch of the face and of each of `REGIONS`, then `MEASURES`. `likeness` is (patches, landmarks)."""
    places = patch_centres(len(patches))
    head = np.array(USUAL_HEAD)
    is_head = np.log(likeness[:, : len(HEAD)].max(axis=1).clip(1e-3, 0.5) ** 2)
    for spread in HEAD_SPREADS:  # closing in, so that a neighbour's head at the edge does not pull it away
        head = softmax(is_head + _nearness(places - head, spread)) @ places
    on_head = _nearness(places - head - (0, 0.04), HEAD_SPREADS[-1])
    found = softmax(SHARPNESS * likeness.T + on_head, axis=1)
    across, down = (found @ places - head).T
    face = softmax(1.2 * SHARPNESS * likeness[:, : len(FACE)].mean(axis=1) + on_head)
    from_face = places - face @ places
    from_face[:, 0] = np.abs(from_face[:, 0])
    regions = [softmax(_nearness(from_face - region[:2], region[2])) for region in REGIONS]
    yaw = across[LANDMARKS.index("nose")] - across[np.isin(LANDMARKS, BEHIND)].mean() / 2
    pitch = down[LANDMARKS.index("forehead")]
    measures = [(found * likeness.T).sum(axis=1), down, np.abs(across), [head[1], abs(yaw), pitch, yaw]]
    return np.concatenate([*np.array([face, *regions], np.float32) @ patches, *measures])


def _nearness(offsets: np.ndarray, spread: float) -> np.ndarray:
    return np.asarray(-(offsets**2).sum(axis=1) / (2 * spread**2))
