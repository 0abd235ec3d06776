"""Embeddings through the main node, which holds the key and shares the rate limits out."""

import base64
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.home.main_node import API, MainNode, RateLimitedError
from hilo.index.openai_embedder import QUERY_SECONDS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_INDEXING_SECONDS = 240
_TEXTS_AT_ONCE = 256
_LIMITS_WAITED_FOR = 10


class MainNodeEmbedder:
    is_local = False

    def __init__(self, home: Home, model: str, name: str) -> None:
        self._home, self._model, self.name = home, model, name

    def prepare(self) -> None:
        """There is nothing to fetch."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        import numpy as np

        pieces = (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return np.concatenate([self._patiently(piece) for piece in pieces])

    def embed_query(self, text: str) -> "NDArray[np.float32]":
        vector: NDArray[np.float32] = self._embed([text], QUERY_SECONDS)[0]
        return vector

    def _patiently(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        for _ in range(_LIMITS_WAITED_FOR):
            try:
                return self._embed(texts, _INDEXING_SECONDS)
            except RateLimitedError as limit:
                time.sleep(limit.seconds)
        return self._embed(texts, _INDEXING_SECONDS)

    def _embed(self, texts: Sequence[str], seconds: float) -> "NDArray[np.float32]":
        import numpy as np

        answer = MainNode.of(self._home).ask(f"{API}/embeddings", {"model": self._model, "texts": texts}, seconds)
        try:
            return np.frombuffer(base64.b64decode(answer["vectors"]), "<f4").reshape(len(texts), -1)
        except (KeyError, TypeError, ValueError):
            raise HiloError("The main node did not answer with embeddings.", "Run the same Hilo on both.") from None
