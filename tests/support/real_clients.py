"""A host's real, pinned client, kept away from the network and from the user's own install of it.

Each start of the client gets a network namespace in which `server` is all there is.
"""

import os
import select
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest

CLIENTS = Path(__file__).parents[2] / ".cache" / "clients"
# Read on import: tests clear every HILO_ variable.
_REQUIRED = bool(os.environ.get("HILO_REQUIRE_CLIENTS"))
_KEPT = (
    "PATH",
    "HOME",
    "HILO_HOME",
    "HILO_MODEL_CACHE",
    "TZ",
    "COLUMNS",
    "OPENBLAS_NUM_THREADS",
    "PYTEST_CURRENT_TEST",
)
_OF_THE_NODE = ("PYTHONPATH", "CLOCK_SHIFT_FILE")
_QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)
_UNSHARE = ["unshare", "--map-root-user", "--net"]
# A socket stays in the namespace where it was made, so the test's server can accept on one made in there.
_ENTER = """
import fcntl, os, socket, struct, sys
door, port, *command = sys.argv[1:]
listener = socket.socket()
fcntl.ioctl(listener, 0x8914, struct.pack("16sH22x", b"lo", 1))  # SIOCSIFFLAGS: bring loopback up
listener.bind(("127.0.0.1", int(port)))
listener.listen()
outside = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
outside.connect(door)
socket.send_fds(outside, [b"."], [listener.fileno()])
os.execv(command[0], command)
"""


def put_on_path(folder, monkeypatch, script, name="claude"):
    """Make this script the program of that name that PATH finds."""
    program = folder / "bin" / name
    program.parent.mkdir(parents=True, exist_ok=True)
    program.write_text(script)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return program


@cache
def _obstacle(client):
    if not client.exists():
        return f"{client.name} is not installed: see `clients` and `more-clients` in the Makefile"
    if subprocess.run(shlex.join([*_UNSHARE, "true"]), shell=True, capture_output=True).returncode:
        return "a client runs only in a network namespace, and `unshare` cannot make one here"
    return None


class RealClient:
    """`config` is the client's own folder, named by `variable`, and `project` the folder that `run` starts in."""

    def __init__(self, client, variable, folder, monkeypatch, server, optional=False):
        if obstacle := _obstacle(client):
            (pytest.fail if _REQUIRED and not optional else pytest.skip)(obstacle)
        self.config, self.project, self.server = folder / f"{client.name}-config", folder / "project", server
        self._client, self._variable = client, variable
        self._folder, self._monkeypatch, self._stack = folder, monkeypatch, ExitStack()

    def __enter__(self):
        # Not under pytest's folder, whose path is too long for a socket.
        scratch = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="hilo-client-"))
        self.config.mkdir()
        self.project.mkdir()
        for name in set(os.environ).difference(_KEPT, _OF_THE_NODE):
            self._monkeypatch.delenv(name)
        variables = dict.fromkeys(_QUIET, "1") | dict.fromkeys(
            ("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), scratch
        )
        for name, value in (variables | {self._variable: str(self.config)}).items():
            self._monkeypatch.setenv(name, value)

        door = self._stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        door.bind(f"{scratch}/door")
        port = str(urlsplit(self.server.url).port)
        command = [*_UNSHARE, sys.executable, "-IS", "-c", _ENTER, door.getsockname(), port, str(self._client)]
        script = f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'
        self.program = put_on_path(self._folder, self._monkeypatch, script, self._client.name)

        done = threading.Event()
        doorman = threading.Thread(target=self._let_in, args=(door, done), daemon=True)
        doorman.start()
        self._stack.callback(doorman.join)
        self._stack.callback(done.set)
        return self

    def __exit__(self, *_):
        self._stack.close()

    def run(self, *arguments, stdin="", cwd=None):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(
            command, input=stdin, cwd=cwd or self.project, capture_output=True, text=True, timeout=120
        )

    def _let_in(self, door, done):
        listeners = []
        while not done.is_set():
            for ready in select.select([door, *listeners], [], [], 0.02)[0]:
                if ready is door:
                    listeners.append(socket.socket(fileno=socket.recv_fds(door, 1, 1)[1][0]))
                else:
                    self.server._server.process_request(*ready.accept())
        for listener in listeners:
            listener.close()
