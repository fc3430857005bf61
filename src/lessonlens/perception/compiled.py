"""Keep a graph as OpenVINO compiled it for this processor, which loads in a third of the time."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any

from lessonlens.errors import ModelError
from lessonlens.perception.quiet_openvino import ov

# For an encoder, both to save and to load it: multiply in integers, with a scale for each small group of activations.
INT8_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}


@cache
def processor() -> str:
    """What a compiled graph is only good for."""
    core = ov.Core()
    traits = [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    return f"{ov.get_version()} {traits}"


def save_compiled(graph: Any, path: Path, **options: object) -> None:
    content = ov.Core().compile_model(graph, "CPU", options).export_model().getvalue()
    path.write_bytes(content)
    path.with_suffix(".crc").write_bytes(_checksum(content))


def load_compiled(path: Path, **options: object) -> Any:
    try:
        content = ov.tensor_from_file(path)
        # OpenVINO trusts what it is given, and would crash or answer wrongly.
        if _checksum(content.data) != path.with_suffix(".crc").read_bytes():
            raise ValueError("wrong checksum")
    except (OSError, RuntimeError, ValueError) as error:
        raise ModelError(f"{path}: the model is damaged. Delete {path.parent} and run again.") from error
    return ov.Core().import_model(content, "CPU", options)


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(4)
