"""The key for the Anthropic API. It is apart from the SDK, so that a missing one is reported without that import."""

from hilo.consolidate.connections import http_failures
from hilo.consolidate.halts import Halt, HaltError
from hilo.home.keys import api_key
from hilo.home.settings import ANTHROPIC_KEY_ENV
from hilo.memory.agent import Agent


def claude_key(agent: Agent) -> str:
    variable = agent.settings.api_key_env
    # Given no key, the SDK would look for other credentials and might bill another account.
    if not (key := api_key(agent.home, variable)):
        raise HaltError(
            Halt.OWNER,
            f"There is no API key in {variable}.",
            f"Store one with `hilo key set {variable}` or export it, "
            f"or use no model with `hilo agent set {agent.name} connection=extractive`. {http_failures.KEPT}",
        )
    http_failures.check_key(variable, key)
    return key


def workspace_variable(key_variable: str) -> str:
    """The variable for a key's workspace id. Each key has its own, since one id is wrong for another key."""
    return "ANTHROPIC_WORKSPACE_ID" if key_variable == ANTHROPIC_KEY_ENV else f"{key_variable[:35]}_WORKSPACE_ID"


def workspace_id(agent: Agent) -> str | None:
    """Which workspace pays, for a key that is valid in several."""
    variable = workspace_variable(agent.settings.api_key_env)
    if (found := api_key(agent.home, variable)) and not (found.isascii() and found.isprintable()):
        raise HaltError(Halt.OWNER, f"{variable} holds characters that no workspace's id has.", "Paste the id again.")
    return found
