"""Whether messages arrive faster than runs take them."""

from contextlib import closing
from dataclasses import dataclass
from itertools import islice, takewhile

from hilo.home.database import Database

# Every session's start asks, so nothing here may take longer as the backlog grows.
MOST_COUNTED = 50_000
_WAITING = "FROM messages INDEXED BY waiting_messages WHERE agent = ? AND state IN ('pending', 'frozen')"


@dataclass(frozen=True)
class Backlog:
    # Up to MOST_COUNTED.
    waiting: int
    oldest_captured_at: str
    # How many messages were covered in the period asked about, and whether at least as many arrived in it.
    covered: int
    is_growing: bool


def older_than(db: Database, agent: str, since: str) -> Backlog | None:
    """The agent's backlog, or None unless a message has waited since before `since`."""
    first = db.execute(f"SELECT seq, captured_at {_WAITING} ORDER BY seq LIMIT 1", (agent,)).fetchone()
    if not first or first["captured_at"] > since:
        return None
    (waiting,) = db.execute(f"SELECT count(*) FROM (SELECT 1 {_WAITING} LIMIT {MOST_COUNTED})", (agent,)).fetchone()
    (covered,) = db.execute(
        "SELECT count(DISTINCT message) FROM runs JOIN batches ON run = runs.id JOIN batch_parts ON batch = batches.id"
        " WHERE agent = ? AND runs.state = 'saved' AND finished_at > ?",
        (agent, since),
    ).fetchone()
    return Backlog(waiting, first["captured_at"], covered, _arrived(db, agent, since, covered) >= covered)


def _arrived(db: Database, agent: str, since: str, most: int) -> int:
    """How many messages were captured after `since`, up to `most`. Messages are numbered in the order of capture."""
    with closing(db.execute("SELECT agent, captured_at FROM messages ORDER BY seq DESC")) as newest:
        lately = takewhile(lambda row: row["captured_at"] > since, newest)
        return len(list(islice((row for row in lately if row["agent"] == agent), most)))
