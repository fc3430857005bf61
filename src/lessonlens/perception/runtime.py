"""Run a prepared model."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from lessonlens.perception.compiled import load_compiled
from lessonlens.perception.store import Prepared

Graph = Callable[[np.ndarray], tuple[np.ndarray, ...]]


def open_graph(name: str, ready: Prepared, device: str, **options: object) -> Graph:
    """A function from any number of pictures, at least one, to outputs with a row for each."""
    if device != "cpu":
        from lessonlens.perception.torch_graph import TorchGraph

        return TorchGraph(name, ready.ref.id, device)
    # Clusters tell each worker its share of a machine this way, which OpenVINO would not heed on its own.
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options |= {"ENABLE_CPU_PINNING": False, "INFERENCE_NUM_THREADS": int(threads) if threads.isdigit() else 0}
    # Loading takes one core for most of a second, so the graphs of an analysis load side by side.
    loader = ThreadPoolExecutor(1)
    loading = loader.submit(load_compiled, ready.folder / name, **options)
    loader.shutdown(wait=False)

    def one_by_one(pictures: np.ndarray) -> tuple[np.ndarray, ...]:
        outputs = [loading.result()(np.ascontiguousarray(picture[None])).values() for picture in pictures]
        return tuple(map(np.concatenate, zip(*outputs, strict=True)))

    return one_by_one
