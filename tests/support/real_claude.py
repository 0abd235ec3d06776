"""The real, pinned Claude Code client, kept away from the network and from the user's own Claude Code.

    with AnthropicServer() as server, RealClaude(tmp_path, monkeypatch, server) as client:
        client.run("-p", stdin="Hello")

Inside the block, `claude` on PATH is that client, logged in with a dummy token. Each start of it gets a network
namespace in which `server` is all there is.
"""

import json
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

CLIENT = Path(__file__).parents[2] / ".cache" / "clients" / "node_modules" / ".bin" / "claude"
LOGIN = "dummy-login"
# Read on import: tests clear every HILO_ variable.
_REQUIRED = bool(os.environ.get("HILO_REQUIRE_CLIENTS"))
_KEPT = ("PATH", "HOME", "HILO_HOME", "HILO_MODEL_CACHE", "TZ", "COLUMNS", "PYTEST_CURRENT_TEST")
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


def put_on_path(folder, monkeypatch, script):
    """Make this script the `claude` that PATH finds."""
    program = folder / "bin" / "claude"
    program.parent.mkdir(parents=True, exist_ok=True)
    program.write_text(script)
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return program


@cache
def _obstacle():
    if not CLIENT.exists():
        return "the Claude Code client is not installed: `make clients` needs npm"
    if subprocess.run(shlex.join([*_UNSHARE, "true"]), shell=True, capture_output=True).returncode:
        return "the Claude Code client runs only in a network namespace, and `unshare` cannot make one here"
    return None


class RealClaude:
    """`config` is the client's CLAUDE_CONFIG_DIR, and `project` the folder that `run` starts in."""

    def __init__(self, folder, monkeypatch, server):
        if obstacle := _obstacle():
            (pytest.fail if _REQUIRED else pytest.skip)(obstacle)
        self.config, self.project, self.server = folder / "claude-config", folder / "project", server
        self._folder, self._monkeypatch, self._stack = folder, monkeypatch, ExitStack()

    def __enter__(self):
        # Not under pytest's folder, whose path is too long for a socket.
        scratch = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="hilo-client-"))
        self.config.mkdir()
        self.project.mkdir()
        for name in set(os.environ).difference(_KEPT):
            self._monkeypatch.delenv(name)
        variables = dict.fromkeys(_QUIET, "1") | dict.fromkeys(
            ("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), scratch
        )
        variables |= {"CLAUDE_CONFIG_DIR": str(self.config), "ANTHROPIC_BASE_URL": self.server.url}
        for name, value in (variables | {"CLAUDE_CODE_OAUTH_TOKEN": LOGIN}).items():
            self._monkeypatch.setenv(name, value)

        door = self._stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        door.bind(f"{scratch}/door")
        port = str(urlsplit(self.server.url).port)
        command = [*_UNSHARE, sys.executable, "-IS", "-c", _ENTER, door.getsockname(), port, str(CLIENT)]
        self.program = put_on_path(self._folder, self._monkeypatch, f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')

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
        return subprocess.run(command, input=stdin, cwd=cwd or self.project, capture_output=True, text=True, timeout=60)

    def write_settings(self, settings):
        (self.config / "settings.json").write_text(json.dumps(settings))

    def log_out(self):
        self._monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")

    def transcripts(self):
        return sorted(self.config.glob("projects/**/*.jsonl"))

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
