"""Putting the question through the Anthropic API."""

import anthropic
import httpx2

from hilo.consolidate.connections.claude_api.server import ClaudeServer
from hilo.consolidate.cost.meter import Call, Tokens
from hilo.formation.question import Question, too_late
from hilo.home.waiting import within
from hilo.memory.agent import Agent


def send(agent: Agent, question: Question, call: Call) -> str:
    server = ClaudeServer(agent)
    with server.client() as client, server.failures_as_halts(client, call):
        try:
            return within(question.seconds_left, lambda: _reply(server, client, agent.settings.model, question, call))
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            raise too_late() from None
        except (ValueError, RuntimeError):
            return ""


def _reply(server: ClaudeServer, client: anthropic.Anthropic, model: str, question: Question, call: Call) -> str:
    seconds, reply = question.seconds_left(), None
    call.sent = True
    with client.messages.stream(
        model=model,
        max_tokens=call.max_output,
        system=question.system,
        messages=[{"role": "user", "content": question.message}],
        extra_headers=server.headers(client),
        timeout=seconds,
    ) as stream:
        for _ in stream:
            reply = stream.current_message_snapshot
            call.tokens = Tokens(reply.usage.input_tokens, reply.usage.output_tokens)
    return "".join(block.text for block in reply.content if block.type == "text") if reply else ""
