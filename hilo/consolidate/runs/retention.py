"""Dropping the text of old messages that consolidation has finished with."""

from datetime import timedelta

from hilo import clock
from hilo.capture import messages
from hilo.consolidate.runs import set_aside
from hilo.home.database import Database, transaction
from hilo.memory.agent import Agent

_ROWS_PER_COMMIT = 2_000


def prune(db: Database, agent: Agent) -> int:
    """Prune, and return how many messages lost their text. Quotes are kept with the lines that cite them."""
    if not (days := agent.settings.retention_days):
        return 0
    cutoff, pruned = clock.stamp(clock.now() - timedelta(days=days)), 0
    while True:
        with transaction(db):
            old = db.execute(
                "SELECT seq, text FROM messages WHERE agent = ? AND state IN ('covered', 'skipped') AND at < ?"
                f" AND pruned IS NULL AND NOT is_held AND seq NOT IN ({set_aside.WAITING_MESSAGES}) LIMIT ?",
                (agent.name, cutoff, _ROWS_PER_COMMIT),
            ).fetchall()
            messages.prune(db, old)
        pruned += len(old)
        if len(old) < _ROWS_PER_COMMIT:
            return pruned
