"""The copies of the database that upgrades leave in backups/."""

import itertools
import re
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.home.files import make_folder, sync
from hilo.home.layout import Home

DAYS_KEPT = 14
_PARTIAL = ".before-upgrade.partial"
_NAME = re.compile(r"before-upgrade-(\d{8}T\d{6}Z)(?:-\d+)?\.sqlite3")
_STAMP = "%Y%m%dT%H%M%SZ"


def whole_copies(home: Home) -> list[Path]:
    return sorted(it for it in home.backups_folder.glob("before-upgrade-*") if _NAME.fullmatch(it.name))


def all_files(home: Home) -> list[Path]:
    """Every file that may hold a copy's text: the copies, their journals, and a copy that was cut off."""
    return sorted([*home.backups_folder.glob("before-upgrade-*.sqlite3*"), *home.backups_folder.glob(f"{_PARTIAL}*")])


def take(home: Home) -> Path:
    """Make an owner-only copy, which gets its name only once it is whole. The caller holds the upgrade lock."""
    make_folder(home.backups_folder)
    partial, stem = home.backups_folder / _PARTIAL, f"before-upgrade-{clock.now():{_STAMP}}"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}.sqlite3" for number in itertools.count(1))
    file = next(it for it in map(partial.with_name, names) if not it.exists())
    try:
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        # SQLite does the reading: closing any other descriptor of the file would drop this process's locks on it.
        with closing(sqlite3.connect(home.database_file)) as source, closing(sqlite3.connect(partial)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            source.backup(copy)
        sync(partial)
        partial.rename(file)
    finally:
        partial.unlink(missing_ok=True)
    sync(file.parent)
    return file


def remove_partial(home: Home) -> None:
    (home.backups_folder / _PARTIAL).unlink(missing_ok=True)


def remove_expired(home: Home) -> None:
    oldest_kept = f"before-upgrade-{clock.now() - timedelta(days=DAYS_KEPT):{_STAMP}}"
    for file in whole_copies(home):
        if file.name < oldest_kept:
            file.unlink(missing_ok=True)
