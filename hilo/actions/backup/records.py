"""What the database remembers of backups: where they are, and how the latest went."""

from datetime import timedelta
from typing import Literal

from hilo import clock
from hilo.home import database
from hilo.home.database import Database

Step = Literal["daily", "archive", "command"]

UNFINISHED = "The daily backup was cut off before it finished. Run `hilo backup`."
# A killed backup cannot record its failure, so one that began this long ago counts as cut off.
_PATIENCE = timedelta(hours=2)


def last_daily_attempt(db: Database) -> str:
    row = db.execute("SELECT at FROM backup_steps WHERE step = 'daily'").fetchone()
    return str(row[0]) if row else ""


def standing_failure(db: Database) -> str | None:
    """Why the latest backup or its command failed, until one succeeds."""
    row = db.execute(
        "SELECT error FROM backup_steps WHERE error IS NOT NULL AND (step <> 'daily' OR at < ?) ORDER BY step",
        (clock.stamp(clock.now() - _PATIENCE),),
    ).fetchone()
    return str(row[0]) if row else None


def note_step(db: Database, step: Step, error: str | None) -> None:
    storable = error and error.encode(errors="replace").decode()
    with database.transaction(db):
        db.execute("INSERT OR REPLACE INTO backup_steps VALUES (?, ?, ?)", (step, clock.stamp(), storable))
        if step == "archive":
            db.execute("UPDATE backup_steps SET error = NULL WHERE step = 'daily'")


def forget_steps(db: Database) -> None:
    db.execute("DELETE FROM backup_steps")
