"""Keeping the process that runs everyday commands for `hilo`, and handing it their connections."""

import socket
import subprocess
import threading
from contextlib import suppress

from hilo.node import children


class Standby:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: children.Child | None = None
        self._link: socket.socket | None = None
        self._is_ready = self._is_closed = False

    def start(self) -> None:
        """Start the process, unless it runs."""
        with self._lock:
            if self._is_closed or (self._child and self._child.poll() is None):
                return
            self._end()
            self._link, its_end = socket.socketpair()
            self._link.setblocking(False)
            with its_end:
                quiet = subprocess.DEVNULL
                self._child = children.spawn("hilo.cli.standby", stdin=its_end.fileno(), stdout=quiet, stderr=quiet)

    def take(self, caller: socket.socket) -> None:
        """Pass the connection on. While the process is loading or stuck it is dropped, and `hilo` does the work."""
        self.start()
        with self._lock, suppress(OSError):
            if self._link:
                self._is_ready = self._is_ready or bool(self._link.recv(1))
                socket.send_fds(self._link, [b"."], [caller.fileno()])

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._end()

    def _end(self) -> None:
        if self._link and self._child:
            self._link.close()
            self._child.kill()  # it holds nothing, and its forks end by themselves
            self._child.wait()
        self._link, self._child, self._is_ready = None, None, False
