"""Bringing a database up to date.

Each package keeps its tables in `migrations/NNN_name.sql`, or in `migrations/NNN_name.py` with `def migrate(db)`.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.database import upgrade_copies
from hilo.home.layout import Home

_WAIT_FOR_OTHERS_MS = 60_000
_SUFFIXES = (".sql", ".py")
_MOST_FREE_SHARE = 0.25


@cache
def migrations() -> dict[str, Path]:
    """Every migration's file, by its recorded name. Migrations run in the order of those names."""
    # Every command and hook comes here, and a glob would take ten times as long.
    root = Path(__file__).parents[2]
    packages = (it.name for it in os.scandir(root) if os.access(f"{it.path}/migrations", os.F_OK))
    files = ((package, file) for package in packages for file in (root / package / "migrations").iterdir())
    return {f"{package}/{it.stem}": it for package, it in files if it.name[:3].isdecimal() and it.suffix in _SUFFIXES}


def applied(db: sqlite3.Connection) -> set[str]:
    started = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchone()
    return {name for (name,) in db.execute("SELECT name FROM migrations")} if started else set()


def missing(done: set[str]) -> list[str]:
    if done - migrations().keys():
        raise HiloError(
            "This home was written by a newer Hilo.",
            "Upgrade Hilo to open it. If you just did, restart this program or session.",
        )
    return sorted(migrations().keys() - done)


def upgrade(home: Home, db: sqlite3.Connection, wait: float, keeps_copy: bool) -> None:
    """Apply the missing migrations. `wait` limits only the wait for another process's upgrade."""
    with locks.hold(home.lock_file("migrate"), "upgrading the database", wait):
        if not missing(applied(db)):
            return
        try:
            with _unhurried(db):
                home.database_file.chmod(0o600)
                _migrate(home, db, keeps_copy)
                shrink(db)
        except OSError as error:
            raise HiloError(
                f"Cannot upgrade {home.database_file}: {error.strerror or error}.",
                f"Nothing was changed. Check the free space and the permissions of {home.backups_folder}.",
            ) from error


def shrink(db: sqlite3.Connection) -> None:
    """Give the disk back the file's free pages, if they are many. A busy or full disk leaves them for next time."""
    free, pages = (db.execute(f"PRAGMA {it}").fetchone()[0] for it in ("freelist_count", "page_count"))
    if free > pages * _MOST_FREE_SHARE:
        with suppress(sqlite3.OperationalError):
            db.execute("VACUUM")


@contextmanager
def _unhurried(db: sqlite3.Connection) -> Iterator[None]:
    """Suspend a hook's short timeout and alarm. They would abort a long upgrade, which each hook would begin again."""
    import signal

    (wait_ms,) = db.execute("PRAGMA busy_timeout").fetchone()
    db.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_OTHERS_MS}")
    seconds_left = signal.alarm(0)
    try:
        yield
    finally:
        signal.alarm(seconds_left)
        db.execute(f"PRAGMA busy_timeout = {wait_ms}")


def _migrate(home: Home, db: sqlite3.Connection, keeps_copy: bool) -> None:
    """Migrate in one transaction, begun before the safety copy so that no write falls between the two."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        done, copy = applied(db), None
        if done and keeps_copy:
            _remove_copies_of_failed_tries(home, done)
            _check_room(home)
            copy = upgrade_copies.take(home)
        try:
            db.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
            for name in missing(done):
                _run(db, migrations()[name])
                db.execute("INSERT INTO migrations VALUES (?)", (name,))
        except Exception:
            if copy:
                copy.unlink()
            raise


def _remove_copies_of_failed_tries(home: Home, done: set[str]) -> None:
    upgrade_copies.remove_partial(home)
    for file in upgrade_copies.whole_copies(home):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as copy:
            if applied(copy) == done:
                file.unlink()


def _check_room(home: Home) -> None:
    """Require room for the copy and the journal. Otherwise every hook would fill the disk and then give up."""
    import shutil

    needed, free = 2 * home.database_file.stat().st_size, shutil.disk_usage(home.root).free
    if needed > free:
        raise HiloError(
            f"Upgrading {home.database_file} needs {needed:,} bytes, and its disk has room for {free:,}.",
            "Nothing was changed; make room, then try again.",
        )


def _run(db: sqlite3.Connection, file: Path) -> None:
    # `executescript` and `with db` commit, which would leave half an upgrade behind.
    db.set_authorizer(lambda action, *_: sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else 0)
    try:
        if file.suffix == ".py":
            import runpy

            runpy.run_path(str(file))["migrate"](db)
        else:
            for statement in _statements(file.read_text(encoding="utf-8")):
                db.execute(statement)
    finally:
        db.set_authorizer(None)


def _statements(script: str) -> Iterator[str]:
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
