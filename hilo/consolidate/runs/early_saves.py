"""Marks: prompts that were judged worth saving, so that their conversations need not wait for the night.

A hook runs before its prompt is in the transcript. So a mark holds a time, and is attached to its message later.
From then on the message's own state says whether the mark still waits.
"""

from datetime import datetime, timedelta

from hilo import clock
from hilo.home.database import Database

WAITING_CONVERSATIONS = (
    "SELECT marks.conversation FROM marks JOIN messages ON seq = message"
    " WHERE marks.agent = :agent AND state = 'pending'"
)
# A host dates a message a little before it calls the hook.
_EARLIEST = timedelta(seconds=5)
_SURELY_WRITTEN = timedelta(minutes=1)
_GIVEN_UP = timedelta(hours=2)
_SAID = "SELECT seq FROM messages WHERE agent = ? AND conversation = ? AND role = 'user'"


def add(db: Database, agent: str, conversation: str, at: datetime, scope: str, message: int | None = None) -> None:
    db.execute(
        "INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)",
        (agent, conversation, clock.stamp(at), scope, message),
    )


def attach(db: Database, agent: str) -> None:
    """Attach loose marks to their messages, and drop the marks of finished messages. Call this after a capture."""
    now = clock.now()
    loose = db.execute("SELECT conversation, at FROM marks WHERE agent = ? AND message IS NULL", (agent,)).fetchall()
    for conversation, stamp in loose:
        at, whose = datetime.fromisoformat(stamp), (agent, conversation)
        nearest = f"{_SAID} AND at >= ? ORDER BY abs(julianday(at) - julianday(?)), seq LIMIT 1"
        found = db.execute(nearest, (*whose, clock.stamp(at - _EARLIEST), stamp)).fetchone()
        if not found and now - at > _SURELY_WRITTEN:  # the host's clock may differ from Hilo's
            found = db.execute(f"{_SAID} ORDER BY at DESC, seq DESC LIMIT 1", whose).fetchone()
        mark = "agent = ? AND conversation = ? AND at = ?"
        if found:
            db.execute(f"UPDATE marks SET message = ? WHERE {mark}", (found[0], *whose, stamp))
        elif now - at > _GIVEN_UP:
            db.execute(f"DELETE FROM marks WHERE {mark}", (*whose, stamp))
    db.execute(
        "DELETE FROM marks WHERE agent = ?"
        " AND (SELECT state FROM messages WHERE seq = message) IN ('covered', 'skipped')",
        (agent,),
    )


def oldest_waiting(db: Database, agent: str) -> str | None:
    oldest: str | None = db.execute(
        "SELECT min(marks.at) FROM marks LEFT JOIN messages ON seq = message"
        " WHERE marks.agent = ? AND (message IS NULL OR state = 'pending')",
        (agent,),
    ).fetchone()[0]
    return oldest


def scope_of(db: Database, message: int) -> str | None:
    row = db.execute("SELECT scope FROM marks WHERE message = ?", (message,)).fetchone()
    return str(row[0]) if row else None


def forget_conversation(db: Database, agent: str, conversation: str) -> None:
    db.execute("DELETE FROM marks WHERE agent = ? AND conversation = ?", (agent, conversation))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM marks WHERE agent = ?", (agent,))
