"""One completion from an OpenAI-compatible server. A request refused only for its form is sent again in another."""

import json
from pathlib import Path
from typing import Any

import httpx2
import openai
import socksio

from hilo.consolidate.connections.openai_chat import responses
from hilo.consolidate.connections.openai_chat.dialect import Dialect, lower_limit
from hilo.consolidate.connections.openai_chat.replies import Completion, Fault, Message
from hilo.consolidate.connections.openai_chat.server import ChatServer
from hilo.consolidate.cost.meter import Call, Tokens, estimate_tokens
from hilo.consolidate.halts import Halt, HaltError

# A reply is given up, for a smaller batch, when the room for it is under this share of its usual limit.
_LEAST_SHARE = 16
# What has worked in this process, so that the daemon's decision calls do not spend their seconds on refusals.
_learned: dict[tuple[Path, str, str, bool], Dialect] = {}


class _RefusedError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class ChatClient:
    """The client of one conversation. The prompt only grows, so a reply limit that had to be lowered stays lowered."""

    def __init__(self, server: ChatServer, seconds: float, max_output: int, functions: list[Message]) -> None:
        self._server, self._functions, self._sdk = server, functions, server.client(seconds)
        self._key = (server.home.root, server.url, server.model, bool(functions))
        self._least, self.limit = max_output // _LEAST_SHARE, max_output

    def close(self) -> None:
        self._sdk.close()

    def text_of(self, messages: list[Message]) -> str:
        """The request, for estimates. Encrypted reasoning is left out, since its length says nothing of its tokens."""
        plain = [{key: value for key, value in it.items() if key != responses.ITEMS} for it in messages]
        return json.dumps(
            {"model": self._server.model, "messages": plain, "tools": self._functions}, ensure_ascii=False
        )

    def complete(self, messages: list[Message], call: Call) -> Completion:
        """Get a completion and enter its tokens in `call`.

        A timeout is left to the caller, as openai.APITimeoutError.
        """
        first = Dialect("max_completion_tokens") if self._server.is_openai else Dialect()
        dialect, estimate = _learned.get(self._key, first), estimate_tokens(self.text_of(messages))
        while True:
            limit = min(self.limit, call.max_output)
            try:
                completion = self._send(dialect, messages, limit, call)
            except _RefusedError as refusal:
                fault = refusal.fault
                if other := dialect.after(fault):
                    dialect = _learned[self._key] = other
                elif lower := lower_limit(fault, limit, self._least, estimate):
                    self.limit = lower
                else:
                    call.tokens = Tokens()
                    raise self._failure(dialect, fault) from None
            else:
                call.tokens = _tokens(completion, call.tokens.input)
                return completion

    def _send(self, dialect: Dialect, messages: list[Message], limit: int, call: Call) -> Completion:
        try:
            body = self._post(dialect, messages, limit)
            if isinstance(body, dict) and (failure := body.get("error")):  # gateways pass errors on with status 200
                raise _RefusedError(Fault.within_reply(failure))
            return responses.completion(body) if dialect.responses else Completion.model_validate(body)
        except openai.APIStatusError as error:
            raise _RefusedError(
                Fault.of(error.status_code, error.body or error.message, error.response.headers)
            ) from None
        except (openai.APIConnectionError, socksio.ProtocolError) as error:
            if isinstance(error.__cause__, httpx2.ReadTimeout):
                raise
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                call.tokens = Tokens()
            raise self._server.unreachable(error) from None
        except ValueError:
            raise HaltError(
                Halt.OWNER,
                f"The answer of {self._server.url} could not be read as a model's reply.",
                "Check `base_url`, which usually ends in /v1.",
            ) from None

    def _post(self, dialect: Dialect, messages: list[Message], limit: int) -> Any:
        request: Message = {"model": self._server.model}
        if dialect.responses:
            request |= responses.request(messages, self._functions) | {"max_output_tokens": limit}
        else:
            request |= {"messages": messages, dialect.limit_name: limit}
            request |= {"tools": self._functions} if self._functions else {}
            request |= {"reasoning_effort": "none"} if dialect.without_reasoning else {}
        path = "/responses" if dialect.responses else "/chat/completions"
        options: openai.RequestOptions = {"headers": self._server.headers}
        return self._sdk.post(path, body=request, cast_to=httpx2.Response, options=options).json()

    def _failure(self, dialect: Dialect, fault: Fault) -> HaltError:
        if not dialect.is_missing(fault):
            return self._server.failure(fault)
        _learned.pop(self._key, None)
        return HaltError(
            Halt.OWNER,
            f"{self._server.model} needs the Responses API, which {self._server.url} does not offer ({fault.status}).",
            "Choose another model, or a server that has it.",
        )


def _tokens(completion: Completion, estimate: int) -> Tokens:
    written = estimate_tokens(json.dumps(completion.choices[0].message.as_history(), ensure_ascii=False))
    return Tokens(completion.usage.prompt_tokens or estimate, completion.usage.completion_tokens or written)
