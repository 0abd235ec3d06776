"""How the latest backup went, and when the daily one was last tried."""

from datetime import timedelta

from hilo import clock
from hilo.home import failures
from hilo.home.database import Database, transaction
from hilo.home.failures import BACKUP_ARCHIVE, BACKUP_COMMAND, DAILY_BACKUP

_UNFINISHED = "The daily backup was cut off before it finished. Run `hilo backup`."
# A killed backup cannot record its failure, so one that began this long ago counts as cut off.
_PATIENCE = timedelta(hours=2)
_SUBJECTS = (BACKUP_ARCHIVE, BACKUP_COMMAND, DAILY_BACKUP)


def last_daily_attempt(db: Database) -> str:
    return str(db.execute("SELECT attempted_at FROM daily_backup").fetchone()[0])


def current_failure(db: Database) -> str | None:
    """Why the latest backup or its command failed, until one succeeds."""
    return next(filter(None, (failures.current(db, subject, _PATIENCE) for subject in _SUBJECTS)), None)


def note_daily_start(db: Database) -> None:
    with transaction(db):
        db.execute("UPDATE daily_backup SET attempted_at = ?", (clock.stamp(),))
        failures.clear(db, DAILY_BACKUP)
        failures.note(db, DAILY_BACKUP, _UNFINISHED, passing=True)


def note_archive(db: Database, error: str | None) -> None:
    with transaction(db):
        failures.clear(db, DAILY_BACKUP)
        failures.settle(db, BACKUP_ARCHIVE, error)


def forget(db: Database) -> None:
    """Clear the outcomes in a restored database. It was copied during a backup, which would look cut off."""
    db.execute("UPDATE daily_backup SET attempted_at = ''")
    failures.clear(db, *_SUBJECTS)
