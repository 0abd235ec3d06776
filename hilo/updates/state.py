"""When the daemon next looks at the channel. It asks at every tick, so this loads nothing of the updater."""

import sys
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.home.database import Database

DAILY, SOON = timedelta(days=1), timedelta(hours=1)


def update_lock() -> Path:
    """Of the environment, which several homes may share."""
    return Path(sys.prefix, ".hilo-update.lock")


def is_due(db: Database) -> bool:
    """A time more than a day ahead means that the clock was set back."""
    waiting = "SELECT 1 FROM updates WHERE next_check > ? AND next_check <= ?"
    return not db.execute(waiting, (clock.stamp(), clock.stamp(clock.now() + DAILY))).fetchone()


def check_again(db: Database, after: timedelta) -> None:
    db.execute("UPDATE updates SET next_check = ?", (clock.stamp(clock.now() + after),))
