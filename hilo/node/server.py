"""The daemon's end of its owner-only Unix socket.

A request is one JSON line. A hook cannot afford to import json, so it sends its arguments and its input, each after
a NUL, and gets plain text and a full stop. With its first byte it passes a pipe, on which it confirms that it has
printed that text. For the request `command`, the whole connection goes to the standby.
"""

import json
import logging
import os
import shutil
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hilo.errors import HiloError, UsageError
from hilo.home.daemon_link import MAX_REQUEST_BYTES, Answer
from hilo.home.layout import Home
from hilo.home.receipt import require_receipt

log = logging.getLogger(__name__)

# macOS allows 104 bytes in a socket's path, Linux 108.
_LONGEST_ADDRESS = 100

Handlers = Mapping[str, Callable[..., Answer]]
CommandHandler = Callable[[socket.socket], None]
HookHandler = Callable[[list[str], bytes, Callable[[str], None]], None]


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = 128

    def shutdown_request(self, request: Any) -> None:
        self.close_request(request)  # a shutdown would also cut off the standby's copy of the connection


@contextmanager
def serving(home: Home, handlers: Handlers, answer_hook: HookHandler, take_command: CommandHandler) -> Iterator[None]:
    """Serve requests during the block. The caller holds the daemon's lock, so any socket at the path is left over."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = 10

        def handle(self) -> None:
            self._receipts: list[int] = []
            try:
                first, self._receipts, _, _ = socket.recv_fds(self.connection, 1, 1)
                if first == b"\0":
                    *arguments, payload = self.rfile.read(MAX_REQUEST_BYTES).split(b"\0")
                    answer_hook(list(map(os.fsdecode, arguments)), payload, self._send_text)
                elif first:
                    asked = json.loads(first + self.rfile.readline(MAX_REQUEST_BYTES))
                    if asked["request"] == "command":
                        take_command(self.connection)
                    else:
                        self.wfile.write(json.dumps(_reply(handlers, **asked)).encode() + b"\n")
            except (ConnectionError, TimeoutError):
                return  # the client gave up waiting
            except Exception as error:
                log.error("a request failed: %s", error, exc_info=not isinstance(error, HiloError))
            finally:
                for pipe in self._receipts:
                    os.close(pipe)

        def _send_text(self, text: str) -> None:
            self.wfile.write(text.encode(errors="replace") + b".")
            self.connection.shutdown(socket.SHUT_WR)
            if text and self._receipts:  # the hook of an older Hilo passes none
                require_receipt(self._receipts[0])

    with _address(home) as address, _Server(str(address), Handler) as server:
        address.chmod(0o600)
        threading.Thread(target=server.serve_forever, name="socket", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _reply(handlers: Handlers, /, request: str, **arguments: object) -> Answer:
    """An empty reply tells the client to do the work itself."""
    try:
        handler = handlers.get(request)
        return {"answer": handler(**arguments)} if handler else {}
    except HiloError as error:
        return {"refusal": {"cause": error.cause, "next_step": error.next_step, "usage": isinstance(error, UsageError)}}


@contextmanager
def _address(home: Home) -> Iterator[Path]:
    link = home.socket_file
    _remove(link)
    if len(os.fsencode(link)) > _LONGEST_ADDRESS:
        link.symlink_to(Path(tempfile.mkdtemp(prefix="hilo-", dir="/tmp"), link.name))
    try:
        yield link.resolve()
    finally:
        _remove(link)


def _remove(link: Path) -> None:
    if link.is_symlink() and (folder := link.readlink().parent).name.startswith("hilo-"):
        shutil.rmtree(folder, ignore_errors=True)
    link.unlink(missing_ok=True)
