"""Running a sentence-transformers model from its folder: tokens, the network, pooling."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from hilo import fast_libraries
from hilo.errors import HiloError
from hilo.index.bert import Bert, is_bert

Network = Callable[[NDArray[np.int64], NDArray[np.int64]], NDArray[np.float32]]  # ids and mask to a vector per token
_BATCH = 16
_MAX_TOKENS = 512


class Encoder:
    def __init__(self, folder: Path, weights: Path, pooling: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._by_first_token = pooling.exists() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(min(_MAX_TOKENS, config.get("max_position_embeddings", _MAX_TOKENS)))
        self._tokenizer.enable_padding(pad_id=config.get("pad_token_id") or 0)
        self._network = _network(weights, config)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A vector of length 1 for each text."""
        vectors = np.concatenate([self._pooled(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _pooled(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch(list(texts))
        mask = np.array([each.attention_mask for each in encoded], np.int64)
        tokens = self._network(np.array([each.ids for each in encoded], np.int64), mask)
        return tokens[:, 0] if self._by_first_token else (mask[:, None].astype(np.float32) @ tokens)[:, 0]


def _network(weights: Path, config: Mapping[str, Any]) -> Network:
    if weights.suffix == ".safetensors":
        return Bert(weights, config)
    if (onnxruntime := fast_libraries.load("onnxruntime")) is None:
        return _without_runtime(weights, config)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Its threads would otherwise spin after each query, on cores that the agent's own work needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def run(ids: NDArray[np.int64], mask: NDArray[np.int64]) -> NDArray[np.float32]:
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens: NDArray[np.float32] = session.run(None, {name: inputs[name] for name in wanted})[0]
        return tokens

    return run


def _without_runtime(weights: Path, config: Mapping[str, Any]) -> Network:
    # A graph that was optimised after its export has lost the names by which its weights are found.
    with suppress(LookupError):
        if is_bert(config):
            bert, one_token = Bert(weights, config), np.ones((1, 1), np.int64)
            bert(one_token, one_token)
            return bert
    raise HiloError(
        f"{weights} needs onnxruntime, which this Python lacks; only plain BERT models run without it.",
        "Set embedder_model to another model, or install Hilo with Python 3.13.",
    )
