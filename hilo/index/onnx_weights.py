"""A BERT model's weights out of its ONNX file, so that one download and one index serve with or without onnxruntime.

The `onnx` package would read the file too, but it is compiled and large. Fields are numbered as in its onnx.proto.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from numpy.typing import NDArray

_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_TENSOR = 1, 5
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR = 1, 2, 4
_TENSOR_SHAPE, _TENSOR_TYPE, _TENSOR_FLOATS, _TENSOR_INTEGERS, _TENSOR_NAME, _TENSOR_BYTES = 1, 2, 4, 5, 8, 9
_TYPES = {1: np.float32, 2: np.uint8, 3: np.int8, 10: np.float16}
_QUANTISED = "_quantized"


def onnx_weights(file: Path) -> dict[str, NDArray[np.float32]]:
    """The model's weights, named and shaped as in its safetensors file."""
    graph = _fields(_fields(file.read_bytes())[_MODEL_GRAPH][0])
    stored = {
        tensor[_TENSOR_NAME][0].decode(): _array(tensor)
        for tensor in map(_fields, graph.pop(_GRAPH_TENSOR))
        if tensor[_TENSOR_TYPE][0] in _TYPES
    }
    nodes = [_fields(node) for node in graph[_GRAPH_NODE]]
    makers = {output: node for node in nodes for output in node[_NODE_OUTPUT]}
    named = (name for name in stored if name.removesuffix(_QUANTISED).endswith((".weight", ".bias")))
    weights = {name.removesuffix(_QUANTISED): _floats(stored, name) for name in named}
    # The export renames and transposes a linear layer's matrix. Its bias keeps its name, and is added to the product.
    for node in (node for node in nodes if node[_NODE_OPERATOR] == [b"Add"]):
        for bias, product in (node[_NODE_INPUT], node[_NODE_INPUT][::-1]):
            if bias.endswith(b".bias") and b"LayerNorm" not in bias:
                while not makers[product][_NODE_OPERATOR][0].startswith(b"MatMul"):
                    product = makers[product][_NODE_INPUT][0]
                matrix = makers[product][_NODE_INPUT][1].decode()
                weights[bias.decode().removesuffix("bias") + "weight"] = _floats(stored, matrix).T
    return {name.removeprefix("bert."): value for name, value in weights.items()}


def _fields(message: bytes) -> defaultdict[int, list[Any]]:
    found = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):  # type: ignore[attr-defined]  # iterates by index
        found[field.field_number].append(field.data)
    return found


def _array(tensor: defaultdict[int, list[Any]]) -> NDArray[Any]:
    kind = _TYPES[tensor[_TENSOR_TYPE][0]]
    if integers := tensor[_TENSOR_INTEGERS]:
        return np.array(_varints(integers[0])).astype(kind)
    return np.frombuffer((tensor[_TENSOR_BYTES] or tensor[_TENSOR_FLOATS])[0], kind).reshape(tensor[_TENSOR_SHAPE])


def _varints(packed: bytes) -> list[int]:
    """The low byte of each packed varint, which is all that a zero point has."""
    numbers, number, shift = [], 0, 0
    for byte in packed:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
        if byte < 0x80:
            numbers.append(number & 0xFF)
            number = shift = 0
    return numbers


def _floats(stored: dict[str, NDArray[Any]], name: str) -> NDArray[np.float32]:
    values = stored[name].astype(np.float32)
    if name.endswith(_QUANTISED):
        values -= stored[name.replace(_QUANTISED, "_zero_point")]
        values *= stored[name.replace(_QUANTISED, "_scale")]
    return values
