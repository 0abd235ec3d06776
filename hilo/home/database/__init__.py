"""The organization database."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.database import loss, serial, upgrades
from hilo.home.database.loss import LostDatabaseError
from hilo.home.database.serial import SerialFile
from hilo.home.layout import Home

Database = sqlite3.Connection

_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class DiskError(HiloError):
    """The disk refuses the database's reads or writes, so the database cannot record this failure."""


class _Counted(sqlite3.Connection):
    serial_file: SerialFile


@contextmanager
def connect(home: Home, wait: float = 60, *, copy_before_upgrade: bool = True) -> Iterator[Database]:
    """Open the database, migrated. Each statement commits by itself; group writes with `transaction`."""
    with _opened(home, wait) as db:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")
        if upgrades.missing(_checked_migrations(home, db)):
            upgrades.upgrade(home, db, wait, copy_before_upgrade)
        yield db


def loss_of(home: Home) -> LostDatabaseError | None:
    """How the database is gone, damaged or out of date, if it is. Nothing is upgraded."""
    try:
        with _opened(home, 60) as db:
            _checked_migrations(home, db)
    except LostDatabaseError as loss:
        return loss
    return None


def read_only(file: Path) -> Database:
    """Open a database with no check and no upgrade, as for a home that a restore replaces."""
    return sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)


def create(home: Home) -> None:
    """Make a new database in place of a lost one."""
    with closing(sqlite3.connect(home.database_file, isolation_level=None)) as db:
        upgrades.upgrade(home, db, 60, keeps_copy=False)


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    """Commit all of the block's writes or none. A nested transaction joins the outer one."""
    if db.in_transaction:
        yield
        return
    # Taking the write lock first lets writers queue; upgrading from a read lock would fail at once.
    db.execute("BEGIN IMMEDIATE")
    changes = db.total_changes
    with db:
        yield
        reached = serial.advance(db) if db.total_changes != changes else None
    if reached and isinstance(db, _Counted):
        db.serial_file.write(reached)


@contextmanager
def _opened(home: Home, wait: float) -> Iterator[_Counted]:
    try:
        with closing(SerialFile(home)) as serial_file:
            loss.check_exists(home, serial_file)
            # The rollback journal stays: WAL can corrupt under several writers before SQLite 3.51.3.
            db = sqlite3.connect(home.database_file, timeout=wait, isolation_level=None, factory=_Counted)
            with closing(db):
                db.serial_file = serial_file
                yield db
    except sqlite3.DatabaseError as error:
        if type(error) is sqlite3.DatabaseError and _name(error) in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise LostDatabaseError(home, f"it is damaged ({error})") from error
        if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
            raise
        raise (DiskError if _name(error) in _DISK_FAULTS else HiloError)(
            f"Cannot use {home.database_file}: {error}.", "Check the disk's free space and the file's permissions."
        ) from error


def _checked_migrations(home: Home, db: _Counted) -> set[str]:
    db.execute("BEGIN")
    with db:
        applied = upgrades.applied(db)
        loss.check(home, db, db.serial_file, has_tables=bool(applied))
    return applied


def _name(error: sqlite3.Error) -> str:
    """SQLite's name for the error, without the suffix of an extended code."""
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
