"""Claude through the Anthropic API."""

import json
from typing import Any, cast

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, ToolParam, ToolResultBlockParam, Usage

from hilo.consolidate import prompt, tools
from hilo.consolidate.connections import http_failures
from hilo.consolidate.connections.claude_key import claude_key
from hilo.consolidate.halts import HaltError, rejected, too_large
from hilo.consolidate.turn import MAX_REPLY_TOKENS, MAX_ROUNDS, REMINDER, Turn
from hilo.consolidate.usage import Call, Tokens, estimate_tokens
from hilo.home import sdks
from hilo.memory.agent import Agent

# An error inside a stream arrives with status 200, so its type has to stand in for the status.
_STREAM_ERROR_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "request_too_large": 413,
    "rate_limit_error": 429,
}


class ClaudeApi:
    def __init__(self, agent: Agent) -> None:
        self._settings, self._key = agent.settings, claude_key(agent)

    def take(self, turn: Turn) -> None:
        with anthropic.Anthropic(
            api_key=self._key,
            base_url=self._settings.base_url,
            # The SDK's own retries would be unmetered, and obey a Retry-After of hours.
            max_retries=0,
            http_client=anthropic.DefaultHttpxClient(verify=sdks.tls_context()),
        ) as client:
            self._converse(client, turn)

    def _converse(self, client: anthropic.Anthropic, turn: Turn) -> None:
        """Only ever appends, with replies untouched: the API refuses edited history, and the cache depends on it."""
        messages: list[MessageParam] = [{"role": "user", "content": turn.first_message()}]
        reminded, garbled = False, False
        for _ in range(MAX_ROUNDS):
            reply = http_failures.briefly_retrying()(self._ask, client, turn, messages)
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
                    raise too_large(f"The model ran out of room ({reply.stop_reason}).")
                case "refusal":
                    raise rejected("The model declined to work on this batch.")
                case other:
                    raise rejected(f"The model stopped with {other}.")
        raise rejected(f"The model had not finished after {MAX_ROUNDS} replies.")

    def _ask(self, client: anthropic.Anthropic, turn: Turn, messages: list[MessageParam]) -> Message:
        system, definitions = prompt.system_prompt(), tools.definitions()
        request = json.dumps([system, definitions, messages], default=lambda block: block.to_dict(), ensure_ascii=False)
        with turn.meter.call(request, MAX_REPLY_TOKENS) as call:
            try:
                with client.messages.stream(
                    model=self._settings.model,
                    max_tokens=call.max_output,
                    # One mark keeps tools and instructions cached across batches; the other follows the turn.
                    system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                    cache_control={"type": "ephemeral"},
                    tools=cast(list[ToolParam], definitions),
                    messages=messages,
                ) as stream:
                    reply = _read(stream, call)
            except anthropic.APIStatusError as error:
                if error.status_code != 200:
                    call.tokens = Tokens()
                raise self._failure(error) from None
            except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
                if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                    call.tokens = Tokens()
                raise http_failures.unreachable(client.base_url) from None
            except (ValueError, RuntimeError):
                raise rejected("The model's reply could not be read.") from None
            if reply is None or reply.stop_reason is None:
                raise http_failures.unreachable(client.base_url)
        if reply.stop_reason == "max_tokens" and call.capped:
            raise call.capped
        return reply

    def _failure(self, error: anthropic.APIStatusError) -> HaltError:
        body: Any = error.body.get("error") if isinstance(error.body, dict) else None
        details = body if isinstance(body, dict) else {}
        status = (
            error.status_code if error.status_code != 200 else _STREAM_ERROR_STATUS.get(details.get("type", ""), 500)
        )
        message = str(details.get("message") or error.message).replace(self._key, "[the key]")
        return http_failures.from_status(
            status, message, error.response.headers, f"the key in {self._settings.api_key_env}"
        )


def _read(stream: anthropic.MessageStream[Any], call: Call) -> Message | None:
    """The reply so far. Usage is kept up to date on the way, since a broken stream is billed too."""
    reply, received = None, []
    try:
        for event in stream:
            reply = stream.current_message_snapshot
            if event.type == "content_block_delta":
                received += [str(value) for key, value in event.delta if key != "type"]
    finally:
        if reply:
            call.tokens = _tokens(reply.usage, 0 if reply.stop_reason else estimate_tokens("".join(received)))
    return reply


def _tokens(usage: Usage, least_output: int) -> Tokens:
    cached = (usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0)
    return Tokens(usage.input_tokens, max(usage.output_tokens, least_output), *cached)


def _run_tools(turn: Turn, reply: Message) -> list[ToolResultBlockParam]:
    uses = [block for block in reply.content if block.type == "tool_use"]
    if not uses:
        raise rejected("The model asked for tools and named none.")
    results = turn.toolbox.call_all((use.name, use.input) for use in uses)
    return [
        {"type": "tool_result", "tool_use_id": use.id, "content": result.text, "is_error": result.is_error}
        for use, result in zip(uses, results, strict=True)
    ]
