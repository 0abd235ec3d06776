"""The connections. Each is imported only when it is the chosen one, and none stands in for another."""

from hilo.consolidate.turn import Connection
from hilo.errors import HiloError
from hilo.memory.agent import Agent


def connection_for(agent: Agent) -> Connection:
    match agent.settings.connection:
        case "claude-api":
            from hilo.consolidate.connections.claude_api import ClaudeApi

            return ClaudeApi(agent)
        case "extractive":
            from hilo.consolidate.connections.extractive import Extractive

            return Extractive()
        case other:
            raise HiloError(f"The connection {other} is not supported yet.", "Use claude-api or extractive.")
