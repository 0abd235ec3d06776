"""A sentence-transformers model, fetched once and run on this machine."""

import json
import os
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hilo.errors import HiloError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hilo.index.encoder import Encoder

# Best first: quantised weights are a quarter of the size and over twice as fast.
_ONNX = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
_WEIGHTS = (*_ONNX, "model.safetensors")
_POOLING = "1_Pooling/config.json"
_SMALL_FILES = ("config.json", "tokenizer.json", _POOLING)

_loading = threading.Lock()
_loaded: dict[Path, "Encoder"] = {}


def model_cache() -> Path:
    if chosen := os.environ.get("HILO_MODEL_CACHE"):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "hilo" / "models"


@dataclass(frozen=True)
class LocalEmbedder:
    name: str  # a Hugging Face repository, or the absolute path of a folder laid out like one
    is_local = True

    @property
    def folder(self) -> Path:
        return Path(self.name).expanduser() if self._is_folder else model_cache() / self.name.replace("/", "--")

    def prepare(self) -> None:
        if not self._is_folder and self._weights() is None:
            self._download()

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        model = self._model()
        try:
            return model.encode(texts)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise self._broken(error) from None

    def embed_query(self, text: str) -> "NDArray[np.float32]":
        return self.embed([text]).ravel()

    @property
    def _is_folder(self) -> bool:
        return self.name.startswith(("/", "~"))

    def _weights(self) -> str | None:
        return next((name for name in _WEIGHTS if (self.folder / name).is_file()), None)

    def _download(self) -> None:
        from huggingface_hub import hf_hub_download, list_repo_files

        from hilo.index.bert import is_bert

        try:
            offered = list_repo_files(self.name)
            for name in (name for name in _SMALL_FILES if name in offered):
                hf_hub_download(self.name, name, local_dir=self.folder)
            runs_as_bert = "config.json" in offered and is_bert(json.loads((self.folder / "config.json").read_bytes()))
            if weights := next((name for name in (_WEIGHTS if runs_as_bert else _ONNX) if name in offered), None):
                print(f"Downloading the embedding model {self.name} to {self.folder}", file=sys.stderr)
                hf_hub_download(self.name, weights, local_dir=self.folder)  # last, so a folder with them is complete
        except Exception as error:  # the hub passes on the errors of its HTTP client and of the disk
            raise HiloError(
                f"Cannot download the embedding model {self.name}: {_first_line(error)}.",
                "Check the network and the embedder_model setting, then run `hilo index`; or set semantic=false.",
            ) from None
        if not weights:
            raise HiloError(
                f"{self.name} has no ONNX weights and is no BERT model.", "Set embedder_model to another model."
            )

    def _model(self) -> "Encoder":
        with _loading:
            if (folder := self.folder) not in _loaded:
                _loaded[folder] = self._load()
            return _loaded[folder]

    def _load(self) -> "Encoder":
        if (weights := self._weights()) is None:
            if self._is_folder:
                raise HiloError(f"{self.folder} holds no model weights.", "Correct the embedder_model setting.")
            raise HiloError(f"The embedding model {self.name} is not downloaded.", "Run `hilo index`.")
        from hilo.index.encoder import Encoder

        try:
            return Encoder(self.folder, self.folder / weights, self.folder / _POOLING)
        except Exception as error:
            raise self._broken(error) from None

    def _broken(self, error: Exception) -> HiloError:
        repair = "Check the files in" if self._is_folder else "Delete"
        return HiloError(
            f"The embedding model {self.name} does not run: {_first_line(error)}.",
            f"{repair} {self.folder} and run `hilo index`.",
        )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
