"""HDR video, as phones film it, brought to ordinary colours.

FFmpeg's scaler can do this too, but takes two seconds to set up and clips everything brighter than white paper.
"""

from functools import cache
from typing import cast

import av
import cv2
import numpy as np
import numpy.typing as npt
from av.video.reformatter import ColorTrc

WHITE_NITS = 203  # of paper, by ITU-R BT.2408
KNEE = 0.5  # light up to this share of white is kept as it is; brighter light is squeezed into what is left
BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
TOP = 65535


def is_hdr(picture: av.VideoFrame) -> bool:
    return picture.color_trc in (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)


def tone_map(rgb: npt.NDArray[np.uint8], transfer: int) -> npt.NDArray[np.uint8]:
    light = cv2.transform(cv2.LUT(rgb, _to_light(transfer)), BT2020_TO_BT709)
    return _from_light().take(cast(npt.NDArray[np.uint16], light))


@cache
def _to_light(transfer: int) -> npt.NDArray[np.uint16]:
    signal = np.linspace(0, 1, 256)
    if transfer == ColorTrc.ARIB_STD_B67:  # HLG and PQ, by ITU-R BT.2100
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    else:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    light = nits / WHITE_NITS
    excess = np.maximum(light - KNEE, 0)
    squeezed = np.minimum(light, KNEE) + (1 - KNEE) * excess / (excess + 1 - KNEE)
    return cast(npt.NDArray[np.uint16], np.round(TOP * squeezed).astype(np.uint16))


@cache
def _from_light() -> npt.NDArray[np.uint8]:
    return np.round(255 * np.linspace(0, 1, TOP + 1) ** (1 / 2.2)).astype(np.uint8)
