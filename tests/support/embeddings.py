"""A loopback server that speaks OpenAI's embeddings protocol, with its limits."""

import base64
import hashlib
import json
import re
import threading
from array import array
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Words that the server's "model" takes for the same thing, so that a test can find by meaning alone.
SYNONYMS = {"bookkeeper": "accountant", "automobile": "car", "kitten": "cat"}


def vector(text, model, dimensions):
    """A bag of the longer words. Each model hashes them to other places, so models' vectors do not compare."""
    values = [0.0] * dimensions
    for word in re.findall(r"\w{3,}", text.lower()):
        digest = hashlib.sha256(f"{model} {SYNONYMS.get(word, word)}".encode()).digest()
        values[int.from_bytes(digest[:4]) % dimensions] += 1
    return values


class EmbeddingServer:
    """Use it as a context manager, and change its attributes to make it misbehave."""

    def __init__(self):
        self.requests = []  # the body of each request that was answered
        self.keys = []  # the key of every request
        self.dimensions = 256
        self.status = 200
        self.fail_after = None  # answer this many requests, then give HTTP 400
        self.hang_after = None  # answer this many requests, then never finish an answer
        self.raw_reply = None  # bytes to send in place of embeddings
        self.hanging = threading.Event()
        self._closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def settings(self):
        """For `make_agent(home, **server.settings)`."""
        return {"embedder": "openai", "embedder_url": self.url}

    @property
    def texts(self):
        return [text for request in self.requests for text in request["input"]]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def _is_past(self, limit):
        return limit is not None and len(self.requests) >= limit


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.keys.append(key := self.headers.get("Authorization", "").removeprefix("Bearer "))
        sizes = [len(text.encode()) for text in body["input"]]  # as if every byte were a token
        past_limits = len(sizes) > 2_048 or sum(sizes) > 300_000 or not all(0 < size <= 8_192 for size in sizes)
        if server._is_past(server.hang_after):
            return self._trickle(server)
        if server.status != 200 or past_limits or server._is_past(server.fail_after):
            error = {"error": {"message": f"Refused for the key {key}"}}
            return self._send(400 if server.status == 200 else server.status, json.dumps(error).encode())
        server.requests.append(body)
        data = []
        for index, text in enumerate(body["input"]):
            values = vector(text, body["model"], server.dimensions)
            if body.get("encoding_format") == "base64":
                values = base64.b64encode(array("f", values).tobytes()).decode()
            data.append({"object": "embedding", "index": index, "embedding": values})
        reply = {"object": "list", "model": body["model"], "data": data[::-1]}  # only `index` promises an order
        return self._send(200, server.raw_reply or json.dumps(reply).encode())

    def _send(self, status, content, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def _trickle(self, server):
        """A byte now and then, which keeps a client's read timeout from ever firing."""
        server.hanging.set()
        try:
            self._send(200, b" ", length=1_000_000)
            while not server._closing.wait(0.2):
                self.wfile.write(b" ")
        except OSError:
            pass  # the client gave up

    def log_message(self, *_):
        pass
