"""A maintenance turn through the Messages API."""

import json
from typing import Any, cast

import anthropic
from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam, Usage

from hilo.consolidate.connections import http_failures, stops
from hilo.consolidate.connections.claude_api.server import ClaudeServer, unreachable
from hilo.consolidate.connections.deadlines import Deadlines
from hilo.consolidate.connections.openai_chat.truncation import looks_cut, truncated
from hilo.consolidate.cost.meter import Call, Tokens, estimate_tokens
from hilo.consolidate.halts import declined, rejected
from hilo.consolidate.turn import prompt, tools
from hilo.consolidate.turn.protocol import MAX_REPLY_TOKENS, MAX_ROUNDS, REMINDER, Turn
from hilo.memory.agent import Agent


class ClaudeApi:
    def __init__(self, agent: Agent) -> None:
        self._model, self._server = agent.settings.model, ClaudeServer(agent)

    def take(self, turn: Turn) -> None:
        with self._server.client() as client:
            self._converse(client, turn)

    def _converse(self, client: anthropic.Anthropic, turn: Turn) -> None:
        """Hold the conversation. History is only appended to: the API refuses edits, and its cache depends on that."""
        messages: list[MessageParam] = [{"role": "user", "content": turn.first_message()}]
        reminded, garbled, deadlines = False, False, Deadlines()
        for _ in range(MAX_ROUNDS):
            reply = http_failures.briefly_retrying()(self._ask, client, turn, messages, deadlines)
            said: MessageParam = {"role": "assistant", "content": reply.content}
            match reply.stop_reason:
                case "tool_use":
                    messages += [said, {"role": "user", "content": _run_tools(turn, reply)}]
                    if turn.toolbox.finished:
                        return
                case "pause_turn":
                    messages.append(said)
                case "end_turn" | "stop_sequence":
                    unanswerable = not reply.content or any(block.type == "tool_use" for block in reply.content)
                    if reminded or turn.toolbox.receipts or unanswerable:
                        return
                    reminded = True
                    messages += [said, {"role": "user", "content": REMINDER}]
                case "schema_enforcement_failed" if not garbled:
                    garbled = True  # the reply is thrown away, and the same request made once more
                case "max_tokens" | "model_context_window_exceeded":
                    raise stops.out_of_room(reply.stop_reason)
                case "refusal":
                    details = reply.stop_details
                    raise declined(details.category, details.explanation) if details else declined()
                case other:
                    raise stops.unknown(other)
        raise stops.out_of_rounds()

    def _ask(
        self, client: anthropic.Anthropic, turn: Turn, messages: list[MessageParam], deadlines: Deadlines
    ) -> Message:
        system, definitions = prompt.system_prompt(), tools.definitions()
        request = json.dumps([system, definitions, messages], default=lambda block: block.to_dict(), ensure_ascii=False)

        def streamed() -> Message | None:
            with client.messages.stream(
                model=self._model,
                max_tokens=call.max_output,
                # One breakpoint keeps tools and instructions cached across batches; the other follows the turn.
                system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                cache_control={"type": "ephemeral"},
                tools=cast(list[ToolParam], definitions),
                messages=messages,
                extra_headers=self._server.headers(client),
            ) as stream:
                return _read(stream, call, deadlines, self._model)

        with turn.meter.call(request, MAX_REPLY_TOKENS) as call, self._server.failures_as_halts(client, call):
            try:
                reply = deadlines.wait_for(streamed)
            except (ValueError, RuntimeError):
                raise rejected("The model's reply could not be read.") from None
            if reply is None or reply.stop_reason is None:
                raise unreachable(client)
        if reply.stop_reason == "max_tokens" and call.capped:
            raise call.capped
        # Ollama speaks this protocol too, and cuts what does not fit. Later requests hold signatures of unknown size.
        if len(messages) == 1 and looks_cut(read := call.tokens.total - call.tokens.output, estimate_tokens(request)):
            raise truncated(read, estimate_tokens(request))
        return reply


def _read(stream: anthropic.MessageStream[Any], call: Call, deadlines: Deadlines, model: str) -> Message | None:
    """The reply so far. Usage is kept up to date on the way, since a broken or stalled stream is billed too."""
    reply, received = None, ""
    for event in stream:  # a ping is no event
        deadlines.note_progress()
        reply = stream.current_message_snapshot
        if event.type == "content_block_delta":
            received += "".join(str(value) for key, value in event.delta if key != "type")
        call.tokens = _tokens(reply.usage, 0 if reply.stop_reason else estimate_tokens(received, model))
    return reply


def _tokens(usage: Usage, least_output: int) -> Tokens:
    cached = (usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0)
    return Tokens(usage.input_tokens, max(usage.output_tokens, least_output), *cached)


def _run_tools(turn: Turn, reply: Message) -> list[ToolResultBlockParam]:
    uses = [block for block in reply.content if block.type == "tool_use"]
    if not uses:
        raise stops.no_tool_named()
    results = turn.toolbox.call_all((use.name, use.input) for use in uses)
    return [
        {"type": "tool_result", "tool_use_id": use.id, "content": result.text, "is_error": result.is_error}
        for use, result in zip(uses, results, strict=True)
    ]
