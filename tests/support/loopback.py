"""A loopback HTTP server that records the JSON posted to it."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Response:
    """A body that is an iterator of texts is sent piece by piece."""

    body: str | dict | Iterator[str] = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Loopback:
    """Subclasses, or callers, supply `answer(request) -> Response`."""

    def __init__(self, answer=None):
        self.requests = []
        if answer:
            self.answer = answer
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
                outer.requests.append(request)
                response = outer.answer(request)
                is_json = isinstance(response.body, dict)
                try:
                    self.send_response(response.status)
                    self.send_header("Content-Type", "application/json" if is_json else "text/event-stream")
                    for name, value in response.headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    body = json.dumps(response.body) if is_json else response.body
                    for piece in [body] if isinstance(body, str) else body:
                        self.wfile.write(piece.encode())
                except ConnectionError:
                    self.close_connection = True  # a test has killed the client

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        return Response({})
