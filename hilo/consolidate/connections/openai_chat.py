"""Any server that speaks OpenAI's chat completions with tools, such as Ollama or llama.cpp."""

import json
from typing import Any

import httpx2
import openai

from hilo.consolidate import prompt, tools
from hilo.consolidate.connections import http_failures
from hilo.consolidate.connections.chat_replies import Choice, Completion, Said, Usage
from hilo.consolidate.connections.chat_server import ChatServer
from hilo.consolidate.halts import Halt, HaltError, rejected, too_large
from hilo.consolidate.turn import MAX_ROUNDS, REMINDER, Turn
from hilo.consolidate.usage import Call, Tokens, estimate_tokens
from hilo.memory.agent import Agent

# A model on a laptop's processor can take many minutes over one reply.
REPLY_SECONDS = 1500.0
# Several hosted models refuse to be asked for more.
_MAX_REPLY_TOKENS = 16_000
_SMALL_CONTEXTS = (2048, 4096, 8192, 16384, 32768)

Message = dict[str, Any]


class OpenAIChat:
    def __init__(self, agent: Agent) -> None:
        self._server = ChatServer(agent)
        # Ollama knows only this name, and OpenAI's newer models only the other one.
        self._limit_name = "max_tokens"

    def take(self, turn: Turn) -> None:
        with self._server.client(REPLY_SECONDS) as client:
            self._converse(client, turn)

    def _converse(self, client: openai.OpenAI, turn: Turn) -> None:
        messages: list[Message] = [
            {"role": "system", "content": prompt.system_prompt()},
            {"role": "user", "content": turn.first_message()},
        ]
        reminded = False
        for _ in range(MAX_ROUNDS):
            reply = http_failures.briefly_retrying()(self._ask, client, turn, messages)
            match reply.finish_reason:
                # Some servers say "stop", or nothing, after tool calls too.
                case "tool_calls" | "stop" | None if reply.message.tool_calls:
                    messages += _run_tools(turn, reply.message, len(messages))
                    if turn.toolbox.finished:
                        return
                case "stop" | None:
                    if reminded or turn.toolbox.receipts:
                        return
                    reminded = True
                    messages += [_as_history(reply.message), {"role": "user", "content": REMINDER}]
                case "tool_calls":
                    raise rejected("The model asked for tools and named none.")
                case "length" | "model_length":
                    raise too_large("The model ran out of room (length).")
                case "content_filter":
                    raise rejected("The server's content filter stopped the reply.")
                case other:
                    raise rejected(f"The model stopped with {other[:40]}.")
        raise rejected(f"The model had not finished after {MAX_ROUNDS} replies.")

    def _ask(self, client: openai.OpenAI, turn: Turn, messages: list[Message]) -> Choice:
        request: Message = {"model": self._server.model, "messages": messages, "tools": _functions()}
        text = json.dumps(request, ensure_ascii=False)
        with turn.meter.call(text, _MAX_REPLY_TOKENS) as call:
            completion = self._complete(client, request, call)
            reply, usage = completion.choices[0], completion.usage or Usage()
            output = usage.completion_tokens or estimate_tokens(json.dumps(_as_history(reply.message)))
            call.tokens = Tokens(usage.prompt_tokens or call.tokens.input, output)
            if reply.finish_reason == "error":
                raise self._server.unreachable()
        if reply.finish_reason == "length" and call.capped:
            raise call.capped
        _refuse_if_truncated(usage.prompt_tokens or 0, estimate_tokens(text))
        return reply

    def _complete(self, client: openai.OpenAI, request: Message, call: Call) -> Completion:
        try:
            body = client.chat.completions.with_raw_response.create(
                **request, extra_body={self._limit_name: call.max_output}, extra_headers=self._server.headers
            ).http_response.json()
            if isinstance(body, dict) and (failure := body.get("error")):  # gateways pass errors on with status 200
                code = failure.get("code") if isinstance(failure, dict) else None
                raise self._server.failure(code if isinstance(code, int) else 500, failure, {})
            return Completion.model_validate(body)
        except openai.APIStatusError as error:
            if self._limit_name == "max_tokens" and _wants_other_limit_name(error):
                self._limit_name = "max_completion_tokens"
                return self._complete(client, request, call)
            call.tokens = Tokens()
            raise self._server.refusal(error) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                call.tokens = Tokens()
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise too_large(f"The model had not answered after {REPLY_SECONDS / 60:.0f} minutes.") from None
            raise self._server.unreachable() from None
        except ValueError:
            raise HaltError(
                Halt.OWNER,
                f"{self._server.url} did not answer with a chat completion.",
                "Check `base_url`, which usually ends in /v1.",
            ) from None


def _wants_other_limit_name(error: openai.APIStatusError) -> bool:
    return error.code == "unsupported_parameter" and "max_completion_tokens" in error.message


def _functions() -> list[Message]:
    return [
        {
            "type": "function",
            "function": {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]},
        }
        for tool in tools.definitions()
    ]


def _run_tools(turn: Turn, said: Said, place: int) -> list[Message]:
    """The reply and its results, as history. Results are matched by id, which some servers leave out."""
    calls = said.tool_calls or []
    results = turn.toolbox.call_all((call.function.name, call.function.arguments or {}) for call in calls)
    for number, call in enumerate(calls):
        call.id = call.id or f"call_{place}_{number}"
        call.function.arguments = _as_object_text(call.function.arguments)
    answers = (
        {"role": "tool", "tool_call_id": call.id, "content": "Error: " * result.is_error + result.text}
        for call, result in zip(calls, results, strict=True)
    )
    return [_as_history(said), *answers]


def _as_object_text(arguments: object) -> str:
    """Servers parse the arguments in the history, and refuse the whole request if a call's are broken."""
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        value = None
    return json.dumps(value if isinstance(value, dict) else {}, ensure_ascii=False)


def _as_history(said: Said) -> Message:
    """Half a surrogate pair is valid in a server's JSON, but cannot be sent back."""
    fields = {key: value for key, value in said.model_dump(exclude_none=True).items() if value}
    text = json.dumps({"role": "assistant", "content": ""} | fields, ensure_ascii=False)
    message: Message = json.loads(text.encode(errors="replace"))
    return message


def _refuse_if_truncated(read: int, sent: int) -> None:
    """Ollama cuts a long prompt down to its context without a word. The only sign is the number of tokens it read."""
    if sent > 1.5 * read and any(0 <= size - read <= 8 for size in _SMALL_CONTEXTS):
        raise HaltError(
            Halt.OWNER,
            f"The server read only {read:,} of about {sent:,} tokens, so its context is too small.",
            f"Raise it (Ollama: OLLAMA_CONTEXT_LENGTH=65536). {http_failures.KEPT}",
        )
