"""Which agent a command means."""

import os

from hilo.errors import HiloError, UsageError
from hilo.home.layout import Home
from hilo.memory.agent import Agent


def choose_agent(home: Home, name: str | None) -> Agent:
    """The named agent, else HILO_AGENT, else the only one."""
    if name is not None or (name := os.environ.get("HILO_AGENT") or None):
        return Agent.load(home, name)
    match home.agent_names():
        case []:
            raise HiloError("There are no agents yet.", "Add one with `hilo agent add NAME`.")
        case [only]:
            return Agent.load(home, only)
        case names:
            listed = ", ".join(names[:8]) + (", …" if len(names) > 8 else "")
            raise UsageError(f"There are several agents ({listed}).", "Choose one with --agent NAME or HILO_AGENT.")
