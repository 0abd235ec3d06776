"""The organization database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from hilo.errors import HiloError
from hilo.home import upgrades
from hilo.home.layout import Home

Database = sqlite3.Connection


@contextmanager
def connect(home: Home, wait: float = 60, *, copy_before_upgrade: bool = True) -> Iterator[Database]:
    """Open the database, migrated. Each statement commits by itself; group writes with `transaction`."""
    try:
        # The rollback journal stays: WAL can corrupt under several writers before SQLite 3.51.3.
        with closing(sqlite3.connect(home.database_file, timeout=wait, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
            if upgrades.missing(upgrades.applied(db)):
                upgrades.upgrade(home, db, wait, copy_before_upgrade)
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
