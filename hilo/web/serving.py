"""Listening for HTTP."""

import socket
from collections.abc import Callable
from contextlib import closing

import uvicorn
from starlette.types import ASGIApp

from hilo.actions.search import WarmSearchers
from hilo.errors import HiloError
from hilo.home.layout import Home
from hilo.web.console import console_app
from hilo.web.guard import Access


def serve_console(home: Home, port: int, announce: Callable[[Access], None]) -> None:
    """On loopback, until it is interrupted. Port 0 takes any free one."""
    with _listening("127.0.0.1", port) as listener, closing(WarmSearchers()) as warm:
        access = Access(listener.getsockname()[1])
        server = server_for(console_app(home, access, warm))
        announce(access)
        server.run([listener])


def server_for(app: ASGIApp) -> uvicorn.Server:
    # An access log would hold the token and the owner's searches.
    config = uvicorn.Config(
        app,
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise HiloError(f"Cannot listen on {host}:{port}: {error.strerror}.", "Choose another port.") from None
