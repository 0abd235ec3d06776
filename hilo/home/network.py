"""The proxy and certificates that the environment names, for every HTTP client but the main node's."""

import os
import re
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from hilo.errors import HiloError
from hilo.home import sdks

_REINSTALL = "If the service uses it, run `hilo daemon install` afterwards."
_LOGIN_REFUSED = re.compile(r"^407|username/password|^Requested .* from proxy server")


def client_options(url: str = "", *, direct: bool = False) -> dict[str, Any]:
    """Arguments for an httpx client, with no proxy if `direct`. Raises HiloError for a setting that cannot be used."""
    if not direct:
        _check_proxies()
    return {"trust_env": not direct, "verify": _trusted(not direct or url.lower().startswith("https:"))}


def check() -> None:
    """Check the proxy and certificates before a library makes its own client, whose error may show a password."""
    client_options()


def obstacle(error: BaseException, url: object) -> HiloError | None:
    """Why a connection failed, or None if waiting may mend the fault."""
    import httpx2
    import socksio

    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return HiloError(
                f"The certificate of {_origin(url)}{route(url)} is not trusted, has expired or is for another name.",
                f"If your network has its own authority, name its PEM file in SSL_CERT_FILE. {_REINSTALL}",
            )
        if isinstance(cause, httpx2.ProxyError) and _LOGIN_REFUSED.search(str(cause)):
            return login_refused(url)
        if isinstance(cause, socksio.ProtocolError):
            return HiloError(
                f"The proxy in {_variable_for(url)} does not speak SOCKS5.",
                f"Correct its scheme or port. {_REINSTALL}",
            )
    return None


def login_refused(url: object) -> HiloError:
    return HiloError(
        f"The proxy in {_variable_for(url) or 'use'} wants a login, or refused the one given.",
        f"Write it as SCHEME://USER:PASSWORD@HOST:PORT. {_REINSTALL}",
    )


def route(url: object) -> str:
    """Words to follow an address in a message, since a dead proxy looks like a dead server."""
    return f" (through the proxy in {variable})" if (variable := _variable_for(url)) else ""


def _check_proxies() -> None:
    proxies = getproxies()
    if "*" in proxies.get("no", "").replace(" ", "").split(","):
        return
    for scheme in ("https", "http", "all"):
        if (address := proxies.get(scheme)) and not _is_usable(address):
            raise HiloError(
                f"{_variable(scheme, address)} is no proxy address that Hilo can use.",
                "Write it as http://, https://, socks5:// or socks5h:// and HOST:PORT, with any password "
                f"percent-encoded, or unset it. {_REINSTALL}",
            )


def _is_usable(address: str) -> bool:
    import httpx2

    try:
        url = httpx2.Proxy(address if "://" in address else f"http://{address}").url
    except (ValueError, httpx2.InvalidURL):
        return False
    return bool(url.host) and 0 <= (url.port or 0) < 2**16


def _trusted(from_environment: bool) -> ssl.SSLContext:
    try:
        return sdks.tls_context(from_environment)
    except OSError as error:
        if not (file := os.environ.get("SSL_CERT_FILE")):
            raise
        fault = "holds no PEM certificate" if isinstance(error, ssl.SSLError) else f"cannot be read ({error.strerror})"
        raise HiloError(f"SSL_CERT_FILE names {file}, which {fault}.", f"Correct or unset it. {_REINSTALL}") from None


def _variable_for(url: object) -> str | None:
    parts, proxies = urlsplit(str(url)), getproxies()
    scheme = parts.scheme if parts.scheme in proxies else "all"
    if scheme not in proxies or proxy_bypass_environment(parts.netloc):
        return None
    return _variable(scheme, proxies[scheme])


def _variable(scheme: str, address: str) -> str:
    """The variable as the user spelled it. On macOS a proxy can also come from the system."""
    names = (name for name, value in os.environ.items() if (name.lower(), value) == (f"{scheme}_proxy", address))
    return max(names, default="System Settings")


def _origin(url: object) -> str:
    return urlsplit(str(url)).netloc.rpartition("@")[2]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
