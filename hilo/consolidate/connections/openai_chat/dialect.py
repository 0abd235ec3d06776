"""The form of request that a server takes for a model, learned from its refusals and never from the model's name."""

import re
from dataclasses import dataclass, replace

from hilo.consolidate.connections.openai_chat.replies import Fault

_NO_SUCH_ROUTE = (404, 405, 501)
_ABOUT_ROOM = re.compile(r"maximum context length|max_(completion_|output_)?tokens", re.IGNORECASE)
_CONTEXT = re.compile(r"(?:maximum context length is |max_model_len=(?:max_total_tokens=)?)(\d+)")
# vLLM's "at least N input tokens" is left out: it is only the number at which counting stopped.
_PROMPT = re.compile(r"(\d+) in (?:the|your) (?:messages|prompt)|(?:has|contains|resulted in) (\d+) (?:input )?tokens")
_MINUTE = re.compile(r"request too large.*limit:? (\d+), requested:? (\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    # Ollama knows only this name, and OpenAI's newer models only max_completion_tokens.
    limit_name: str = "max_tokens"
    without_reasoning: bool = False
    responses: bool = False

    def after(self, fault: Fault) -> "Dialect | None":
        """The next form to try, if the refusal is about the form. No form comes twice."""
        if self.responses or fault.status not in (400, 404, 422):
            return None
        wants_other_name = fault.code == "unsupported_parameter" and "max_completion_tokens" in fault.message
        if wants_other_name and self.limit_name == "max_tokens":
            return replace(self, limit_name="max_completion_tokens")
        about_reasoning = fault.param == "reasoning_effort" or "reasoning_effort" in fault.message
        if about_reasoning and not self.without_reasoning:
            return replace(self, without_reasoning=True)
        if about_reasoning or re.search(r"/responses|responses api|not a chat model", fault.message, re.IGNORECASE):
            return replace(self, responses=True)
        return None

    def is_missing(self, fault: Fault) -> bool:
        """Whether the server, a gateway as a rule, lacks the API that its model asked for."""
        return self.responses and fault.status in _NO_SUCH_ROUTE and fault.code != "model_not_found"


def lower_limit(fault: Fault, limit: int, least: int, estimate: int) -> int | None:
    """A shorter reply to ask for, if the server counts the reply's limit against a room that the prompt may fit.

    `estimate` is the prompt's size, for a server that does not give it.
    """
    if minute := _MINUTE.search(fault.message):
        allowed, requested = map(int, minute.groups())
        # A limit that fills the minute by itself would be refused with any batch.
        lower = allowed - max(requested - limit, estimate)
        return lower if least <= lower < allowed <= limit else None
    if fault.status not in (400, 422) or limit <= least or not _ABOUT_ROOM.search(fault.message):
        return None
    context, prompt = _CONTEXT.search(fault.message), _PROMPT.search(fault.message)
    room = int(context[1]) - (int(prompt[1] or prompt[2]) if prompt else estimate) if context else limit
    if context and prompt and room < limit:
        return room if room >= least else None
    return max(least, room if room < limit else limit // 2)
