"""Run a prepared model on the CPU."""

from pathlib import Path
from typing import Any

import numpy as np

from lessonlens.errors import ModelError
from lessonlens.perception.quiet_openvino import ov

# For a graph with 8-bit weights: multiply in integers, with a scale for each small group of activations.
INT8_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}


class Graph:
    """A compiled model. OpenVINO picks bfloat16 or integer arithmetic only where the CPU is fast at it."""

    def __init__(self, path: Path, **options: object) -> None:
        try:
            self._compiled = ov.Core().compile_model(path, "CPU", {"ENABLE_CPU_PINNING": False, **options})
        except RuntimeError as error:
            raise ModelError(f"{path}: the model is damaged. Delete {path.parent} and run again.") from error

    @property
    def input_shape(self) -> Any:
        return self._compiled.inputs[0].partial_shape

    @property
    def output_shape(self) -> Any:
        return self._compiled.outputs[0].partial_shape

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(self._compiled(inputs).values())
