"""The lock that lets one process at a time work on an agent's runs."""

from collections.abc import Iterator
from contextlib import contextmanager

from hilo.consolidate.runs import progress
from hilo.home import database, locks
from hilo.home.database import Database
from hilo.memory import revisions
from hilo.memory.agent import Agent


@contextmanager
def sole_runner(agent: Agent) -> Iterator[Database]:
    """Hold the agent's run lock, after repairing whatever a crash left behind."""
    lock = agent.home.run_lock(agent.name)
    with locks.hold(lock, f"consolidating {agent.name}", wait=1), database.connect(agent.home) as db:
        revisions.recover(agent.home, db, [agent.tree.id, *(tree.id for tree in agent.enrolments())])
        progress.requeue_reverted(db, agent.name)
        yield db
