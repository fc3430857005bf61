"""Choose where the pretrained models run."""

import platform
import shutil

from lessonlens.errors import UsageError

DEVICES = ("auto", "cpu", "cuda", "mps")


def choose_device(asked: str) -> str:
    """Resolve "auto" to an NVIDIA or Apple GPU if there is one. Without a sign of one, PyTorch is not imported."""
    asked = asked.lower()
    if asked not in DEVICES:
        raise UsageError(f"{asked!r} is not a device. Choose one of {', '.join(DEVICES)}.")
    might_have_gpu = shutil.which("nvidia-smi") or (platform.system(), platform.machine()) == ("Darwin", "arm64")
    if asked == "cpu" or (asked == "auto" and not might_have_gpu):
        return "cpu"
    import torch

    found = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    if asked not in ("auto", found):
        raise UsageError(f"PyTorch finds no {asked} device on this computer. Use --device cpu, or check the driver.")
    return found
