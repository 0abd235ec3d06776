"""Failures of background work, kept until it next succeeds, so that none is silent."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from hilo import clock
from hilo.errors import BusyError, HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.home.main_node import UnreachableError

LISTENING, SYNCING, ORPHANS, UPDATING = "@listen", "@sync", "@orphans", "@update"
# A laptop is often away from its main node for a working day.
_PATIENCE = timedelta(hours=12)


def sending(agent: str) -> str:
    return f"@send {agent}"


@contextmanager
def kept(home: Home, subject: str) -> Iterator[None]:
    try:
        yield
    except HiloError as error:
        with database.connect(home) as db:
            note(db, subject, str(error), passing=isinstance(error, UnreachableError | BusyError))
        raise
    with database.connect(home) as db:
        clear(db, subject)


def note(db: Database, subject: str, error: str, passing: bool = False) -> None:
    db.execute(
        "INSERT INTO failures VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET error = excluded.error, passing = excluded.passing WHERE error <> excluded.error",
        (subject, clock.stamp(), error, passing),
    )


def clear(db: Database, subject: str) -> None:
    if db.execute("SELECT 1 FROM failures WHERE subject = ?", (subject,)).fetchone():
        db.execute("DELETE FROM failures WHERE subject = ?", (subject,))


def standing(db: Database, subject: str) -> str | None:
    """One that waiting may mend counts only once it has lasted."""
    row = db.execute(
        "SELECT error FROM failures WHERE subject = ? AND (NOT passing OR at < ?)",
        (subject, clock.stamp(clock.now() - _PATIENCE)),
    ).fetchone()
    return str(row[0]) if row else None
