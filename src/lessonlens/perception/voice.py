"""Hear speech with Silero VAD."""

from importlib import metadata
from pathlib import Path

import numpy as np

from lessonlens.lesson.info import ModelRef
from lessonlens.perception.quiet_openvino import ov

STEP = 512  # samples at 16 kHz that get one answer
CONTEXT = 64  # samples before each step that the model also reads


class VoiceDetector:
    def __init__(self) -> None:
        # Importing the package would import PyTorch and limit it to one thread, so only its model file is used.
        package = metadata.distribution("silero-vad")
        path = Path(str(package.locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")))
        self.ref = ModelRef(id="silero-vad", revision=package.version)
        options = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
        self._graph = ov.Core().compile_model(path, "CPU", options)

    def probabilities(self, samples: np.ndarray) -> np.ndarray:
        """The probability of speech in each `STEP` of a block of mono 16 kHz sound."""
        padded = np.pad(samples.astype(np.float32), (CONTEXT, -len(samples) % STEP))
        steps = np.lib.stride_tricks.sliding_window_view(padded, CONTEXT + STEP)[::STEP]
        # Every block starts from an empty memory, so its answers do not depend on where the analysis began.
        memory = np.zeros((1, 1, 128), np.float32)
        return np.asarray(self._graph([np.ascontiguousarray(steps), memory, memory])[0].ravel())
