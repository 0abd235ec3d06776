"""Where the backups of this home lie, so that a purge can name every one."""

import os
from collections.abc import Iterable
from pathlib import Path

from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home


def archives(home: Home) -> list[Path]:
    """The copies that still exist: archives, wherever they were written, and homes that a restore kept aside."""
    with database.connect(home) as db:
        known = {*recorded(db), *home.backups_folder.resolve().glob("*.tar.gz")}
    return sorted(filter(os.path.exists, known))


def recorded(db: Database) -> list[Path]:
    return [Path(os.fsdecode(path)) for (path,) in db.execute("SELECT path FROM backup_copies")]


def record(db: Database, paths: Iterable[Path]) -> None:
    with database.transaction(db):
        db.executemany("INSERT OR IGNORE INTO backup_copies VALUES (?)", [(os.fsencode(path),) for path in paths])


def drop(db: Database, path: Path) -> None:
    db.execute("DELETE FROM backup_copies WHERE path = ?", (os.fsencode(path),))
