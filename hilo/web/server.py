"""Listening for HTTP."""

import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from hilo.actions.notes.search import WarmSearchers
from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.home.settings import NodeSettings, on_this_machine
from hilo.web.console.app import console_app
from hilo.web.console.guard import Access
from hilo.web.fleet_app import PATHS, fleet_app


def serve_console(home: Home, port: int, announce: Callable[[Access], None]) -> None:
    """Serve the console on loopback until interrupted. Port 0 takes any free one."""
    with _listening("127.0.0.1", port) as listener, closing(WarmSearchers()) as warm:
        access = Access(listener.getsockname()[1])
        server = server_for(_beside(console_app(home, access, warm), fleet_app(home, warm)))
        announce(access)
        server.run([listener])


def serve_fleet(home: Home, node: NodeSettings, announce: Callable[[str], None]) -> None:
    """Serve the API and MCP at the address in `listen`. The console is never served there."""
    if not node.listen:
        raise UsageError("There is no address to listen at.", "Give --listen HOST:PORT, or set `listen`.")
    host, _, port = node.listen.rpartition(":")
    if not (node.tls_cert or node.private_network or on_this_machine(f"http://{host}")):
        raise UsageError(
            f"{node.listen} is beyond loopback, so tokens and memory would travel in the clear.",
            "Set tls_cert and tls_key, or on a network that you trust, private_network (--private-network).",
        )
    with _listening(host.strip("[]"), int(port)) as listener, closing(WarmSearchers()) as warm:
        server = server_for(fleet_app(home, warm), node.tls_cert, node.tls_key)
        try:
            server.config.load()
        except OSError as error:
            raise HiloError(
                f"Cannot use tls_cert and tls_key: {error.strerror}.", "Give a PEM certificate and its own key."
            ) from None
        announce(f"http{'s' * bool(node.tls_cert)}://{host}:{listener.getsockname()[1]}")
        server.run([listener])


def server_for(app: ASGIApp, certificate: str | None = None, key: str | None = None) -> uvicorn.Server:
    # An access log would hold the token and the owner's searches.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
        timeout_keep_alive=60,
        ssl_certfile=certificate and Path(certificate).expanduser(),
        ssl_keyfile=key and Path(key).expanduser(),
    )
    return uvicorn.Server(config)


def _beside(console: ASGIApp, fleet: ASGIApp) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope["type"] == "http" and not scope["path"].startswith(PATHS)
        await (console if is_page else fleet)(scope, receive, send)

    return app


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise HiloError(f"Cannot listen on {host}:{port}: {error.strerror}.", "Choose another port.") from None
