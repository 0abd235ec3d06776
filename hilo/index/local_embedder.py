"""A sentence-transformers model in ONNX form, run on this machine."""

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
    from fastembed import TextEmbedding
    from numpy.typing import NDArray

# Best first: quantised weights are a quarter of the size and over twice as fast.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_SMALL_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", _POOLING)
_BATCH = 16

_loading = threading.Lock()
_loaded: dict[Path, "TextEmbedding"] = {}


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
        import numpy as np

        model = self._model()
        try:
            return np.array(list(model.embed(texts, batch_size=_BATCH)), dtype=np.float32)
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

        try:
            offered = list_repo_files(self.name)
            weights = [name for name in _WEIGHTS if name in offered][:1]
            if weights:
                print(f"Downloading the embedding model {self.name} to {self.folder}", file=sys.stderr)
                # The weights come last, so a folder that has them is complete.
                for name in [name for name in _SMALL_FILES if name in offered] + weights:
                    hf_hub_download(self.name, name, local_dir=self.folder)
        except Exception as error:  # the hub passes on the errors of its HTTP client and of the disk
            raise HiloError(
                f"Cannot download the embedding model {self.name}: {_first_line(error)}.",
                "Check the network and the embedder_model setting, then run `hilo index`; or set semantic=false.",
            ) from None
        if not weights:
            raise HiloError(f"{self.name} has no ONNX weights.", "Set embedder_model to a model that has them.")

    def _model(self) -> "TextEmbedding":
        with _loading:
            if (folder := self.folder) not in _loaded:
                _loaded[folder] = self._load()
            return _loaded[folder]

    def _load(self) -> "TextEmbedding":
        if (weights := self._weights()) is None:
            if self._is_folder:
                raise HiloError(f"{self.folder} holds no ONNX model.", "Correct the embedder_model setting.")
            raise HiloError(f"The embedding model {self.name} is not downloaded.", "Run `hilo index`.")
        from fastembed import TextEmbedding
        from fastembed.common.model_description import ModelSource, PoolingType

        # fastembed refuses a name twice, and its own entries point at other repositories.
        alias = f"hilo/{os.urandom(8).hex()}"
        try:
            pooling = json.loads((self.folder / _POOLING).read_bytes()) if (self.folder / _POOLING).exists() else {}
            TextEmbedding.add_custom_model(
                alias,
                pooling=PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
                normalization=True,
                sources=ModelSource(hf=alias),
                dim=json.loads((self.folder / "config.json").read_bytes())["hidden_size"],
                model_file=weights,
            )
            return TextEmbedding(alias, str(self.folder), specific_model_path=str(self.folder), local_files_only=True)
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
