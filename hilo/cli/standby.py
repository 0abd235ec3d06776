"""The daemon's child that keeps the everyday commands loaded, and forks once for each that `hilo` sends.

It has no threads, opens no home and keeps nothing from one command to the next. Connections arrive on its stdin.
"""

import gc
import importlib
import marshal
import os
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress

from hilo.cli import by_daemon, here, parser
from hilo.cli.commands import EVERYDAY
from hilo.text import patterns

# What `search`, `status` and `read` import as they run.
_LOADED = (
    "encodings.utf_8_sig",
    "filelock",
    "hilo.actions.agents.choice",
    "hilo.actions.health.report",
    "hilo.actions.health.status",
    "hilo.actions.notes.read",
    "hilo.actions.notes.search",
    "hilo.actions.projects.exclude",
    "hilo.cli.hits",
    "hilo.cli.tables",
    "hilo.home.upgrade_notices",
    "hilo.memory.credentials",
)


def load() -> None:
    for module in _LOADED:
        importlib.import_module(module)
    parser.prepare({it.split()[0] for it in EVERYDAY})
    patterns.compile_all()


def main() -> None:
    greeting = by_daemon.greeting()
    load()
    # A collection in a fork would copy every page that it touches.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as daemon, suppress(ConnectionError):
        daemon.sendall(b".")
        while connections := socket.recv_fds(daemon, 1, 1)[1]:
            if os.fork() == 0:
                try:
                    daemon.close()
                    _serve(socket.socket(fileno=connections[0]), greeting)
                finally:
                    os._exit(0)
            os.close(connections[0])


def _serve(caller: socket.socket, greeting: bytes) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    caller.setblocking(True)
    caller.sendall(greeting)
    if not (descriptors := socket.recv_fds(caller, 1, len(by_daemon.STREAMS))[1]):
        return
    words, folder, environment, encodings = marshal.load(caller.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    for stream, descriptor in zip(by_daemon.STREAMS, descriptors, strict=True):
        os.dup2(descriptor, stream)
    sys.stdin, sys.stdout, sys.stderr = (
        open(stream, mode, encoding=encoding, errors=errors, closefd=False)  # noqa: SIM115
        for stream, mode, (encoding, errors) in zip(by_daemon.STREAMS, "rww", encodings, strict=True)
    )
    threading.Thread(target=_end_with, args=(caller,), daemon=True).start()
    try:
        code = here.run_watched(words)
    except Exception:
        traceback.print_exc()
        code = 1
    sys.stderr.flush()
    # Whoever reads the output waits until no process holds it, and this one takes a while to end.
    for descriptor in (*by_daemon.STREAMS, *descriptors):
        os.close(descriptor)
    caller.sendall(bytes([code]))


def _end_with(caller: socket.socket) -> None:
    """Ctrl-C reaches only the caller."""
    with suppress(OSError):
        caller.recv(1)
    os._exit(130)


if __name__ == "__main__":
    main()
