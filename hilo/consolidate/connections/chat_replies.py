"""A chat completion as compatible servers really send it. The SDK itself checks nothing."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt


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
    tool_calls: list[ToolCall] | None = None


class Choice(BaseModel):
    message: Said
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None
