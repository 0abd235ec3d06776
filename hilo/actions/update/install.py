"""Updating: verify, install beside the running version, back up, try the new one, and only then swap."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Literal

from packaging.version import Version

from hilo.actions.backup.take import back_up
from hilo.actions.health import inbox
from hilo.actions.update import health_check
from hilo.errors import BusyError, HiloError, UnreachableError
from hilo.home import backup_copies, database, failures, locks
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.updates import environment, state
from hilo.updates.channel import Channel

Tell = Callable[[str], None]


@dataclass(frozen=True)
class Update:
    outcome: Literal["no_channel", "current", "available", "updated"]
    # The version that ran the check.
    installed: str
    offered: str | None = None
    backup: Path | None = None
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        match self.outcome:
            case "no_channel":
                return "No release channel is set, so nothing was contacted."
            case "available":
                return f"Hilo {self.offered} is available; this is {self.installed}."
            case "updated":
                return f"Updated Hilo from {self.installed} to {self.offered}. The backup from before is {self.backup}."
        older = f" The channel offers the older {self.offered}." if self.offered != self.installed else ""
        return f"Hilo {self.installed} is up to date.{older}"


def check(home: Home) -> Update:
    return _look(home)[0]


def update(home: Home, tell: Tell = lambda _: None, scheduled: bool = False) -> Update:
    with database.connect(home) as db, ExitStack() as held:
        # Set first, so that an update that is cut off, offline or kept waiting by a run is soon tried again.
        state.check_again(db, state.SOON)
        try:
            with failures.kept(home, failures.UPDATING), _disk_errors_explained():
                found, channel = _look(home)
                if channel and found.outcome == "available":
                    found = _install(home, db, channel, found, held, tell, scheduled)
        except HiloError as error:
            if not isinstance(error, UnreachableError | BusyError):
                state.check_again(db, state.DAILY)
            raise
        state.check_again(db, state.DAILY)
        if scheduled and found.outcome == "updated":
            inbox.post_news(home, db, f"Hilo: updated to {found.offered}", str(found))
    return found


def _look(home: Home) -> tuple[Update, Channel | None]:
    node, installed = node_settings(home), metadata.version("hilo")
    if not node.update_channel:
        return Update("no_channel", installed), None
    with locks.hold(home.lock_file("channel"), "reading the release channel"):
        channel = Channel(home, node.update_channel, node.update_root)
    offered = channel.release.version
    return Update("available" if Version(offered) > Version(installed) else "current", installed, offered), channel


def _install(
    home: Home, db: Database, channel: Channel, found: Update, held: ExitStack, tell: Tell, scheduled: bool
) -> Update:
    """Install and try the release. The locks go on `held`, so that they last until the outcome is recorded."""
    version = channel.release.version
    environment.check_updatable()
    known = state.refusal_of(db, channel.fingerprint())
    if known and scheduled:
        raise _unhealthy(found, known)
    stage = held.enter_context(environment.staged())
    for wheel in environment.needed(channel.release.wheels):
        channel.download(wheel, stage.wheels)
    tell(f"Verified {version}. Installing it beside {found.installed}.")
    stage.install(version)
    held.enter_context(_between_runs(home))
    backup = back_up(home)
    assert backup.archive
    with _dropped_on_failure(db, backup.archive):
        tell("Backed up. Trying it on a copy of the home.")
        if not (fault := health_check.fault_of(stage.python, version, backup.archive)):
            # A hook that started the new version now could upgrade the database, and leave no way back.
            held.enter_context(locks.hold(home.lock_file("migrate"), "upgrading the database"))
            fault = _swap_in(stage, version)
        if fault:
            state.refuse(db, channel.fingerprint(), fault)
            raise _unhealthy(found, fault)
    return replace(found, outcome="updated", backup=backup.archive, warnings=tuple(backup.warnings))


def _swap_in(stage: environment.Stage, version: str) -> str | None:
    stage.swap()
    fault: str | None = "interrupted"
    try:
        fault = health_check.fault_of_commands(Path(sys.executable), version)
    finally:
        if fault:
            stage.swap()
    return fault


@contextmanager
def _between_runs(home: Home) -> Iterator[None]:
    with ExitStack() as stack:
        for name in home.agent_names():
            stack.enter_context(locks.hold(home.run_lock(name), f"running {name}, and updates wait for runs", wait=2))
        yield


@contextmanager
def _dropped_on_failure(db: Database, archive: Path) -> Iterator[None]:
    """Delete a failed update's backup. The home has not changed, and daily retries would pile such archives up."""
    try:
        yield
    except BaseException:
        archive.unlink(missing_ok=True)
        backup_copies.drop(db, archive)
        raise


@contextmanager
def _disk_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HiloError(
            f"The update stopped: {str(error)[:300]}.", "Check the disk's free space and permissions."
        ) from error


def _unhealthy(found: Update, fault: str) -> HiloError:
    return HiloError(
        f"Hilo {found.offered} failed its health check ({fault.rstrip('.')}), so {found.installed} stays.",
        "Your memory was not touched. Tell the channel's publisher.",
    )
