"""The daemon's child processes. Each ends when the pipe from its parent closes, however the parent died."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO

Child = subprocess.Popen[bytes]
GRACE_SECONDS = 10


def python_command(module: str, *arguments: object) -> list[str]:
    # -P: a folder named like a module, in whatever directory we are started, must not be imported.
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def spawn(
    module: str, *arguments: object, stdout: int | IO[bytes], stderr: int | IO[bytes], stdin: int = subprocess.PIPE
) -> Child:
    command = python_command(module, *arguments)
    return subprocess.Popen(command, bufsize=0, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True)


def ask_to_end(child: Child) -> None:
    if child.stdin:
        child.stdin.close()


def end(child: Child) -> None:
    """Ask the child to end, and kill it if it takes longer than the grace period."""
    ask_to_end(child)
    try:
        child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
    if child.stdout:
        child.stdout.close()


def ending_of(child: Child) -> str:
    code = child.returncode
    return f"killed by signal {-code}" if code < 0 else f"exit code {code}"
