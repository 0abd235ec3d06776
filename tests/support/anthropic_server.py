"""The Messages API on loopback, with scripted replies."""

import json
import re
import time
from dataclasses import dataclass, field
from itertools import islice
from xml.etree import ElementTree

from tests.support.loopback import Loopback, Response


@dataclass
class Reply:
    """`calls` are (tool, arguments) pairs. `cut` ends the stream early; `error` ends it with that error type."""

    calls: list = field(default_factory=list)
    text: str = ""
    stop_reason: str | None = None
    usage: dict = field(default_factory=lambda: {"input_tokens": 1000, "output_tokens": 100})
    cut: bool = False
    error: str | None = None
    stop_details: dict | None = None


def failure(status, message="it failed", kind="api_error", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    error = {"type": kind, "message": message} | ({"details": {"error_code": code}} if code else {})
    return Response({"type": "error", "error": error}, status, headers)


def refusal(category="cyber", explanation="It could enable harm."):
    details = {"type": "refusal", "category": category, "explanation": explanation}
    return Reply(text="No.", stop_reason="refusal", stop_details=details)


def endless(event, *, begun=True):
    """A stream that repeats one event until the client goes away."""

    def pieces():
        yield from map(_line, islice(_events(Reply(), "any", 0), 2 if begun else 0))
        for _ in range(3_000):
            yield _line(event)
            time.sleep(0.02)

    return lambda request: Response(pieces())


def _line(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"


def batch_in(text):
    return ElementTree.fromstring(re.search(r"<batch id=.*?</batch>", text, re.DOTALL)[0])


def batch_of(request):
    """The <batch> element of a maintenance turn's request."""
    contents = (message["content"] for message in request.body["messages"])
    texts = (it if isinstance(it, str) else "".join(block.get("text", "") for block in it) for it in contents)
    return batch_in("".join(texts))


def receipt(batch, **fields):
    handovers = [{"conversation_id": it.get("id"), "text": "## Open\n- Nothing."} for it in batch.iter("conversation")]
    return "submit_receipt", {"batch_id": batch.get("id"), "handovers": handovers, "summary": "Done."} | fields


def faithful_calls(batch):
    """Write down what the owner said, one note per batch, with a claim for every line."""
    path = f"said/{batch.get('id').rpartition('-')[2]}-{batch.find('.//message').get('id')[:8]}.md"
    said = [
        (it.get("id"), it.get("at")[:10], it.text.split("\n")[0][:200]) for it in batch.findall(".//*[@role='user']")
    ]
    said = [it for it in said if re.search(r"\w{4}", it[2])]
    if not said:
        return [receipt(batch)]
    content = "# Said\n\n" + "".join(f"- {day}: {text}\n" for _, day, text in said)
    claims = [{"path": path, "text": text, "message_id": message, "quote": text} for message, _, text in said]
    return [("write_note", {"path": path, "content": content}), receipt(batch, notes=[path], claims=claims)]


def faithful(request):
    return Reply(faithful_calls(batch_of(request)))


class AnthropicServer(Loopback):
    """Answers from `script`, then with `default`. A step is a Reply, a Response, or a function of the request."""

    def __init__(self, *script, default=faithful):
        super().__init__()
        self.script, self.default = list(script), default

    def answer(self, request):
        step = self.script.pop(0) if self.script else self.default
        step = step(request) if callable(step) else step
        if isinstance(step, Response):
            return step
        events = _events(step, request.body["model"], len(self.requests))
        return Response("".join(map(_line, events)))

    def tool_results(self):
        """Those of the last request."""
        last = [message for message in self.requests[-1].body["messages"] if message["role"] == "user"][-1]
        return [block for block in last["content"] if isinstance(block, dict) and block["type"] == "tool_result"]


def _events(reply, model, number):
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    start = {"stop_reason": None, "stop_sequence": None, "usage": reply.usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | start}
    thinking = [{"type": "thinking_delta", "thinking": "Let me see."}, {"type": "signature_delta", "signature": "c2ln"}]
    blocks = [({"type": "thinking", "thinking": "", "signature": ""}, thinking)]
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]))
    for place, (name, arguments) in enumerate(reply.calls):
        text = json.dumps(arguments)
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in (text[:7], text[7:])]
        blocks.append(({"type": "tool_use", "id": f"toolu_{number}_{place}", "name": name, "input": {}}, deltas))
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    if reply.error:
        yield {"type": "error", "error": {"type": reply.error, "message": "The stream broke."}}
    elif not reply.cut:
        stop = {"stop_reason": reply.stop_reason or ("tool_use" if reply.calls else "end_turn"), "stop_sequence": None}
        stop |= {"stop_details": reply.stop_details} if reply.stop_details else {}
        yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": reply.usage["output_tokens"]}}
        yield {"type": "message_stop"}
