"""The inbox's entries that a `notify` target has not taken yet."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from hilo import clock
from hilo.home import failures
from hilo.home.database import Database

_RETRY_AFTER = timedelta(minutes=15)


@dataclass(frozen=True)
class Sending:
    entry: int
    digest: str
    title: str
    body: str


def digest_of(target: str) -> str:
    """A target is stored as a digest, since its URL may hold a token."""
    return hashlib.sha256(target.encode()).hexdigest()[:16]


def add(db: Database, entry: int | None, targets: Iterable[str]) -> None:
    db.executemany("INSERT INTO outbox (entry, target) VALUES (?, ?)", {(entry, digest_of(it)) for it in targets})


def waiting(db: Database) -> list[Sending]:
    rows = db.execute("SELECT entry, target, title, body FROM outbox JOIN inbox ON entry = id ORDER BY id")
    return [Sending(*row) for row in rows]


def is_due(db: Database) -> bool:
    before = clock.stamp(clock.now() - _RETRY_AFTER)
    return db.execute("SELECT 1 FROM outbox WHERE coalesce(tried_at, '') < ?", (before,)).fetchone() is not None


def postpone(db: Database, sending: Sending, error: str) -> None:
    failures.note(db, failures.DELIVERY, error)
    tried = (clock.stamp(), sending.entry, sending.digest)
    db.execute("UPDATE outbox SET tried_at = ? WHERE entry = ? AND target = ?", tried)


def remove(db: Database, sending: Sending) -> None:
    db.execute("DELETE FROM outbox WHERE entry = ? AND target = ?", (sending.entry, sending.digest))
    _clear_failure_if_none_waits(db)


def drop_reports(db: Database) -> None:
    db.execute("DELETE FROM outbox WHERE entry IN (SELECT id FROM inbox WHERE kind = 'report')")
    _clear_failure_if_none_waits(db)


def _clear_failure_if_none_waits(db: Database) -> None:
    if not db.execute("SELECT 1 FROM outbox WHERE tried_at IS NOT NULL").fetchone():
        failures.clear(db, failures.DELIVERY)
