"""Whether messages arrive faster than runs take them."""

from dataclasses import dataclass

from hilo.home.database import Database


@dataclass(frozen=True)
class Backlog:
    waiting: int
    oldest_captured_at: str
    # How many messages were captured, and how many covered, in the period asked about.
    arrived: int
    covered: int


def older_than(db: Database, agent: str, since: str) -> Backlog | None:
    """The agent's backlog, or None unless a message has waited since before `since`."""
    waiting, first = db.execute(
        "SELECT count(*), min(seq) FROM messages WHERE agent = ? AND state IN ('pending', 'frozen') AND role <> 'tool'",
        (agent,),
    ).fetchone()
    oldest = db.execute(
        "SELECT captured_at FROM messages WHERE seq = ? AND captured_at <= ?", (first, since)
    ).fetchone()
    if not oldest:
        return None
    (arrived,) = db.execute(
        "SELECT count(*) FROM messages WHERE seq > ? AND +agent = ? AND captured_at > ? AND role <> 'tool'",
        (first, agent, since),
    ).fetchone()
    (covered,) = db.execute(
        "SELECT count(DISTINCT message) FROM runs JOIN batches ON run = runs.id JOIN batch_parts ON batch = batches.id"
        " WHERE agent = ? AND runs.state = 'saved' AND finished_at > ?",
        (agent, since),
    ).fetchone()
    return Backlog(waiting, oldest[0], arrived, covered)
