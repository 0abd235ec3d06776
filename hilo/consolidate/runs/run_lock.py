"""The lock that lets one process at a time work on an agent's runs, and asking that process to stop."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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
        _stop_file(agent).unlink(missing_ok=True)  # it was meant for an earlier holder
        revisions.recover(agent.home, db, [agent.tree.id, *(tree.id for tree in agent.enrolments())])
        progress.requeue_reverted(db, agent.name)
        yield db


def is_held(agent: Agent) -> bool:
    return locks.is_held(agent.home.run_lock(agent.name))


def ask_to_stop(agent: Agent) -> None:
    _stop_file(agent).touch(0o600)


def is_asked_to_stop(agent: Agent) -> bool:
    return _stop_file(agent).exists()


def _stop_file(agent: Agent) -> Path:
    return agent.home.run_lock(agent.name).with_suffix(".stop")
