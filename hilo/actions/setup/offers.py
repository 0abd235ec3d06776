"""The connections that can work on this computer, each with who pays. No provider is contacted."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from hilo.actions.runs.backfill import cost_of
from hilo.capture.messages import Estimate
from hilo.consolidate.cost.payer import payer
from hilo.home.keys import api_key
from hilo.memory.agent import Agent

# The first is the one that is taken unasked. openai-chat is not offered, since it needs a server's and a model's name.
_OFFERED: Final = ("extractive", "claude-code", "claude-api")


@dataclass(frozen=True)
class Offer:
    """A connection, and what it would take for the messages that wait."""

    connection: str
    model: str | None
    server: str | None
    payer: str | None
    estimated_tokens: int
    estimated_dollars: float | None
    daily_tokens: int
    # Why it cannot work here, with the remedy.
    obstacle: str | None


def offer_of(agent: Agent, waiting: Sequence[Estimate]) -> Offer:
    settings = agent.settings
    _, tokens, dollars = cost_of(agent, *waiting)
    cap, obstacle = min(settings.daily_tokens, agent.node.daily_tokens), _obstacle(agent)
    model = settings.model_in_use
    return Offer(settings.connection, model, settings.base_url, payer(agent), tokens, dollars, cap, obstacle)


def offers_for(agent: Agent, waiting: Sequence[Estimate]) -> list[Offer]:
    every = (offer_of(replace(agent, settings=replace(agent.settings, connection=it)), waiting) for it in _OFFERED)
    return [it for it in every if not it.obstacle]


def _obstacle(agent: Agent) -> str | None:
    settings = agent.settings
    variable = settings.api_key_env
    if settings.connection == "claude-api" and not api_key(agent.home, variable):
        return f"There is no API key in {variable}. Export one, or choose another connection with --connection."
    if settings.connection == "claude-code" and not shutil.which("claude"):
        return "There is no `claude` program on PATH. Install Claude Code, or choose another with --connection."
    return None
