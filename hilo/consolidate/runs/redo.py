"""Messages that a backfill can redo: those that the agent's present connection and model have not verified."""

from datetime import datetime

from hilo import clock
from hilo.capture import messages
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent


def redoable(db: Database, agent: Agent, since: datetime | None) -> list[int]:
    """The `seq` of each. Heartbeats were never in a batch, so they stay out."""
    rows = db.execute(
        "SELECT seq FROM messages WHERE agent = ? AND state IN ('covered', 'skipped') AND at >= ? AND pruned IS NULL"
        " AND EXISTS (SELECT 1 FROM batch_parts WHERE message = seq)"
        " AND NOT EXISTS (SELECT 1 FROM batch_parts JOIN batches ON batch = batches.id"
        "   WHERE message = seq AND batches.state = 'verified' AND connection = ? AND model IS ?)",
        (agent.name, clock.stamp(since) if since else "", agent.settings.connection, agent.settings.model_in_use),
    )
    return [seq for (seq,) in rows]


def requeue_redoable(db: Database, agent: Agent, since: datetime | None) -> None:
    with transaction(db):
        messages.requeue(db, ((seq, 0) for seq in redoable(db, agent, since)))
