"""A chat completion or an error as compatible servers really send it. The SDK itself checks nothing."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

Message = dict[str, Any]


class _Lenient(BaseModel):
    """Fields of a server's own, such as signed reasoning, go back to it as they came."""

    model_config = ConfigDict(extra="allow")


class Function(_Lenient):
    name: str = ""
    arguments: Any = None


class ToolCall(_Lenient):
    id: str | None = None
    type: str = "function"
    function: Function


class Said(_Lenient):
    content: Any = None
    refusal: Any = None
    tool_calls: list[ToolCall] | None = None

    def as_history(self) -> Message:
        """Half a surrogate pair is valid in a server's JSON, but cannot be sent back."""
        fields = {key: value for key, value in self.model_dump(exclude_none=True).items() if value}
        text = json.dumps({"role": "assistant", "content": ""} | fields, ensure_ascii=False)
        message: Message = json.loads(text.encode(errors="replace"))
        return message


class Choice(BaseModel):
    message: Said
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Annotated[Usage, BeforeValidator(lambda given: given or {})] = Usage()


@dataclass(frozen=True)
class Fault:
    status: int
    message: str
    headers: Mapping[str, str]
    code: str = ""
    type: str = ""
    param: str = ""

    @classmethod
    def of(cls, status: int, body: object, headers: Mapping[str, str]) -> "Fault":
        if not isinstance(body, dict):
            return cls(status, str(body), headers)
        names = {key: value for key in ("code", "type", "param") if isinstance(value := body.get(key), str)}
        return cls(status, str(body.get("message") or body), headers, **names)

    @classmethod
    def within_reply(cls, body: object) -> "Fault":
        """An error that came with status 200 has its real status, if any, as its code."""
        code = body.get("code") if isinstance(body, dict) else None
        return cls.of(code if isinstance(code, int) else 429 if code == "rate_limit_exceeded" else 500, body, {})
