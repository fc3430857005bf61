"""Rewrite a transformer's OpenVINO graph so that it multiplies in 8-bit integers on any x86 CPU."""

from collections import defaultdict
from typing import Any

import numpy as np

from lessonlens.perception.quiet_openvino import ops

# A GELU never falls below this, so it needs few of the 256 levels for what is negative.
GELU_LOWEST, GELU_ZERO = -0.17, 12
MIN_WIDTH = 64  # a layer with fewer inputs or outputs costs nothing, and may be the one that gives a box


def quantise_per_token(graph: Any) -> None:
    """Run each linear layer that reads a row of tokens in integers, with a scale for each token as it comes.

    That is coarser than `quantise_weights`, most of all on flat pictures such as slides, but faster.
    Each layer becomes a 1x1 convolution: only those have a fast integer kernel on a CPU with no more than AVX2.
    """
    readers = defaultdict(list)
    for node in filter(_is_linear_layer, _reading_pixels(graph)):
        readers[node.input_value(0)].append(node)
    for tokens, layers in readers.items():
        if tokens.get_node().get_type_name() == "Gelu":
            zero, peak, least = GELU_ZERO, ops.reduce_max(tokens, [-1], True), -GELU_LOWEST / GELU_ZERO
        else:
            zero, peak, least = 128, ops.reduce_max(ops.abs(tokens), [-1], True), 1e-6
        step = ops.maximum(ops.divide(peak, _floats(255 - zero)), _floats(least))
        levels = ops.fake_quantize(ops.divide(tokens, step), *map(_floats, (-zero, 255 - zero, 0, 255)), 256)
        row = ops.transpose(ops.reshape(levels, [0, 1, -1, tokens.partial_shape[2].get_length()], True), [0, 3, 1, 2])
        for layer in layers:
            kernel, rounded = _in_8_bits(layer.input_value(1).get_node().data[:, :, None, None])
            product = ops.convolution(row, kernel, [1, 1], [0, 0], [0, 0], [1, 1])
            product = ops.add(product, _floats(-zero * rounded.sum(axis=1)[None]))
            scaled = ops.multiply(ops.reshape(ops.transpose(product, [0, 2, 3, 1]), [0, -1, len(rounded)], True), step)
            layer.output(0).replace(scaled.output(0))


def _in_8_bits(weights: np.ndarray) -> tuple[Any, np.ndarray]:
    """A node that holds a convolution's `weights` (out, in, height, width) in 8 bits, and the values that it gives."""
    # Without VNNI a CPU adds the products of two neighbouring inputs in 16 bits, so their sum must be small too.
    sums = np.add.reduceat(weights, np.arange(0, weights.shape[1], 2), axis=1)
    scale = np.abs(np.hstack([weights, sums])).max(axis=(1, 2, 3), keepdims=True, initial=1e-12) / 127
    levels = np.round(weights / scale)
    return ops.multiply(ops.convert(ops.constant(levels.astype(np.int8)), "f32"), _floats(scale)), levels * scale


def _floats(values: float | np.ndarray) -> Any:
    return ops.constant(np.asarray(values, np.float32))


def _reading_pixels(graph: Any) -> list[Any]:
    """The nodes that depend on the picture. OpenVINO works the others out once, which fails if they are quantised."""
    reading: dict[str, Any] = {}
    for node in graph.get_ordered_ops():
        fed = any(source.get_node().get_name() in reading for source in node.input_values())
        if node.get_type_name() == "Parameter" or (fed and node.get_type_name() != "ShapeOf"):
            reading[node.get_name()] = node
    return list(reading.values())


def _is_linear_layer(node: Any) -> bool:
    if node.get_type_name() != "MatMul" or not node.get_transpose_b() or len(node.get_input_partial_shape(0)) != 3:
        return False
    weights = node.input_value(1).get_node()
    return weights.get_type_name() == "Constant" and len(weights.shape) == 2 and min(weights.shape) >= MIN_WIDTH
