"""Running a sentence-transformers model from its folder: tokens, the network, pooling."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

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
        from hilo.index.bert import Bert

        return Bert(weights, config)
    import onnxruntime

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
