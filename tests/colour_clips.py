"""Labelled data that any network can learn at once: each label is a colour."""

from pathlib import Path

import numpy as np
from recordings import write_photo, write_video

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}
QUICK = {
    "linear": {"epochs": 15},
    "tbrnet": {"epochs": 6, "rate": 3e-3, "width": 16, "heads": 2, "cca_layers": 1, "decoder_layers": 1},
    "3dcnn": {"epochs": 15, "rate": 3e-3, "size": (16, 24), "frames": 2, "filters": (8,) * 7, "dense": 32},
    "convlstm": {"epochs": 8, "rate": 1e-2, "size": (16, 24), "frames": 2, "filters": (4, 4, 8, 16), "dense": (32, 16)},
    "cnn-lstm": {"epochs": 6, "rate": 1e-2, "width": 8},
    "dual-branch": {"epochs": 5, "rate": 1e-2, "width": 8, "grid": 4},
}


def coloured(colour: str, seed: int) -> np.ndarray:
    return (COLOURS[colour] + np.random.default_rng(seed).integers(-20, 20, (32, 48, 3))).astype(np.uint8)


def write_colours(path: Path, *spans: tuple[str, float], seed: int = 0, fps: int = 4) -> Path:
    """A video of one colour after another, each for so many seconds."""
    colours = [colour for colour, seconds in spans for _ in range(round(seconds * fps))]
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(
        path, seconds=len(colours) / fps, fps=fps, draw=lambda at: coloured(colours[at], 1000 * seed + at)
    )


def write_classes(root: Path, names=None, *, groups: int = 4, seed: int = 0, photos: bool = False) -> Path:
    """A folder per colour, with a clip or photo from each group."""
    for colour, name in (names or dict(zip(COLOURS, COLOURS, strict=True))).items():
        for group in range(groups):
            folder = root / name / f"room {seed + group}"
            folder.mkdir(parents=True)
            if photos:
                write_photo(folder / "photo.png", coloured(colour, seed + group))
            else:
                write_colours(folder / "clip.mp4", (colour, 1), seed=seed + group)
    return root


def quick_options(arch: str, tiny) -> dict:
    encoders = {} if "size" in QUICK[arch] else {"encoder": tiny("clip")}
    encoders |= {"backbone": tiny("dinov2")} if arch == "tbrnet" else {}
    return {"arch": arch, "subject": "frame", "progress": False, **encoders, **QUICK[arch]}
