"""Judging a prompt with one call to a small model. An SDK is imported only for the call."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, StrictBool, ValidationError

from hilo.consolidate.batch import escape
from hilo.consolidate.cost.meter import Call, Meter
from hilo.errors import HiloError
from hilo.formation.question import Question
from hilo.home import database
from hilo.home.files import read_text
from hilo.home.settings import AgentSettings, ConnectionName
from hilo.memory.agent import Agent
from hilo.rules.decision import Decision, Save
from hilo.text.lines import ends_of

_INSTRUCTIONS = Path(__file__).with_name("decision.md")
# The answer takes a dozen tokens. The rest is for a model that thinks first.
_MAX_REPLY_TOKENS = 1_000
# Far more is masked than is sent, so that the cut cannot leave half a credential unrecognised.
_MASKED_CHARS = 40_000


class _Answer(BaseModel):
    save: Save
    recall: StrictBool


def ask(agent: Agent, prompt: str, seconds: float) -> Decision:
    """The model's decision on the prompt. `seconds` limits the call, and separately each wait for the database."""
    deadline = time.monotonic() + seconds
    if not (model := agent.settings.decision_model):
        raise HiloError(f"{agent.name} has no decision_model.", f"Set one with `hilo agent set {agent.name}`.")
    connection: ConnectionName = "openai-chat" if agent.settings.connection == "openai-chat" else "claude-api"
    settings = replace(agent.settings, connection=connection, model=model, price_in=None, price_out=None)
    agent = replace(agent, settings=settings)
    question = Question(read_text(_INSTRUCTIONS), _message(agent, prompt), deadline)
    with (
        database.connect(agent.home, wait=seconds) as db,
        Meter(db, agent, "decision", "decision").call(question.system + question.message, _MAX_REPLY_TOKENS) as call,
    ):
        # A call that fails before it is sent costs nothing.
        call.sent = False
        try:
            answer = _read(_sender(agent.settings)(agent, question, call))
        except HiloError as error:
            raise HiloError(
                f"{model} did not judge the prompt. {error.cause}",
                "Check decision_model, base_url and api_key_env, "
                f"or use the local rules with `hilo agent set {agent.name} decision_model=`.",
            ) from None
    return Decision(answer.save, answer.recall, by=model)


def warm_up(agent: Agent) -> None:
    """Import the SDK ahead of the first prompt, since that takes longer than a hook may."""
    _sender(agent.settings)


def disclosure(settings: AgentSettings) -> str | None:
    if not (settings.formation and settings.decision_model):
        return None
    payer = f"the key in {settings.api_key_env} pays"
    if settings.connection == "openai-chat":
        server = settings.base_url or "the server in base_url, once that is set"
        payer = "no key is sent" if settings.api_key_env.startswith("ANTHROPIC_") else payer
    else:
        server = settings.base_url or os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    return f"Every prompt goes to {settings.decision_model} at {server}, with credentials masked, and {payer}."


def _sender(settings: AgentSettings) -> Callable[[Agent, Question, Call], str]:
    if settings.connection == "openai-chat":
        from hilo.formation import by_chat

        return by_chat.send
    from hilo.formation import by_claude

    return by_claude.send


def _message(agent: Agent, prompt: str) -> str:
    # Half a surrogate pair cannot be sent.
    text = ends_of(prompt, _MASKED_CHARS).encode(errors="replace").decode()
    return f"<message>\n{escape(ends_of(agent.tree.masked(text)))}\n</message>"


def _read(reply: str) -> _Answer:
    """The reply's last JSON object: a small model may think aloud first, or fence its answer."""
    try:
        return _Answer.model_validate_json("".join(re.findall(r"\{[^{}]*\}", reply.lower())[-1:]))
    except ValidationError:
        raise HiloError("Its answer could not be read.", "Choose another model.") from None
