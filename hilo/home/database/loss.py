"""Telling a database that was deleted, emptied, cut short or replaced by an older copy from a new one."""

import os
import re
import shlex
import sqlite3
from pathlib import Path

from hilo.errors import HiloError
from hilo.home.database import serial, upgrade_copies
from hilo.home.database.serial import SerialFile
from hilo.home.layout import Home

_OLDER = "it is an older copy than the one that this home last used"
_ACCEPT = "hilo init --accept-loss"
_STAMP = re.compile(r"\d{8}T\d{6}Z")


class LostDatabaseError(HiloError):
    def __init__(self, home: Home, reason: str) -> None:
        self.is_older = reason == _OLDER
        what = "this copy" if self.is_older else "the notes alone"
        if archives := _archives(home):
            self.command = f"hilo restore {shlex.quote(str(archives[-1]))}"
            next_step = f"Stop the daemon and run `{self.command}`, or go on with {what} by `{_ACCEPT}`."
        else:
            self.command = _ACCEPT
            next_step = (
                f"Run `hilo restore ARCHIVE` if you keep backups elsewhere, or go on with {what} by `{_ACCEPT}`."
            )
            if copies := upgrade_copies.whole_copies(home):
                next_step += f" To keep what it held before the last upgrade, first copy {copies[-1]} over it."
        super().__init__(f"Cannot use {home.database_file}: {reason}.", next_step)


def check_exists(home: Home, file: SerialFile) -> None:
    """Refuse a missing database before SQLite would make an empty one in its place."""
    if not home.database_file.exists() and _was_used(home, file.read()):
        raise LostDatabaseError(home, "it is missing")


def check(home: Home, db: sqlite3.Connection, file: SerialFile, has_tables: bool) -> None:
    """Refuse an empty, cut or older database. The caller's read transaction keeps commits from between the checks."""
    kept, found = file.read(), serial.of_database(db)
    if not has_tables:
        if _was_used(home, kept):
            raise LostDatabaseError(home, "it is empty, though this home has been used")
        return
    pages, page_bytes = (db.execute(f"PRAGMA {it}").fetchone()[0] for it in ("page_count", "page_size"))
    # SQLite itself notices only whole pages that are missing.
    if home.database_file.stat().st_size < pages * page_bytes:
        raise LostDatabaseError(home, "it is cut short")
    # The count is read twice, since the first read may have met a half-done write.
    if kept is not None and found < kept and found < (file.read() or 0):
        raise LostDatabaseError(home, _OLDER)
    if kept is None and not found and _predates_a_backup(home, db):
        raise LostDatabaseError(home, _OLDER)
    if kept is None or kept < found:
        file.write(found)


def _was_used(home: Home, kept: int | None) -> bool:
    """Whether the home once had a database. Settings or notes placed before the first `hilo init` do not count."""
    if (kept or 0) > 0 or any(home.agents_folder.glob("*/runtime")):
        return True
    return home.config_file.exists() and bool(home.agent_names() or _archives(home))


def _predates_a_backup(home: Home, db: sqlite3.Connection) -> bool:
    """Spot an older copy in a home with no count yet: a database records each archive before that is written."""
    if not (archives := _archives(home)):
        return False
    known = [_stamp(Path(os.fsdecode(path))) for (path,) in db.execute("SELECT path FROM backup_copies")]
    (revised,) = db.execute("SELECT coalesce(strftime('%Y%m%dT%H%M%SZ', max(at)), '') FROM revisions").fetchone()
    return _stamp(archives[-1]) > max([revised, *known])


def _archives(home: Home) -> list[Path]:
    """The home's own archives, oldest first."""
    found = filter(_stamp, home.backups_folder.glob("hilo-*.tar.gz"))
    return sorted(found, key=lambda file: (_stamp(file), file.stat().st_mtime_ns))


def _stamp(file: Path) -> str:
    return found[0] if (found := _STAMP.search(file.name)) else ""
