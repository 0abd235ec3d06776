"""Going on without a backup, after the database was lost or replaced by an older copy."""

import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hilo import clock
from hilo.actions.backup.snapshot import damage_of
from hilo.errors import HiloError
from hilo.home import database, locks
from hilo.home.database import upgrades
from hilo.home.database.serial import SerialFile
from hilo.home.files import make_folder
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.changes import ADOPTION
from hilo.memory.history import ledger


@dataclass(frozen=True)
class AcceptedLoss:
    database: Literal["sound", "older", "new"]
    # Where a damaged file went.
    set_aside: Path | None = None


def accept_loss(home: Home) -> AcceptedLoss:
    """Go on with the database that is left, however old, or a new one if it cannot be read. No note changes."""
    with locks.changing_settings(home):
        loss, is_readable = database.loss_of(home), _is_readable(home)
        if is_readable and not loss:
            return AcceptedLoss("sound")
        with closing(SerialFile(home)) as serial_file:
            serial_file.write(0)
        aside = None if is_readable else _set_aside(home)
        if not is_readable:
            database.create(home)
    with database.connect(home) as db:
        for tree_id in home.tree_ids():
            # Status names a tree that is out of reach, and its notes join history when it is back.
            with suppress(HiloError), revisions.writing(home, db, [tree_id]) as trees:
                ledger.notice_hand_edits(db, trees[tree_id], ADOPTION)
    return AcceptedLoss("older" if is_readable else "new", aside)


def _is_readable(home: Home) -> bool:
    if not home.database_file.exists():
        return False
    try:
        with closing(sqlite3.connect(home.database_file, timeout=60)) as db:
            is_whole = home.database_file.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0] == 0
            return is_whole and bool(upgrades.applied(db)) and not damage_of(db)
    except sqlite3.OperationalError as error:  # locked or barred, which is no damage
        raise HiloError(f"Cannot read {home.database_file}: {error}.", "Nothing was changed; try again.") from None
    except sqlite3.DatabaseError:
        return False


def _set_aside(home: Home) -> Path | None:
    """Move the damaged database to backups/, with its journal, which SQLite would play into the new database."""
    make_folder(home.backups_folder)
    aside = home.backups_folder / f"damaged-{clock.now():%Y%m%dT%H%M%S.%f}.sqlite3"
    for suffix in ("-journal", ""):
        if (file := Path(f"{home.database_file}{suffix}")).exists() and file.stat().st_size:
            file.rename(f"{aside}{suffix}")
    return aside if aside.exists() else None
