"""Asking the daemon: one JSON line each way over its Unix socket."""

import json
import os
from typing import Any

from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home

MAX_REQUEST_BYTES = 4_000_000
_PING_SECONDS, _SLOW_SECONDS = 2, 0.75
Answer = dict[str, Any]


def ask(home: Home, request: str, wait: float = _PING_SECONDS, **arguments: object) -> Answer | None:
    """The daemon's answer, or None if the daemon is absent, hung or too old for the request. A refusal is raised."""
    line = json.dumps({"request": request, **arguments}).encode() + b"\n"
    if len(line) > MAX_REQUEST_BYTES:
        return None
    try:
        address = home.socket_file.resolve()
        if address.stat().st_uid != os.getuid():
            return None
        import select
        import socket

        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(wait)
            link.connect(str(address))
            link.sendall(line)
            # Work may be slow, but a daemon that cannot even answer a ping is not worth the whole wait.
            is_slow = wait > _PING_SECONDS and not select.select([link], [], [], _SLOW_SECONDS)[0]
            if is_slow and not ask(home, "ping", _SLOW_SECONDS) and not select.select([link], [], [], 0)[0]:
                return None
            with link.makefile("rb") as replies:
                reply = json.loads(replies.readline())
    except (OSError, ValueError):
        return None
    if refusal := reply.get("refusal"):
        raise (UsageError if refusal["usage"] else HiloError)(refusal["cause"], refusal["next_step"])
    answer: Answer | None = reply.get("answer")
    return answer
