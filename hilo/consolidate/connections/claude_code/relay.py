"""Hilo's end of the tool server's socket.

A call waits here until the turn has read the whole reply that made it and has room under the caps for the next one.
Claude Code cannot ask the model again while it waits, which is what makes the caps hold.
"""

import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer

from hilo.consolidate.turn import tools
from hilo.consolidate.turn.toolbox import ToolResult


class Relay:
    def __init__(self, on_unnamed_call: Callable[[], None]) -> None:
        self._on_unnamed_call = on_unnamed_call
        self._results: dict[str, ToolResult] = {}
        self._changed = threading.Condition()
        self._closed = False

    def release(self, results: Mapping[str, ToolResult]) -> None:
        """Answer the calls with these tool use ids, whether they are waiting or still to come."""
        with self._changed:
            self._results.update(results)
            self._changed.notify_all()

    @contextmanager
    def listening(self, address: Path) -> Iterator[None]:
        answer = self._answer

        class Handler(StreamRequestHandler):
            def handle(self) -> None:
                with suppress(ConnectionError):  # the tool server is ended with the turn
                    if (line := self.rfile.readline()) and (reply := answer(json.loads(line))):
                        self.wfile.write(json.dumps(reply).encode())

        with ThreadingUnixStreamServer(str(address), Handler) as server:
            server.daemon_threads = True
            address.chmod(0o600)
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield
            finally:
                with self._changed:
                    self._closed = True
                    self._changed.notify_all()
                server.shutdown()

    def _answer(self, request: Mapping[str, str | None]) -> object:
        if "use" not in request:
            return tools.definitions()
        if (use := request["use"]) is None:
            self._on_unnamed_call()
            return None
        with self._changed:
            self._changed.wait_for(lambda: self._closed or use in self._results)
            return None if self._closed else asdict(self._results[use])
