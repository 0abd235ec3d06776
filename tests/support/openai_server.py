"""OpenAI's chat completions on loopback, with scripted replies."""

import json
from dataclasses import dataclass, field

from tests.support.anthropic_server import batch_in, faithful_calls
from tests.support.loopback import Loopback, Request, Response


@dataclass
class ChatReply:
    """`calls` are (tool, arguments) pairs; arguments given as text are sent as they are."""

    calls: list = field(default_factory=list)
    text: str | None = None
    finish_reason: str | None = "usual"
    usage: dict | None = field(default_factory=lambda: {"prompt_tokens": 1000, "completion_tokens": 100})

    def body(self):
        calls = [
            {"id": f"id{place}", "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
            for place, (name, arguments) in enumerate(self.calls)
        ]
        message = {"role": "assistant", "content": self.text} | ({"tool_calls": calls} if calls else {})
        reason = ("tool_calls" if calls else "stop") if self.finish_reason == "usual" else self.finish_reason
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        return {"object": "chat.completion", "choices": choices} | ({"usage": self.usage} if self.usage else {})


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def chat_failure(status, message, code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"message": message, "code": code}}, status, headers)


def chat_batch(request):
    return batch_in(request.body["messages"][1]["content"])


def faithful_chat(request):
    return ChatReply(faithful_calls(chat_batch(request)))


class OpenAIServer(Loopback):
    """Answers from `script`, then with `default`: a ChatReply, a Response, or a function of the request.

    A GET, whatever its path, is answered with `listing`: a Response, or a function that returns one.
    """

    def __init__(self, *script, default=faithful_chat):
        super().__init__()
        self.script, self.default = list(script), default
        self.listing = Response({"object": "list", "data": [{"id": "small:latest"}, {"id": "large:70b"}]})
        outer = self

        class Handler(self._server.RequestHandlerClass):
            def do_GET(self):
                outer.requests.append(Request(self.path, {name.lower(): it for name, it in self.headers.items()}, {}))
                response = outer.listing() if callable(outer.listing) else outer.listing
                is_json = isinstance(response.body, dict)
                try:
                    self.send_response(response.status)
                    self.send_header("Content-Type", "application/json" if is_json else "text/html")
                    self.end_headers()
                    self.wfile.write((json.dumps(response.body) if is_json else response.body).encode())
                except ConnectionError:
                    self.close_connection = True  # the client has given up

        self._server.RequestHandlerClass = Handler

    def answer(self, request):
        step = self.script.pop(0) if self.script else self.default
        step = step(request) if callable(step) else step
        return step if isinstance(step, Response) else Response(step.body())
