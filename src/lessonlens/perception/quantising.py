"""Rewrite an OpenVINO graph so that it multiplies in 8-bit integers."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lessonlens.perception.quiet_openvino import ops, ov

# Without VNNI a CPU adds pairs of products in 16 bits, which weights beyond this would overflow.
LARGEST_WEIGHT = 63
# Deep layers answer more strongly to people than to the calibration pictures, so the range grows with depth.
FIRST_HEADROOM, LAST_HEADROOM = 1.0, 1.7


def quantise_weights(graph: Any) -> None:
    """Store each linear layer in 8 bits per weight, which lets OpenVINO multiply in integers.

    Activations are then quantised as they come, in small groups. Unlike one scale per tensor, that survives
    the outlier channels of vision transformers, and it needs no calibration pictures.
    """
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul" or not node.get_transpose_b():
            continue
        weights = node.input_value(1).get_node()
        if weights.get_type_name() != "Constant" or len(weights.shape) != 2:
            continue
        low = weights.data.min(axis=1, keepdims=True, initial=0)
        scale = np.maximum(weights.data.max(axis=1, keepdims=True, initial=0) - low, 1e-12) / 255
        zero = np.round(-low / scale)
        levels = np.clip(np.round(weights.data / scale) + zero, 0, 255)
        as_float = [ops.convert(ops.constant(array.astype(np.uint8)), "f32") for array in (levels, zero)]
        node.input(1).replace_source_output(ops.multiply(ops.subtract(*as_float), ops.constant(scale)).output(0))


def quantise_convolutions(graph: Any, pictures: Iterable[np.ndarray]) -> None:
    """Run each convolution that follows a ReLU in integers, over the range that the ReLU has in these `pictures`."""
    fed = [(node, relu) for node in graph.get_ordered_ops() if (relu := _relu_before(node)) is not None]
    relus = list({relu.get_name(): relu for _, relu in fed}.values())
    if not relus:
        return
    readers = [relu.output(0).get_target_inputs() for relu in relus]
    peaks = ov.Model([ops.reduce_max(relu, [0, 1, 2, 3]) for relu in relus], graph.get_parameters())
    probe = ov.Core().compile_model(peaks, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    highest = np.mean([list(probe(np.ascontiguousarray(picture[None])).values()) for picture in pictures], axis=0)
    highest *= np.linspace(FIRST_HEADROOM, LAST_HEADROOM, len(relus))
    for relu, inputs, high in zip(relus, readers, highest, strict=True):
        quantised = ops.fake_quantize(relu, *(ops.constant(np.float32(bound)) for bound in (0, high) * 2), 256)
        for reader in inputs:
            reader.replace_source_output(quantised.output(0))
    for convolution, _ in fed:
        weights = convolution.input_value(1).get_node().data
        scale = np.maximum(np.abs(weights).max(axis=(1, 2, 3), keepdims=True), 1e-12) / LARGEST_WEIGHT
        levels = ops.convert(ops.constant(np.round(weights / scale).astype(np.int8)), "f32")
        convolution.input(1).replace_source_output(ops.multiply(levels, ops.constant(scale)).output(0))


def _relu_before(node: Any) -> Any:
    if node.get_type_name() != "Convolution" or node.input_value(1).get_node().get_type_name() != "Constant":
        return None
    source = node.input_value(0).get_node()
    if source.get_type_name() == "MaxPool":
        source = source.input_value(0).get_node()
    return source if source.get_type_name() == "Relu" else None
