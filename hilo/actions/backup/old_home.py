"""The home that a restore replaces. It may be broken, which is why it is being replaced."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from hilo.actions.backup import secrets
from hilo.actions.backup.contents import HOME_NAMES
from hilo.errors import BusyError, HiloError
from hilo.home import backup_copies, database, keys, locks
from hilo.home.database import upgrade_copies
from hilo.home.layout import Home
from hilo.home.settings import node_settings

# No archive holds these, and the new home should not lose them.
_CARRIED_OVER = ("keys", "backups", "logs", "updates", "service")
_LOCK_WAIT_SECONDS = 2


def is_occupied(home: Home) -> bool:
    """Whether there is a home to replace. Refuses any other folder, and a home whose daemon runs."""
    names = {entry.name for entry in home.root.iterdir()} if home.root.exists() else set()
    if not (home.database_file.name in names or names >= {"agents", "locks"} or names <= HOME_NAMES):
        raise HiloError(f"{home.root} is neither empty nor a Hilo home.", "Give --home a new or empty folder.")
    if locks.is_held(home.lock_file("daemon")):
        raise BusyError(f"The daemon is running for {home.root}.", "Run `hilo daemon stop`, then restore again.")
    return bool(names)


@contextmanager
def at_rest(home: Home) -> Iterator[None]:
    """Hold every lock, so that no daemon, run or writer is at work in the home when it is swapped."""
    names = ["daemon", "backup", "agents", "settings", *(f"tree-{tree}" for tree in home.tree_ids())]
    files = {*map(home.lock_file, names), *map(home.run_lock, home.agent_names()), *home.root.glob("locks/*.lock")}
    with ExitStack() as stack:
        for file in sorted(files):
            stack.enter_context(locks.hold(file, f"at work in {home.root} ({file.stem})", _LOCK_WAIT_SECONDS))
        yield


def carry_over(old: Home, new: Home) -> None:
    """Copy keys, backups and logs, so that the old home stays whole. Archives are hard links and take no room."""
    for name in _CARRIED_OVER:
        source, target = old.root / name, new.root / name
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target, symlinks=True, copy_function=_link if name == "backups" else shutil.copy2)
        elif os.path.lexists(source):
            shutil.copy2(source, target, follow_symlinks=False)
    # They are copies of the replaced database, and stay with it.
    for file in upgrade_copies.all_files(new) if not new.backups_folder.is_symlink() else ():
        file.unlink()
    try:
        names, wanted = secrets.notify_key_names(old), node_settings(new).notify
    except HiloError:
        return  # the next steps name the keys that are missing
    for url, name in names.items():
        if name in wanted:
            keys.store_key(new, name, url)


def known_copies(home: Home) -> list[Path]:
    """The backups that the old home knows, including later ones that the restored database cannot know."""
    with suppress(sqlite3.Error), closing(database.read_only(home.database_file)) as db:
        return backup_copies.recorded(db)
    return []


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
