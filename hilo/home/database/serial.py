"""The database counts its transactions, and a file apart from it keeps the count. An older copy shows by a lower one.

The file is written after each commit and never synced, so a crash can only leave it behind, which is harmless.
"""

import os
import sqlite3
import time
from contextlib import suppress

from hilo.home.layout import Home

_WIDTH = 48


def of_database(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def advance(db: sqlite3.Connection) -> int:
    """Count the open transaction. The count lies on the page that every commit writes anyway."""
    db.execute(f"PRAGMA user_version = {(serial := of_database(db) + 1)}")
    return serial


class SerialFile:
    """The file that keeps the count. It stays open, so a process that outlives a restore writes to the old home's."""

    def __init__(self, home: Home) -> None:
        self._descriptor: int | None = None
        with suppress(OSError):  # a full or read-only disk must not keep the database from being read
            home.serial_file.parent.mkdir(mode=0o700, exist_ok=True)
            self._descriptor = os.open(home.serial_file, os.O_RDWR | os.O_CREAT, 0o600)

    def read(self) -> int | None:
        """The count that the database has surely reached. None if Hilo has not kept one here."""
        if self._descriptor is None:
            return None
        try:
            serial, inode = map(int, os.pread(self._descriptor, _WIDTH, 0).split())
        except ValueError:
            return None
        status = os.fstat(self._descriptor)
        if inode != status.st_ino:
            return 0  # the home was copied, perhaps while in use, and the database may have been copied first
        # A power cut can take back the last commit.
        return serial - (status.st_mtime < time.time() - time.monotonic())

    def write(self, serial: int) -> None:
        """Overwrite the count in place and at a fixed width, which needs no free room on the disk."""
        if self._descriptor is not None:
            with suppress(OSError):
                os.pwrite(self._descriptor, f"{serial} {os.fstat(self._descriptor).st_ino}".ljust(_WIDTH).encode(), 0)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
