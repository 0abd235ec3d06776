"""OpenAI's Responses API in the terms of chat completions, for the models that call tools only through it."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from hilo.consolidate.connections.openai_chat.replies import (
    Choice,
    Completion,
    Function,
    Message,
    Said,
    ToolCall,
    Usage,
)

# The field of an assistant's message that holds the reply's items, reasoning included, to be sent back in order.
ITEMS = "response_items"


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class _Item(BaseModel):
    type: str
    call_id: str | None = None
    name: str = ""
    arguments: Any = None
    content: list[dict[str, Any]] | None = None


class _Response(BaseModel):
    output: list[_Item]
    status: str | None = None
    incomplete_details: dict[str, str | None] | None = None
    usage: _Usage | None = None


def request(messages: list[Message], functions: list[Message]) -> Message:
    # The provider stores nothing, so the model's reasoning has to come back encrypted and go out with each request.
    body: Message = {"input": list(_items(messages)), "store": False, "include": ["reasoning.encrypted_content"]}
    # Strict schemas, the default here, allow no optional argument.
    tools = [{"type": "function", "strict": False, **function["function"]} for function in functions]
    return body | ({"tools": tools} if tools else {})


def completion(body: Any) -> Completion:
    response = _Response.model_validate(body)
    parts = [part for item in response.output if item.type == "message" for part in item.content or []]
    said = Said(
        content="".join(str(part.get("text") or "") for part in parts),
        refusal=" ".join(str(part.get("refusal") or "refusal") for part in parts if part.get("type") == "refusal"),
        tool_calls=[
            ToolCall(id=item.call_id, function=Function(name=item.name, arguments=item.arguments))
            for item in response.output
            if item.type == "function_call"
        ],
        # With nothing stored, the server cannot look up reasoning that has only an id.
        **{ITEMS: [item for item in body["output"] if item["type"] != "reasoning" or item.get("encrypted_content")]},
    )
    usage = response.usage or _Usage()
    return Completion(
        choices=[Choice(message=said, finish_reason=_finish_reason(response))],
        usage=Usage(prompt_tokens=usage.input_tokens, completion_tokens=usage.output_tokens),
    )


def _finish_reason(response: _Response) -> str:
    if response.status == "incomplete":
        return "content_filter" if (response.incomplete_details or {}).get("reason") == "content_filter" else "length"
    return "stop" if response.status in ("completed", None) else "error"


def _items(messages: list[Message]) -> Iterator[Message]:
    for message in messages:
        if message["role"] == "tool":
            yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        elif ITEMS in message:
            yield from message[ITEMS]
        else:
            if message["content"]:
                yield {"role": message["role"], "content": message["content"]}
            for call in message.get("tool_calls", []):
                name, arguments = call["function"]["name"], call["function"]["arguments"]
                yield {"type": "function_call", "call_id": call["id"], "name": name, "arguments": arguments}
