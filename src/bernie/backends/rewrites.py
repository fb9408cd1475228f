"""Changes to an int8 graph just before it is compiled. They leave its sums as they are.

Without VNNI, OpenVINO gives a matrix product to a generic kernel that is no faster than fp32, while
its kernel for the same sums as a convolution is twice as fast. Saved graphs keep their products, so
that they suit any CPU.
"""

from functools import cache
from typing import Any

import numpy as np

from bernie.backends.quiet import import_quietly

openvino = import_quietly("openvino")
ops = openvino.opset13

IN_FP32 = {"INFERENCE_PRECISION_HINT": "f32"}
# What a convolution can do to its outputs before it stores them.
_POINTWISE = {"Add", "Multiply", "Divide", "Erf", "Gelu", "Relu", "FakeQuantize"}


def for_this_cpu(graph: Any) -> Any:
    graph = graph.clone()
    _look_up_in_int8(graph)
    _spell_out_attention(graph)
    if products_are_slow():
        _use_convolutions(graph)
    return graph


@cache
def products_are_slow() -> bool:
    """OpenVINO names its kernels, which says more than the CPU's flags would."""
    x, (low, high) = ops.parameter([1, 64, 64], np.float32), np.array([0, 1], np.float32)
    weights = _scaled(np.ones((64, 64), np.int8), np.full((64, 1), 0.5, np.float32))
    product = ops.matmul(ops.fake_quantize(x, low, high, low, high, 256), weights, False, True)
    graph = openvino.Model([product], [x])
    if "jit_gemm" not in _kernels(graph):
        return False
    _use_convolutions(graph)
    return "brgconv" not in _kernels(graph)  # that one gets a single token's sums wrong


def _kernels(graph: Any) -> str:
    compiled = openvino.Core().compile_model(graph, "CPU", IN_FP32)
    nodes = compiled.get_runtime_model().get_ops()
    return " ".join(node.rt_info["primitiveType"].astype(str) for node in nodes)


def _look_up_in_int8(graph: Any) -> None:
    """Scale an embedding after its look-up, or compiling would turn the whole table into fp32."""
    for node in graph.get_ops():
        if node.get_type_name() == "Gather" and (table := _int8_parts(_parents(node)[0])):
            rows, scales = (ops.gather(part, *node.input_values()[1:]) for part in table)
            node.output(0).replace(_scaled(rows, scales).output(0))


def _spell_out_attention(graph: Any) -> None:
    """OpenVINO would do so too, but would first copy the keys into their transpose."""
    for node in graph.get_ops():
        if node.get_type_name() == "ScaledDotProductAttention" and node.get_input_size() == 5:
            query, key, value, bias, scale = node.input_values()
            scores = ops.add(ops.multiply(ops.matmul(query, key, False, True), scale), bias)
            mixed = ops.matmul(ops.softmax(scores, -1), value, False, False)
            node.output(0).replace(mixed.output(0))


def _use_convolutions(graph: Any) -> None:
    """Products, and the pointwise steps after them, are turned to work on [rows, size, length]."""
    turned = set()

    @cache
    def turn(value: Any) -> Any:
        return ops.transpose(value, [0, 2, 1]).output(0)

    for node in graph.get_ordered_ops():
        kind, inputs = node.get_type_name(), node.input_values()
        others = [value for value in inputs if value not in turned]
        if kind == "MatMul" and (filters := _filters(node)):
            source = inputs[0] if inputs[0] in turned else turn(inputs[0])
            result = ops.convolution(source, filters, [1], [0], [0], [1]).output(0)
            node.output(0).replace(result)
            turned.add(result)
        elif len(others) < len(inputs):
            follows = kind in _POINTWISE and all(map(_is_by_channel, others))
            for place, value in enumerate(inputs):
                if value in turned and not follows:
                    node.set_argument(place, turn(value))
                elif value not in turned and follows and len(value.get_shape()):
                    column = value.get_node().data.reshape(1, -1, 1)
                    node.set_argument(place, ops.constant(column).output(0))
            if follows:
                node.validate_and_infer_types()
                turned.add(node.output(0))


def _filters(product: Any) -> Any:
    """[outputs, inputs, 1], if this multiplies quantized [rows, length, inputs] by int8 weights."""
    source, matrix = _parents(product)
    quantized = source.get_type_name() == "FakeQuantize"
    if not (quantized and len(source.get_output_partial_shape(0)) == 3):
        return None
    if not (parts := _int8_parts(matrix)):
        return None
    weights, scales = parts
    if not product.get_attributes()["transpose_b"]:
        weights = ops.constant(weights.data.T.copy())
    return _scaled(ops.unsqueeze(weights, 2), scales.data.reshape(-1, 1, 1))


def _scaled(integers: Any, scales: Any) -> Any:
    return ops.multiply(ops.convert(integers, "f32"), scales)


def _int8_parts(node: Any) -> tuple[Any, Any] | None:
    """The two constants, if this is `_scaled` of them."""
    if node.get_type_name() == "Multiply":
        converted, scales = _parents(node)
        if converted.get_type_name() == "Convert":
            (integers,) = _parents(converted)
            if integers.get_type_name() == scales.get_type_name() == "Constant":
                return integers, scales
    return None


def _is_by_channel(value: Any) -> bool:
    node = value.get_node()
    return node.get_type_name() == "Constant" and all(size == 1 for size in node.data.shape[:-1])


def _parents(node: Any) -> list[Any]:
    return [value.get_node() for value in node.input_values()]
