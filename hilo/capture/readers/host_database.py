"""Reading a host's SQLite database without changing it or standing in the host's way."""

import os
import sqlite3
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from hilo import clock

Row = dict[str, Any]

_BUSY_SECONDS = 2
_ATTEMPTS = 5
_FILE_CLOCK_TICK_SECONDS = 0.02


def changed_databases(only: Collection[Path] | None) -> list[Path] | None:
    """The databases that these changed paths belong to. `-shm` files do not count: reading changes them too."""
    if only is None:
        return None
    return [Path(os.fspath(path).removesuffix("-wal").removesuffix("-journal")) for path in only]


def database_mark(path: str) -> str:
    files = _files(os.path.realpath(path))
    # Logs are overwritten in place, so a write in the same tick as the last leaves no trace. Let that tick pass.
    if any(abs(clock.now().timestamp() - modified / 1e9) < _FILE_CLOCK_TICK_SECONDS for *_, modified in files.values()):
        time.sleep(_FILE_CLOCK_TICK_SECONDS)
    return str(files)


def _files(path: str) -> dict[str, tuple[int, int, int]]:
    """Inode, size and mtime of a database and its logs. The ctime is left out: it changes when root opens a log."""
    found = {}
    for suffix in ("", "-wal", "-journal"):
        with suppress(OSError):
            status = Path(path + suffix).stat()
            found[suffix] = (status.st_ino, status.st_size, status.st_mtime_ns)
    return found


class HostDatabase:
    """Each query is a transaction of its own, so the host's checkpoints never wait long."""

    def __init__(self, path: str) -> None:
        self.name = path
        self._path = os.path.realpath(path)
        self._connection: sqlite3.Connection | None = None
        self._at_rest: dict[str, tuple[int, int, int]] | None = None

    def rows(self, query: str, *values: object) -> list[Row]:
        for _ in range(_ATTEMPTS):
            try:
                rows = [dict(row) for row in self._connected().execute(query, values)]
            except sqlite3.DatabaseError:
                if self._undisturbed():
                    raise
            else:
                if self._undisturbed():
                    return rows
            self.close()
        raise sqlite3.OperationalError("database is locked")

    def tables(self) -> set[str]:
        return {row["name"] for row in self.rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")}

    def columns(self, table: str, needed: Collection[str], optional: Collection[str] = ()) -> str:
        """A list for SELECT, with NULL for each optional column that this release of the host lacks."""
        present = {row["name"] for row in self.rows("SELECT name FROM pragma_table_info(?)", table)}
        return ", ".join([*needed, *(name if name in present else f"NULL AS {name}" for name in optional)])

    def close(self) -> None:
        """Close the connection. The next query opens another."""
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            self._at_rest = None
            # Even read-only, SQLite would make a log beside a database that has none, and leave it there.
            # So one at rest is read as a plain file, and what was read counts only if it stayed at rest.
            if not (files := _files(self._path)):
                raise FileNotFoundError(self._path)
            self._at_rest = files if len(files) == 1 else None
            address = f"{Path(self._path).as_uri()}?mode=ro{'&immutable=1' if self._at_rest else ''}"
            self._connection = sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
            self._connection.row_factory = sqlite3.Row
            self._connection.text_factory = lambda text: text.decode("utf-8", "replace")
            # Read-only, this only makes an older SQLite pass over definitions that it cannot parse.
            self._connection.execute("PRAGMA writable_schema = ON")
        return self._connection

    def _undisturbed(self) -> bool:
        return self._at_rest is None or self._at_rest == _files(self._path)
