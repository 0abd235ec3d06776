"""The key for the Anthropic API. It is apart from the SDK, so that a missing one is reported without that import."""

from hilo.consolidate.connections import http_failures
from hilo.consolidate.halts import Halt, HaltError
from hilo.home.keys import api_key
from hilo.memory.agent import Agent


def claude_key(agent: Agent) -> str:
    variable = agent.settings.api_key_env
    # Given no key, the SDK would look for other credentials and might bill another account.
    if not (key := api_key(agent.home, variable)):
        raise HaltError(
            Halt.OWNER,
            f"There is no API key in {variable}.",
            f"Export it, or use no model with `hilo agent set {agent.name} connection=extractive`. "
            + http_failures.KEPT,
        )
    if not (key.isascii() and key.isprintable()):
        raise HaltError(Halt.OWNER, f"{variable} holds characters that no key has.", "Paste the key again.")
    return key
