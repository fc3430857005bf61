"""OpenVINO, imported so that it cannot report usage."""

import sys

# Importing OpenVINO sends an event to Intel. When this module is missing it uses its own silent stub instead.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
