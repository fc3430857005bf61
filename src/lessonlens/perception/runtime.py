"""Run a prepared model."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from lessonlens.errors import ModelError
from lessonlens.perception.quiet_openvino import ov
from lessonlens.perception.store import Prepared, Role

# For a graph with 8-bit weights: multiply in integers, with a scale for each small group of activations.
INT8_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}


class Graph:
    """A compiled model. OpenVINO picks bfloat16 or integer arithmetic only where the CPU is fast at it."""

    def __init__(self, path: Path, **options: object) -> None:
        # Clusters tell each worker its share of a machine this way, which OpenVINO would not heed on its own.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        shared = {"ENABLE_CPU_PINNING": False, "INFERENCE_NUM_THREADS": int(threads) if threads.isdigit() else 0}
        with _explaining_damage(path):
            self._compiled = ov.Core().compile_model(path, "CPU", shared | options)

    def __call__(self, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
        return tuple(self._compiled(inputs).values())


def open_graph(role: Role, ready: Prepared, device: str, **options: object) -> Callable[..., tuple[np.ndarray, ...]]:
    """A function from any number of pictures, at least one, to outputs with a row for each."""
    if device != "cpu":
        from lessonlens.perception.torch_graph import TorchGraph

        return TorchGraph(role, ready.ref.id, device)
    graph = Graph(ready.folder / "graph.xml", **options)

    def one_by_one(pictures: np.ndarray) -> tuple[np.ndarray, ...]:
        outputs = [graph(np.ascontiguousarray(picture[None])) for picture in pictures]
        return tuple(map(np.concatenate, zip(*outputs, strict=True)))

    return one_by_one


def side_and_width(ready: Prepared) -> tuple[int, int]:
    """The side of an encoder's pictures and the width of its embeddings."""
    path = ready.folder / "graph.xml"
    with _explaining_damage(path):
        model = ov.Core().read_model(path)
    return model.inputs[0].partial_shape[1].get_length(), model.outputs[0].partial_shape[1].get_length()


@contextmanager
def _explaining_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ModelError(f"{path}: the model is damaged. Delete {path.parent} and run again.") from error
