"""A maintenance turn through chat completions with tools."""

import json
from contextlib import closing

import openai

from hilo.consolidate.connections import http_failures, stops
from hilo.consolidate.connections.deadlines import Deadlines, StalledError
from hilo.consolidate.connections.openai_chat.client import ChatClient
from hilo.consolidate.connections.openai_chat.replies import Choice, Completion, Message, Said
from hilo.consolidate.connections.openai_chat.server import ChatServer
from hilo.consolidate.connections.openai_chat.truncation import TruncationWatch
from hilo.consolidate.halts import Halt, HaltError, declined, too_large
from hilo.consolidate.turn import prompt, tools
from hilo.consolidate.turn.protocol import MAX_ROUNDS, REMINDER, Turn
from hilo.memory.agent import Agent

# A model on a laptop's processor can take many minutes over one reply.
REPLY_SECONDS = 1500.0
BATCH_SECONDS = 4 * 3600.0
# Several hosted models refuse to be asked for more.
_MAX_REPLY_TOKENS = 16_000


class OpenAIChat:
    def __init__(self, agent: Agent) -> None:
        self._server = ChatServer(agent)

    def take(self, turn: Turn) -> None:
        with closing(ChatClient(self._server, REPLY_SECONDS, _MAX_REPLY_TOKENS, _functions())) as client:
            _Conversation(self._server, client, turn).hold()


class _Conversation:
    def __init__(self, server: ChatServer, client: ChatClient, turn: Turn) -> None:
        self._server, self._client, self._turn = server, client, turn
        self._deadlines = Deadlines(BATCH_SECONDS, REPLY_SECONDS)
        self._watch = TruncationWatch(_functions(), self._count)

    def hold(self) -> None:
        turn = self._turn
        messages: list[Message] = [
            {"role": "system", "content": prompt.system_prompt()},
            {"role": "user", "content": turn.first_message()},
        ]
        reminded = False
        for _ in range(MAX_ROUNDS):
            reply = self._ask(messages)
            if reply.message.refusal or reply.finish_reason in ("content_filter", "refusal"):
                raise declined(str(reply.message.refusal or "the server's content filter stopped the reply"))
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
                    messages += [reply.message.as_history(), {"role": "user", "content": REMINDER}]
                case "tool_calls":
                    raise stops.no_tool_named()
                case "length" | "model_length":
                    raise stops.out_of_room("length")
                case other:
                    raise stops.unknown(other)
        raise stops.out_of_rounds()

    def _ask(self, messages: list[Message]) -> Choice:
        completion = http_failures.briefly_retrying()(self._complete, messages, self._client.limit)
        # OpenAI refuses a prompt that is too long, so a second request would be paid for nothing.
        if not self._server.is_openai:
            self._watch.check(messages, completion.usage.prompt_tokens)
        return completion.choices[0]

    def _count(self, messages: list[Message]) -> int | None:
        try:
            return http_failures.briefly_retrying()(self._complete, messages, 1).usage.prompt_tokens
        except HaltError as error:
            if error.halt in (Halt.REJECTED, Halt.TOO_LARGE):  # some servers refuse so short a reply
                return None
            raise

    def _complete(self, messages: list[Message], limit: int) -> Completion:
        with self._turn.meter.call(self._client.text_of(messages), limit) as call:
            try:
                completion = self._deadlines.wait_for(lambda: self._client.complete(messages, call))
            except (StalledError, openai.APITimeoutError):
                raise too_large(f"The model had not answered after {REPLY_SECONDS / 60:.0f} minutes.") from None
            reason = completion.choices[0].finish_reason
            if reason == "error":
                raise self._server.unreachable()
        if reason == "length" and call.capped and call.max_output <= self._client.limit:
            raise call.capped
        return completion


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
    return [said.as_history(), *answers]


def _as_object_text(arguments: object) -> str:
    """A call's arguments as a JSON object, or `{}`. Servers refuse a request whose history holds broken arguments."""
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        value = None
    return json.dumps(value if isinstance(value, dict) else {}, ensure_ascii=False)
