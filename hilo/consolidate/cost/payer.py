"""Who pays for an agent's runs."""

from urllib.parse import urlsplit

from hilo.home.keys import api_key
from hilo.home.settings import OPENAI_URL, on_this_machine
from hilo.memory.agent import Agent


def missing_key(agent: Agent) -> str | None:
    """The variable, if the connection cannot work without a key and it holds none."""
    settings = agent.settings
    is_openai = settings.connection == "openai-chat" and (settings.base_url or OPENAI_URL).startswith(OPENAI_URL)
    needs_one = settings.connection == "claude-api" or is_openai
    return settings.api_key_env if needs_one and not api_key(agent.home, settings.api_key_env) else None


def payer(agent: Agent) -> str | None:
    """The account that pays, in words; None if the connection costs nothing."""
    settings = agent.settings
    server = urlsplit(settings.base_url or "").hostname
    match settings.connection:
        case "extractive":
            return None
        case "claude-code":
            return "the account that your `claude` is logged in to"
        case "openai-chat" if on_this_machine(settings.base_url or ""):
            return None
        case "openai-chat" if not api_key(agent.home, settings.api_key_env):
            return None
        case _:
            return f"the account of the key in {settings.api_key_env}" + (f" at {server}" if server else "")
