"""The one store of failures in background work. Each is kept until that work next succeeds, so that none is silent."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.errors import BusyError, HiloError, UnreachableError
from hilo.home import database
from hilo.home.database import Database, DiskError
from hilo.home.layout import Home

# A subject names the work that failed. Subjects are stored, so a change needs a migration.
LISTENING, SYNCING, ORPHANS, UPDATING, DELIVERY = "@listen", "@sync", "@orphans", "@update", "@delivery"
BACKUP_ARCHIVE, BACKUP_COMMAND, DAILY_BACKUP = "@backup archive", "@backup command", "@backup daily"
# A laptop is often away from its main node for a working day.
_PATIENCE = timedelta(hours=12)


@dataclass(frozen=True)
class Streak:
    times: int
    latest: str


def sending(agent: str) -> str:
    return f"@send {agent}"


def indexing(agent: str) -> str:
    return f"@index {agent}"


def deciding(agent: str) -> str:
    return f"@decide {agent}"


@contextmanager
def kept(home: Home, subject: str) -> Iterator[None]:
    """Record the block's error and raise it again, or clear the subject if the block succeeds."""
    try:
        yield
    except HiloError as error:
        with database.connect(home) as db:
            note(db, subject, str(error), passing=isinstance(error, UnreachableError | BusyError))
        raise
    with database.connect(home) as db:
        clear(db, subject)


def note(db: Database, subject: str, error: str, passing: bool = False) -> None:
    """A `passing` failure is one that waiting may mend. The time of the first failure stays."""
    db.execute(
        "INSERT INTO failures (subject, at, error, passing) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET error = excluded.error, passing = excluded.passing WHERE error <> excluded.error",
        (subject, clock.stamp(), error.encode(errors="replace").decode(), passing),
    )


def count(db: Database, subject: str, error: str) -> None:
    """Like `note`, for work whose failure matters only when it repeats."""
    with database.transaction(db):
        db.execute("UPDATE failures SET times = times + 1 WHERE subject = ?", (subject,))
        note(db, subject, error)


def clear(db: Database, *subjects: str) -> None:
    for subject in subjects:
        # Reading first spares the usual success a wait for the write lock.
        if streak(db, subject):
            db.execute("DELETE FROM failures WHERE subject = ?", (subject,))


def settle(db: Database, subject: str, error: str | None) -> None:
    """Record how the work ended. No error means success."""
    if error:
        note(db, subject, error)
    else:
        clear(db, subject)


def current(db: Database, subject: str, patience: timedelta = _PATIENCE) -> str | None:
    """The error to tell the owner. A passing failure counts only once it has lasted for `patience`."""
    row = db.execute(
        "SELECT error FROM failures WHERE subject = ? AND (NOT passing OR at < ?)",
        (subject, clock.stamp(clock.now() - patience)),
    ).fetchone()
    return str(row[0]) if row else None


def streak(db: Database, subject: str) -> Streak | None:
    row = db.execute("SELECT times, error FROM failures WHERE subject = ?", (subject,)).fetchone()
    return Streak(*row) if row else None


def forget_agent(home: Home, db: Database, agent: str) -> None:
    clear(db, sending(agent), indexing(agent), deciding(agent))
    _clear_capture_fault(home, agent)


@contextmanager
def capture_fault_kept(home: Home, agent: str, clears: bool) -> Iterator[None]:
    """The database cannot record a fault of its own disk. A file can: even a full disk has room for an empty one."""
    file = _fault_file(home, agent)
    try:
        yield
    except (DiskError, OSError) as error:
        with suppress(OSError):
            file.touch(mode=0o600)
            file.write_bytes(str(error).encode(errors="replace"))
        raise
    if clears:
        _clear_capture_fault(home, agent)


def capture_fault(home: Home, agent: str) -> str | None:
    try:
        return _fault_file(home, agent).read_text(encoding="utf-8", errors="replace") or "The disk is full. Make room."
    except FileNotFoundError:
        return None


def _clear_capture_fault(home: Home, agent: str) -> None:
    if (file := _fault_file(home, agent)).exists():
        file.unlink(missing_ok=True)


def _fault_file(home: Home, agent: str) -> Path:
    return home.lock_file(f"capture-{agent}").with_suffix(".fault")
