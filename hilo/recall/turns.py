"""What each host session has been shown, and how many turns ago."""

from collections.abc import Iterable
from datetime import timedelta

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.recall import agreements, strength

_KEPT_FOR = timedelta(days=30)


def turns_since_shown(db: Database, agent: str, session: str) -> dict[str, int]:
    """For each entry's digest, how many turns ago the session saw it, counting the turn about to be taken."""
    rows = db.execute(
        "SELECT digest, turns + 1 - turn FROM recall_sessions JOIN shown_entries ON shown_entries.session = id"
        " WHERE agent = ? AND recall_sessions.session = ?",
        (agent, session),
    )
    return dict(rows.fetchall())


def record_turn(db: Database, agent: str, session: str, shown: Iterable[str]) -> None:
    ((row, turn),) = db.execute(
        "INSERT INTO recall_sessions VALUES (NULL, ?, ?, 1, ?)"
        " ON CONFLICT DO UPDATE SET turns = turns + 1, last_at = excluded.last_at RETURNING id, turns",
        (agent, session, clock.stamp()),
    ).fetchall()
    db.executemany("INSERT OR REPLACE INTO shown_entries VALUES (?, ?, ?)", ((row, digest, turn) for digest in shown))


def record_hint(db: Database, agent: str, session: str, digest: str) -> None:
    """Count a hint after a failure as shown. It comes within a turn, and is not one."""
    with transaction(db):
        ((row, turn),) = db.execute(
            "INSERT INTO recall_sessions VALUES (NULL, ?, ?, 0, ?)"
            " ON CONFLICT DO UPDATE SET last_at = excluded.last_at RETURNING id, turns",
            (agent, session, clock.stamp()),
        ).fetchall()
        db.execute("INSERT OR REPLACE INTO shown_entries VALUES (?, ?, ?)", (row, digest, turn))


def reset(db: Database, agent: str, session: str) -> None:
    """Forget what the session was shown, which a compaction takes from the model. Old sessions' records go too."""
    db.execute(
        "DELETE FROM recall_sessions WHERE (agent = ? AND session = ?) OR last_at < ?",
        (agent, session, clock.stamp(clock.now() - _KEPT_FOR)),
    )
    agreements.drop_older_than(db, clock.now() - _KEPT_FOR)


def forget_agent(db: Database, agent: str) -> None:
    agreements.forget_agent(db, agent)
    db.execute("DELETE FROM recall_sessions WHERE agent = ?", (agent,))
    strength.forget_agent(db, agent)
