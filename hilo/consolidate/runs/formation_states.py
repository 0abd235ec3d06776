"""When each agent's formation last started."""

from hilo import clock
from hilo.home.database import Database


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


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM formation_states WHERE agent = ?", (agent,))
