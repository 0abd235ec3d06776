"""Whether the daemon runs, and whether it is installed as a service."""

from dataclasses import dataclass
from pathlib import Path

from hilo.home import daemon_link, locks
from hilo.home.files import read_text
from hilo.home.layout import Home

_LONGEST_TICK_SECONDS = 600


@dataclass(frozen=True)
class DaemonState:
    # running, stopped, hung (it holds its lock but does no work) or died (it never shut down)
    state: str
    installed: bool
    pid: int | None = None
    indexer_pid: int | None = None

    @property
    def running(self) -> bool:
        return self.state == "running"


def daemon_state(home: Home, wait: float = 2) -> DaemonState:
    installed = installed_service(home) is not None
    if answer := daemon_link.ask(home, "ping", wait):
        state = "running" if answer["seconds_since_tick"] < _LONGEST_TICK_SECONDS else "hung"
        return DaemonState(state, installed, answer["pid"], answer["indexer_pid"])
    # The pid file exists from when the socket listens until a clean shutdown begins.
    pid = _recorded_pid(home)
    if pid and locks.is_held(home.lock_file("daemon")):
        return DaemonState("hung", installed, pid)
    return DaemonState("died" if pid else "stopped", installed)


def installed_service(home: Home) -> Path | None:
    unit = Path(read_text(home.service_file).strip()) if home.service_file.is_file() else None
    return unit if unit and unit.is_file() else None


def _recorded_pid(home: Home) -> int | None:
    try:
        return int(home.pid_file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
