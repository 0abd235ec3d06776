"""Embeddings from OpenAI, or from any server that speaks its protocol."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from hilo import clock
from hilo.errors import HiloError
from hilo.home import network, sdks
from hilo.home.keys import api_key
from hilo.home.layout import Home
from hilo.home.settings import OPENAI_URL, on_this_machine
from hilo.home.waiting import countdown, within

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from openai import OpenAI

QUERY_SECONDS = 1.7
_REST_AFTER_TIMEOUT = timedelta(seconds=30)
_INDEXING_SECONDS = 60
# The API counts tokens. A token is at least a byte, so limits in bytes hold for every tokenizer.
_MAX_INPUT_BYTES = 8_192
_MAX_REQUEST_BYTES = 300_000
_MAX_INPUTS = 2_048


class OpenAIEmbedder:
    is_local = False

    def __init__(self, home: Home, url: str, model: str, key_variable: str) -> None:
        self.name = f"{model} at {url}"
        self._home, self._url, self._model, self._key_variable = home, url, model, key_variable
        self._sdk: OpenAI | None = None
        self._resting_until: datetime | None = None

    def prepare(self) -> None:
        """There is nothing to fetch."""

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        return self._embed(texts, _INDEXING_SECONDS, retries=2)

    def embed_query(self, text: str) -> "NDArray[np.float32]":
        too_slow = HiloError(f"{self._url} took over {QUERY_SECONDS} s to embed a query.", "Check that server.")
        if self._resting_until and clock.now() < self._resting_until:
            raise too_slow
        seconds_left = countdown(QUERY_SECONDS, TimeoutError())
        try:
            vectors = within(seconds_left, lambda: self._embed([text], 2 * QUERY_SECONDS, retries=0))
        except TimeoutError:
            self._resting_until = clock.now() + _REST_AFTER_TIMEOUT
            raise too_slow from None
        return vectors.ravel()

    def _embed(self, texts: Sequence[str], seconds: float, retries: int) -> "NDArray[np.float32]":
        sdks.load("openai")
        import numpy as np
        import openai
        import socksio

        client = self._client().with_options(timeout=seconds, max_retries=retries)
        rows = []
        try:
            for inputs in _requests(texts):
                reply = client.embeddings.create(model=self._model, input=inputs)
                by_index = {item.index: item.embedding for item in reply.data}
                rows += [by_index[index] for index in range(len(inputs))]
            vectors = np.array(rows, dtype=np.float32)
            if vectors.ndim == 2 and vectors.size and np.isfinite(vectors).all():
                return vectors
        except openai.APIStatusError as error:
            raise self._refused(error.status_code) from None
        except (openai.APIConnectionError, socksio.ProtocolError) as error:
            raise network.obstacle(error, self._url) or self._unreachable() from None
        except (openai.OpenAIError, AttributeError, KeyError, TypeError, ValueError):
            pass  # the SDK does not check the shape of a reply
        raise HiloError(f"{self._url} did not answer with embeddings.", "Check the embedder_url setting.")

    def _client(self) -> "OpenAI":
        from openai import DefaultHttpxClient, OpenAI

        key = api_key(self._home, self._key_variable)
        if key is None and self._url == OPENAI_URL:
            raise HiloError("The openai embedder has no key.", f"Set {self._key_variable}, or set embedder=local.")
        key = key or "none"  # servers of one's own often need no key, but the SDK does
        if self._sdk is None or self._sdk.api_key != key:
            # A proxy would take the notes for a local server off the machine.
            options = network.client_options(self._url, direct=on_this_machine(self._url))
            self._sdk = OpenAI(api_key=key, base_url=self._url, http_client=DefaultHttpxClient(**options))
        return self._sdk

    def _unreachable(self) -> HiloError:
        route = "" if on_this_machine(self._url) else network.route(self._url)
        return HiloError(f"Cannot reach {self._url}{route}.", "Check the network and the embedder_url setting.")

    def _refused(self, status: int) -> HiloError:
        if status == 407:
            return network.login_refused(self._url)
        # The body is left out because servers echo the key in it.
        if status in (401, 403):
            next_step = f"Check the key in {self._key_variable}."
        elif status in (402, 429):
            next_step = "Check the account's credit and rate limit."
        elif status < 500:
            next_step = "Check the embedder_model and embedder_url settings."
        else:
            next_step = "Try again later."
        return HiloError(f"{self._url} refused to embed with {self._model} (HTTP {status}).", next_step)


def _requests(texts: Sequence[str]) -> list[list[str]]:
    requests: list[list[str]] = []
    room = 0
    for text in texts:
        clipped = text.encode()[:_MAX_INPUT_BYTES] or b" "
        if len(clipped) > room or len(requests[-1]) == _MAX_INPUTS:
            requests.append([])
            room = _MAX_REQUEST_BYTES
        requests[-1].append(clipped.decode(errors="ignore"))
        room -= len(clipped)
    return requests
