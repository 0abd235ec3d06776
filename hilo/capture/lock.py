"""The lock that keeps two captures for one agent apart."""

from contextlib import AbstractContextManager

from hilo.home import locks
from hilo.memory.agent import Agent

_LOCK_WAIT_SECONDS = 600


def capture_lock(agent: Agent) -> AbstractContextManager[None]:
    """Held by whatever moves or resets the agent's cursors."""
    return locks.hold(agent.home.lock_file(f"capture-{agent.name}"), f"capturing for {agent.name}", _LOCK_WAIT_SECONDS)
