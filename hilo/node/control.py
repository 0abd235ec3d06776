"""Starting and stopping the daemon from outside."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress

from hilo.errors import HiloError
from hilo.home import daemon_link, locks
from hilo.home.daemon_link import Answer
from hilo.home.daemon_state import DaemonState, daemon_state
from hilo.home.layout import Home
from hilo.node.children import GRACE_SECONDS, python_command

_START_SECONDS = 30


def daemon_command(home: Home) -> list[str]:
    return python_command("hilo", "daemon", "run", "--home", home.root)


def start_detached(home: Home) -> DaemonState:
    """Start the daemon in the background, with this terminal's environment, keys included."""
    with tempfile.TemporaryFile() as complaints:
        child = subprocess.Popen(
            daemon_command(home),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
            cwd=home.root,
            start_new_session=True,
        )
        _wait_for(lambda: child.poll() is not None or daemon_state(home).running, _START_SECONDS)
        if not (state := daemon_state(home)).running:
            complaints.seek(0)
            reason = complaints.read().decode(errors="replace").strip().rpartition("\n")[2].removeprefix("error: ")
            raise HiloError(f"The daemon did not start. {reason}".strip(), "`hilo daemon run` shows what it does.")
    return state


def await_running(home: Home) -> DaemonState:
    _wait_for(lambda: daemon_state(home).running, _START_SECONDS)
    return daemon_state(home)


def await_tick(home: Home) -> None:
    """Require one successful tick. A daemon may answer pings, and yet fail at every look at its schedule."""

    def ping() -> Answer:
        return daemon_link.ask(home, "ping") or {}

    _wait_for(lambda: any(map(ping().get, ("has_ticked", "failure"))), _START_SECONDS)
    if not (answer := ping()).get("has_ticked"):
        raise HiloError(f"It does no work: {answer.get('failure') or 'no answer'}.", f"See {home.log_file}.")


def stop(home: Home) -> bool:
    """Stop the daemon, and say whether one ran. A batch under way is dropped, and taken up again at the next start."""
    lock = home.lock_file("daemon")
    # A daemon that has its lock but no pid file is starting or stopping.
    _wait_for(lambda: home.pid_file.exists() or not locks.is_held(lock), _START_SECONDS)
    state = daemon_state(home)
    if state.pid:
        for number, patience in ((signal.SIGTERM, 2 * GRACE_SECONDS if state.running else 3), (signal.SIGKILL, 5)):
            with suppress(ProcessLookupError):
                os.kill(state.pid, number)
            if _wait_for(lambda: not locks.is_held(lock), patience):
                break
        else:
            raise HiloError(f"The daemon (pid {state.pid}) does not stop.", "Check whether its disk hangs.")
    home.pid_file.unlink(missing_ok=True)
    return state.pid is not None


def _wait_for(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return met
