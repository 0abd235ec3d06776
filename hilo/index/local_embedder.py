"""A sentence-transformers model, fetched once and run on this machine."""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from hilo import fast_libraries
from hilo.errors import HiloError
from hilo.home.settings import LOCAL_EMBEDDER_MODEL
from hilo.memory.tree import change_mark

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hilo.index.encoder import Encoder

# Best first: quantised weights are a quarter of the size and over twice as fast.
_ONNX = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
_SAFETENSORS = "model.safetensors"
_POOLING = "1_Pooling/config.json"
_SMALL_FILES = ("config.json", "tokenizer.json", _POOLING)
# The models that the docs name. Any other is fetched as its repository stands at the time.
_REVISIONS = {
    LOCAL_EMBEDDER_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# The default model's weights at that revision. Their vectors are stored under the model's bare name.
_DEFAULT_FINGERPRINT = "8895142002a3"
_SAMPLES, _SAMPLE_BYTES = 256, 4_096

_loading = threading.Lock()
_loaded: dict[Path, tuple[str, "Encoder"]] = {}  # by folder, with the edition that was loaded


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

    @property
    def edition(self) -> str:
        """The model's name and a fingerprint of its weights, since the files behind a name can change."""
        is_default = self.name == LOCAL_EMBEDDER_MODEL
        try:
            weights = self._weights()
            fingerprint = weights and _fingerprint(weights, change_mark(weights.stat()))
        except OSError:
            fingerprint = None
        if is_default and fingerprint in (None, _DEFAULT_FINGERPRINT):
            return self.name
        return f"{self.name} (weights {fingerprint or 'missing'})"

    @property
    def is_missing(self) -> bool:
        """Whether it has yet to be downloaded."""
        return not self._is_folder and self._weights() is None

    def prepare(self) -> None:
        if self.is_missing:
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

    def _weights(self) -> Path | None:
        folder = self.folder
        name = _best_weights(lambda name: (folder / name).is_file())
        return folder / name if name else None

    def _download(self) -> None:
        from huggingface_hub import constants, hf_hub_download, model_info

        from hilo.home import network
        from hilo.index.bert import is_bert

        network.check()
        try:
            info = model_info(self.name, revision=_REVISIONS.get(self.name))
            offered = {file.rfilename for file in info.siblings or ()}
            for name in (name for name in _SMALL_FILES if name in offered):
                hf_hub_download(self.name, name, revision=info.sha, local_dir=self.folder)
            if "config.json" not in offered or not is_bert(json.loads((self.folder / "config.json").read_bytes())):
                offered.discard(_SAFETENSORS)
            if weights := _best_weights(offered.__contains__):
                print(f"Downloading the embedding model {self.name} to {self.folder}", file=sys.stderr)
                # The weights come last, so that a folder with them is complete.
                hf_hub_download(self.name, weights, revision=info.sha, local_dir=self.folder)
        except Exception as error:  # the hub passes on the errors of its HTTP client and of the disk
            route = network.route(constants.ENDPOINT)
            raise network.obstacle(error, constants.ENDPOINT) or HiloError(
                f"Cannot download the embedding model {self.name}{route}: {_first_line(error)}.",
                "Check the network and the embedder_model setting, then run `hilo index`; or set semantic=false.",
            ) from None
        if not weights:
            raise HiloError(
                f"{self.name} has no ONNX weights and is no BERT model.", "Set embedder_model to another model."
            )

    def _model(self) -> "Encoder":
        with _loading:
            folder, edition = self.folder, self.edition
            if folder not in _loaded or _loaded[folder][0] != edition:
                _loaded[folder] = edition, self._load()
            return _loaded[folder][1]

    def _load(self) -> "Encoder":
        if (weights := self._weights()) is None:
            if self._is_folder:
                raise HiloError(f"{self.folder} holds no model weights.", "Correct the embedder_model setting.")
            raise HiloError(f"The embedding model {self.name} is not downloaded.", "Run `hilo index`.")
        from hilo.index.encoder import Encoder

        try:
            return Encoder(self.folder, weights, self.folder / _POOLING)
        except HiloError:
            raise
        except Exception as error:
            raise self._broken(error) from None

    def _broken(self, error: Exception) -> HiloError:
        repair = "Check the files in" if self._is_folder else "Delete"
        return HiloError(
            f"The embedding model {self.name} does not run: {_first_line(error)}.",
            f"{repair} {self.folder} and run `hilo index`.",
        )


def _best_weights(exists: Callable[[str], bool]) -> str | None:
    onnx = next(filter(exists, _ONNX), None)
    return _SAFETENSORS if exists(_SAFETENSORS) and not (onnx and fast_libraries.load("onnxruntime")) else onnx


@lru_cache(maxsize=16)
def _fingerprint(weights: Path, mark: str) -> str:
    """A digest of samples, as hashing the whole file would slow every cold search. `mark` only keys the cache."""
    with weights.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        starts = range(0, size, max(_SAMPLE_BYTES, size // _SAMPLES))
        samples = b"".join(os.pread(file.fileno(), _SAMPLE_BYTES, start) for start in starts)
    return hashlib.sha256(b"%d %b" % (size, samples)).hexdigest()[:12]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
