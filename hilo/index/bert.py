"""BERT's forward pass, for a model without ONNX weights or a Python without onnxruntime. Torch is gigabytes."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def is_bert(config: Mapping[str, Any]) -> bool:
    kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return kind == ("bert", "gelu", "absolute")


class Bert:
    def __init__(self, file: Path, config: Mapping[str, Any]) -> None:
        from threadpoolctl import ThreadpoolController

        if not is_bert(config):
            raise ValueError("only BERT models run without ONNX weights")
        self._config, self._weights = config, _tensors(file)
        self._pools = ThreadpoolController()

    def __call__(self, ids: NDArray[np.int64], mask: NDArray[np.int64]) -> Floats:
        # OpenBLAS's threads spin while they wait for each other, which on a busy machine costs many times the work.
        with self._pools.limit(limits=1, user_api="blas"):
            return self._forward(ids, mask)

    def _forward(self, ids: NDArray[np.int64], mask: NDArray[np.int64]) -> Floats:
        word, place, kind = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        state = self._normed(word[ids].astype(np.float32) + place[: ids.shape[1]] + kind[0], "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._config["num_hidden_layers"])):
            attended = self._attended(state, mask, f"{layer}.attention.self")
            state = self._added(state, attended, f"{layer}.attention.output")
            state = self._added(state, _gelu(self._linear(state, f"{layer}.intermediate.dense")), f"{layer}.output")
        return state

    def _attended(self, state: Floats, mask: NDArray[np.int64], name: str) -> Floats:
        by_head = (*mask.shape, self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(state, f"{name}.{part}").reshape(by_head).swapaxes(1, 2) for part in ("query", "key", "value")
        )
        scores = np.where(mask[:, None, None], query @ key.swapaxes(2, 3) / math.sqrt(key.shape[-1]), -np.inf)
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Floats = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.swapaxes(1, 2).reshape(state.shape)

    def _added(self, state: Floats, change: Floats, name: str) -> Floats:
        return self._normed(state + self._linear(change, f"{name}.dense"), name)

    def _linear(self, state: Floats, name: str) -> Floats:
        flat = state.reshape(-1, state.shape[-1]) @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return flat.reshape(*state.shape[:-1], -1)

    def _normed(self, state: Floats, name: str) -> Floats:
        spread = np.sqrt(state.var(-1, keepdims=True) + self._config["layer_norm_eps"])
        standard: Floats = (state - state.mean(-1, keepdims=True)) / spread
        return standard * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


def _gelu(values: Floats) -> Floats:
    curve: Floats = np.tanh(math.sqrt(2 / math.pi) * values * (1 + 0.044715 * values * values))
    return values * (curve + 1) / 2


def _tensors(file: Path) -> dict[str, Floats]:
    if file.suffix == ".onnx":
        from hilo.index.onnx_weights import onnx_weights

        return onnx_weights(file)
    # Mapped rather than read: most of a multilingual model is its vocabulary, of which a text needs a few rows.
    data = np.asarray(np.memmap(file, mode="r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    types = {"F32": np.float32, "F16": np.float16}
    return {
        name.removeprefix("bert."): data[start:][slice(*at["data_offsets"])]
        .view(types[at["dtype"]])
        .reshape(at["shape"])
        for name, at in json.loads(data[8:start].tobytes()).items()
        if at.get("dtype") in types
    }
