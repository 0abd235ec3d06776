"""A joined computer's requests to the main node."""

import ssl
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from hilo.errors import HiloError, UnreachableError, UsageError
from hilo.home import keys
from hilo.home.files import read_text
from hilo.home.layout import MAIN_NODE_TOKEN, Home
from hilo.home.settings import node_settings, on_this_machine

if TYPE_CHECKING:
    import httpx2

API = "/api/v1"
_CONNECT_SECONDS = 5


class RateLimitedError(HiloError):
    seconds: float = 60


@dataclass(frozen=True)
class MainNode:
    url: str
    token: str
    certificate: str | None  # PEM text to trust, in place of the system's authorities
    private_network: bool

    @classmethod
    def of(cls, home: Home) -> "MainNode":
        node, token, pem = node_settings(home), keys.api_key(home, MAIN_NODE_TOKEN), certificate_file(home)
        if not (node.main_node and token):
            raise HiloError("This computer has not joined a main node.", "Run `hilo join URL`.")
        return cls(node.main_node.rstrip("/"), token, read_text(pem) if pem.is_file() else None, node.private_network)

    def ask(self, path: str, body: object = None, seconds: float = 30, **query: str | None) -> Any:
        """Send a GET, or a POST if there is a body. A refusal is raised in the main node's own words."""
        import httpx2

        if urlsplit(self.url).scheme != "https" and not (self.private_network or on_this_machine(self.url)):
            raise UsageError(
                f"{self.url} has no TLS, so the token and your memory would travel in the clear.",
                "Use https, or on a network that you trust, `hilo join --private-network`.",
            )
        try:
            response = _client(self).request(
                "GET" if body is None else "POST",
                self.url + path,
                json=body,
                params={key: value for key, value in query.items() if value is not None},
                timeout=httpx2.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS)),
            )
            answer = response.json()
        except httpx2.HTTPError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise HiloError(
                    f"The certificate of {self.url} is not trusted, has expired or is for another name.",
                    "If it is self-signed, give it to `hilo join --ca FILE`.",
                ) from None
            raise self._unreachable() from None
        except ValueError:
            raise self._unreachable() from None
        if response.is_success and isinstance(answer, dict):
            return answer
        raise self._refusal(response, answer)

    def _refusal(self, response: "httpx2.Response", answer: Any) -> HiloError:
        said = answer.get("error") if isinstance(answer, dict) else None
        if not (isinstance(said, dict) and {"cause", "next_step"} <= said.keys()):
            return self._unreachable()
        kind = {400: UsageError, 429: RateLimitedError, 503: UnreachableError}.get(response.status_code, HiloError)
        error = kind(f"The main node says: {said['cause']}", str(said["next_step"]))
        if isinstance(error, RateLimitedError) and (wait := response.headers.get("retry-after", "")).isdecimal():
            error.seconds = min(int(wait), error.seconds)
        return error

    def _unreachable(self) -> UnreachableError:
        scheme = " If it has a certificate, use https://." if self.url.startswith("http://") else ""
        return UnreachableError(
            f"The main node at {self.url} does not answer.",
            f"Check the network, and that it runs with `listen` set.{scheme}",
        )


def certificate_file(home: Home) -> Path:
    return home.root / "keys" / "main-node.pem"


@lru_cache(maxsize=4)
def _client(node: MainNode) -> "httpx2.Client":
    """The client is cached, since a hook has no time for a new TLS handshake with each prompt."""
    import httpx2

    is_tls = urlsplit(node.url).scheme == "https"
    try:
        trusted = ssl.create_default_context(cadata=node.certificate) if is_tls else False
    except (ssl.SSLError, TypeError):
        raise HiloError("The main node's certificate is no PEM file.", "Give another to `hilo join --ca`.") from None
    headers = {"Authorization": f"Bearer {node.token}", "Accept": "application/json, text/event-stream"}
    # A proxy from the environment would see plain HTTP, and could not reach a private address.
    return httpx2.Client(headers=headers, verify=trusted, trust_env=False, limits=httpx2.Limits(keepalive_expiry=50))
