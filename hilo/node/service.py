"""Installing the daemon as the user's own service."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from hilo.actions.agents.keys import keep_for_service
from hilo.actions.doctor import service_variables
from hilo.errors import HiloError
from hilo.home.daemon_state import DaemonState, daemon_state, installed_service
from hilo.home.files import write_atomically
from hilo.home.layout import Home
from hilo.node import control
from hilo.node.service_files import launchd_agent, systemd_unit

# For some seconds after a bootout, launchd can refuse to load the same label.
BOOTSTRAP_SECONDS = 15.0
_NOT_YET_CODES = (5, 37)


class _NotYetError(HiloError):
    """launchd may still be unloading the service: it said "Input/output error" or "already in progress"."""


@dataclass(frozen=True)
class Installed:
    file: Path
    running: bool
    keys_stored: list[str]
    warnings: list[str]


def install(home: Home, start: bool = True) -> Installed:
    stored, warnings = keep_for_service(home)
    secrets, remarks = service_variables.store_secrets(home)
    stored, warnings, environment = stored + secrets, warnings + remarks, service_variables.for_unit()
    file, command = service_path(home), control.daemon_command(home)
    is_launchd = file.suffix == ".plist"
    write_atomically(
        file, launchd_agent(file.stem, command, environment) if is_launchd else systemd_unit(command, environment)
    )
    write_atomically(home.service_file, os.fsencode(file))
    if start:
        try:
            _activate(home, file)
        except HiloError as error:
            warnings.append(str(error))
    return Installed(file, daemon_state(home).running, stored, warnings)


def has_manager() -> bool:
    """Whether this user's service manager answers. A container or a bare SSH login often has none."""
    is_launchd = sys.platform == "darwin"
    command = ("launchctl", "print", _launchd_domain()) if is_launchd else ("systemctl", "--user", "show-environment")
    with suppress(HiloError):
        return _manage(*command, check=False)
    return False


def ensure(home: Home, is_outdated: bool) -> Installed:
    """Have the service running. One that works keeps its file, which may hold variables that this terminal lacks."""
    if not is_outdated and (file := installed_service(home)):
        with suppress(HiloError):
            if not daemon_state(home).running:
                _activate(home, file)
            return Installed(file, True, *keep_for_service(home))
    return install(home)


def present_file(home: Home) -> Path | None:
    """The service's file, also where the home's record of it has been deleted with the home."""
    return installed_service(home) or (file if (file := service_path(home)).is_file() else None)


def uninstall(home: Home) -> tuple[Path | None, list[str]]:
    """Returns the file that was removed, and warnings. Notes and stored keys stay."""
    if not (file := present_file(home)):
        home.service_file.unlink(missing_ok=True)
        return None, []
    warnings = []
    control.stop(home)
    try:
        if file.suffix == ".plist":
            _unload(file)
        else:
            _manage("systemctl", "--user", "disable", "--now", file.name)
    except HiloError as error:
        warnings.append(error.cause)
    file.unlink()
    home.service_file.unlink(missing_ok=True)
    return file, warnings


def start_daemon(home: Home, warn: Callable[[str], None]) -> tuple[DaemonState, bool]:
    """Start the daemon as its service if that works, else detached. Also returns whether it had to be started."""
    if (state := daemon_state(home)).running:
        return state, False
    if file := installed_service(home):
        try:
            start_installed(home, file)
        except HiloError as error:
            warn(f"{error.cause} Starting the daemon outside its service.")
    state = daemon_state(home)
    return state if state.running else control.start_detached(home), True


def start_installed(home: Home, file: Path) -> None:
    if file.suffix == ".plist":
        _unload(file)
        _bootstrap(file)
    else:
        _manage("systemctl", "--user", "restart", file.name)
    if not control.await_running(home).running:
        raise HiloError("The service was started, but the daemon does not answer.", "`hilo daemon run` shows why.")


def _activate(home: Home, file: Path) -> None:
    if file.suffix == ".service":
        _manage("systemctl", "--user", "daemon-reload")
        _manage("systemctl", "--user", "enable", file.name)
    control.stop(home)
    start_installed(home, file)


def _bootstrap(file: Path) -> None:
    Retrying(
        retry=retry_if_exception_type(_NotYetError),
        wait=wait_exponential(multiplier=0.05, max=1),
        stop=stop_after_delay(BOOTSTRAP_SECONDS),
        reraise=True,
    )(_manage, "launchctl", "bootstrap", _launchd_domain(), str(file))


def _unload(file: Path) -> None:
    target = f"{_launchd_domain()}/{file.stem}"
    if _manage("launchctl", "print", target, check=False):
        _manage("launchctl", "bootout", target)


def _launchd_domain() -> str:
    return f"gui/{os.getuid()}"


def _manage(*command: str, check: bool = True) -> bool:
    next_step = "`hilo daemon start` runs the daemon without a service manager, until the next reboot."
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired):
        raise HiloError(f"The service was not touched: {command[0]} is missing or hangs.", next_step) from None
    if done.returncode and check:
        kind = _NotYetError if done.returncode in _NOT_YET_CODES else HiloError
        raise kind(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split()).rstrip('.')}.", next_step)
    return not done.returncode


def service_path(home: Home) -> Path:
    """Each home has a service of its own."""
    is_usual = home == Home.locate("~/.hilo")
    name = "hilo" if is_usual else f"hilo-{hashlib.sha256(os.fsencode(home.root)).hexdigest()[:8]}"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "LaunchAgents" / f"local.{name}.plist"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd", "user", f"{name}.service")
