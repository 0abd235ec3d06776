"""What is kept of each agent's formation: its last start, and how often the decision model has failed in a row."""

from dataclasses import dataclass

from hilo import clock
from hilo.home.database import Database


@dataclass(frozen=True)
class Failures:
    count: int
    latest: str


def note_start(db: Database, agent: str) -> None:
    db.execute(
        "INSERT INTO formation_states (agent, started_at) VALUES (?, ?)"
        " ON CONFLICT DO UPDATE SET started_at = excluded.started_at",
        (agent, clock.stamp()),
    )


def last_start(db: Database, agent: str) -> str:
    """When formation last started, or an empty string if it never has."""
    row = db.execute("SELECT coalesce(max(started_at), '') FROM formation_states WHERE agent = ?", (agent,))
    return str(row.fetchone()[0])


def note_failure(db: Database, agent: str, error: str) -> None:
    db.execute(
        "INSERT INTO formation_states (agent, error, errors) VALUES (?, ?, 1)"
        " ON CONFLICT DO UPDATE SET error = excluded.error, errors = errors + 1",
        (agent, error),
    )


def clear_failures(db: Database, agent: str) -> None:
    db.execute("UPDATE formation_states SET error = NULL, errors = 0 WHERE agent = ? AND errors", (agent,))


def failures(db: Database, agent: str, at_least: int) -> Failures | None:
    row = db.execute(
        "SELECT errors, error FROM formation_states WHERE agent = ? AND errors >= ?", (agent, at_least)
    ).fetchone()
    return Failures(*row) if row else None


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM formation_states WHERE agent = ?", (agent,))
