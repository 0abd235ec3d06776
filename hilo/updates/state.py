"""What updates remember: the next check, and a refused release. The daemon imports only this light module."""

import sys
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.home.database import Database

DAILY, SOON = timedelta(days=1), timedelta(hours=1)


def update_lock() -> Path:
    """The lock lies in the Python environment, since several homes may share that."""
    return Path(sys.prefix, ".hilo-update.lock")


def is_due(db: Database) -> bool:
    """Whether to check the channel now. A next check more than a day ahead means that the clock was set back."""
    waiting = "SELECT 1 FROM updates WHERE next_check > ? AND next_check <= ?"
    return not db.execute(waiting, (clock.stamp(), clock.stamp(clock.now() + DAILY))).fetchone()


def check_again(db: Database, after: timedelta) -> None:
    db.execute("UPDATE updates SET next_check = ?", (clock.stamp(clock.now() + after),))


def refuse(db: Database, fingerprint: str, fault: str) -> None:
    db.execute("UPDATE updates SET refused = ?, refusal = ?", (fingerprint, fault))


def refusal_of(db: Database, fingerprint: str) -> str | None:
    """Why this release failed its health check, if it was the last one to fail."""
    row = db.execute("SELECT refusal FROM updates WHERE refused = ?", (fingerprint,)).fetchone()
    return str(row[0]) if row else None
