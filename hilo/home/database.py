"""The organization database. Each package keeps its tables in `migrations/NNN_name.sql`; this module runs them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.layout import Home

Database = sqlite3.Connection


@contextmanager
def connect(home: Home, wait: float = 60) -> Iterator[Database]:
    """Open the database, migrated. Each statement commits by itself; group writes with `transaction`."""
    try:
        # The rollback journal stays: WAL can corrupt under several writers before SQLite 3.51.3.
        with closing(sqlite3.connect(home.database_file, timeout=wait, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            if _missing_migrations(db):
                with locks.hold(home.lock_file("migrate"), "upgrading the database"):
                    home.database_file.chmod(0o600)
                    _migrate(db)
            yield db
    except sqlite3.DatabaseError as error:
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        raise HiloError(
            f"Cannot use {home.database_file}: {error}.",
            "Check the disk's free space and the file's permissions; if it is damaged, put back a copy.",
        ) from error


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """All or nothing. An inner use joins the outer one."""
    if db.in_transaction:
        yield
        return
    # Taking the write lock first lets writers queue; upgrading from a read lock would fail at once.
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@cache
def _migrations() -> dict[str, Path]:
    files = Path(__file__).parent.parent.glob("*/migrations/[0-9][0-9][0-9]_*.sql")
    return {f"{file.parent.parent.name}/{file.stem}": file for file in files}


def _missing_migrations(db: Database) -> list[str]:
    started = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchone()
    applied = {name for (name,) in db.execute("SELECT name FROM migrations")} if started else set()
    if applied - _migrations().keys():
        raise HiloError(
            "This home was written by a newer Hilo.",
            "Upgrade Hilo to open it. If you just did, restart this program or session.",
        )
    return sorted(_migrations().keys() - applied)


def _migrate(db: Database) -> None:
    """All in one transaction, since each commit waits for the disk several times."""
    if not (names := _missing_migrations(db)):
        return
    scripts = [_migrations()[name].read_text(encoding="utf-8") for name in names]
    with db:
        start = "BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)"
        db.executescript("\n;".join([start, *scripts]))
        db.executemany("INSERT INTO migrations VALUES (?)", [(name,) for name in names])
