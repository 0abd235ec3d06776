"""Hilo beside two other tools that search coding sessions: setting up, the time of a search, and what it returns.

SESSIONS is as for `sessions`. The peers come from PyPI, each into an environment of its own. Then every tool runs as
whole processes, in a new HOME that holds the transcripts, and in a network namespace with only loopback.
TOOLS may name some of them; all take about ten minutes, mostly to embed.

Each tool is asked the question as it stands, and also as its own skill advises an agent to, by these rules:
- Keywords are the question's four longest words that are no function words. While nothing is found, the shortest goes.
- A second call opens what was found: agsearch's best session, agentsview's best three places, Hilo's best message.
  Both calls' texts are scored together, with no limit.
- agentsview advises its hybrid search, which needs an embedding server. It gets Hilo's model on loopback.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median

from hilo.index.local_embedder import model_cache
from hilo.text.terms import is_function_word
from tests.bench.engines import EMBEDDER, ROOT
from tests.bench.sessions import BUDGET
from tests.support.loopback import Loopback, Response

PEERS = {"agsearch": "0.2.0", "agentsview": "0.46.1"}
# 1,000 characters are about the model's window.
VECTOR_SETTINGS = """
[vector]
enabled = true
include_automated = true
[vector.embeddings]
model = "minilm"
dimension = 384
max_input_chars = 1000
[vector.embeddings.servers.local]
endpoint = "{url}/v1"
concurrency = 1
"""


def program(name):
    return Path(sys.executable).with_name(name) if name == "hilo" else environment_of(name) / "bin" / name


def environment_of(name):
    return ROOT / ".cache" / f"{name}-{PEERS[name]}"


def install(name):
    uv, folder = ROOT / ".tools" / "bin" / "uv", environment_of(name)
    if not program(name).exists():
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
        package = f"{name}=={PEERS[name]}"
        subprocess.run([uv, "pip", "install", "--quiet", "--python", folder / "bin" / "python", package], check=True)


class User:
    """Someone with the transcripts and one tool."""

    def __init__(self, tool, home):
        self.tool, self.home = tool, home
        self.variables = {"HOME": home, "PATH": "/usr/bin:/bin", "HILO_MODEL_CACHE": model_cache(), "DO_NOT_TRACK": "1"}

    def run(self, *arguments, check=True):
        command = [program(self.tool), *map(str, arguments)]
        done = subprocess.run(command, env=self.variables, cwd=self.home, capture_output=True, text=True, input="")
        assert not (check and done.returncode), f"{command}: {done.stderr}"
        return done.stdout

    def seconds_for(self, *commands):
        started = time.perf_counter()
        for command in commands:
            self.run(*command.split())
        return time.perf_counter() - started


@contextmanager
def user_of(tool, sessions):
    with tempfile.TemporaryDirectory() as home:
        shutil.copytree(sessions / "projects", Path(home, ".claude", "projects"))
        user = User(tool, Path(home))
        try:
            yield user
        finally:
            if tool != "agsearch":
                user.run("daemon", "stop", check=False)


def by_keywords(search, question):
    """The first query that finds something, and its result."""
    words = [it for it in dict.fromkeys(re.findall(r"\w[\w'-]*", question.lower())) if not is_function_word(it)]
    longest = sorted(words, key=len, reverse=True)[:4]
    for number in range(len(longest), 0, -1):
        query = " ".join(it for it in words if it in longest[:number])
        if has_hits(found := search(query)):
            break
    return query, found


def has_hits(text):
    return bool(re.search(r"\b[0-9a-f]{8}-[0-9a-f]{4}\b|message:\d", text))


class Table:
    """The first row is the one that the others are compared with, question by question."""

    def __init__(self, cases):
        self._cases, self._first = cases, None
        scores = f"Keys in {BUDGET:,} characters | In all | Characters | Questions with more keys than row 1"
        print(f"| Tool: how it is asked | Set-up, s | Median ms | {scores} |\n{'|---' * 7}|")

    def row(self, name, answer, setup=None, *, two_calls=False):
        texts, seconds = [], []
        for question in (it["question"] for it in self._cases):
            started = time.perf_counter()
            texts.append(answer(question).replace(question, ""))
            seconds.append(time.perf_counter() - started)
        shares = self._shares(texts, None)
        self._first = self._first or shares
        cells = (
            name,
            f"{setup:.1f}" if setup else "",
            f"{median(seconds) * 1000:,.0f}",
            "" if two_calls else f"{mean(self._shares(texts, BUDGET)):.2f}",
            f"{mean(shares):.2f}",
            f"{mean(map(len, texts)):,.0f}",
            str(sum(its > first for its, first in zip(shares, self._first, strict=True))),
        )
        print(f"| {' | '.join(cells)} |", flush=True)

    def _shares(self, texts, most):
        pairs = zip(self._cases, texts, strict=True)
        return [mean(key.casefold() in text[:most].casefold() for key in case["keys"]) for case, text in pairs]


def hilo(sessions, table):
    with user_of("hilo", sessions) as user:
        seconds = user.seconds_for("setup --yes --no-service", "index", "daemon start")

        def search(query):
            return user.run("search", query)

        def and_read(question):
            best = re.search(r"message:\d+", found := search(question))
            return (user.run("read", best[0]) if best else "") + found

        table.row("Hilo: the question", search, seconds)
        table.row("Hilo: keywords", lambda it: by_keywords(search, it)[1])
        table.row("Hilo: the question, then `read`", and_read, two_calls=True)
    with user_of("hilo", sessions) as user:
        seconds = user.seconds_for("setup --yes --no-service --keywords-only", "daemon start")
        table.row("Hilo, `--keywords-only`: the question", lambda it: user.run("search", it), seconds)


def agsearch(sessions, table):
    with user_of("agsearch", sessions) as user:
        seconds = user.seconds_for("-n test")  # its first search builds its cache

        def search(query):
            return user.run("-n", query, check=False)

        def and_read(query, found):
            return (user.run("read", found.split()[0], query) if has_hits(found) else "") + found

        table.row("agsearch: the question", search, seconds)
        table.row("agsearch: keywords", lambda it: by_keywords(search, it)[1])
        table.row("agsearch: the question, then `read`", lambda it: and_read(it, search(it)), two_calls=True)
        table.row("agsearch: keywords, then `read`", lambda it: and_read(*by_keywords(search, it)), two_calls=True)


def agentsview(sessions, table):
    def search(mode, query, *more):
        everything = ("--include-one-shot", "--include-automated", "--limit", 10)
        return user.run("session", "search", query, mode, *everything, *more)

    def and_messages(mode, query):
        texts = []
        for hit in (json.loads(search(mode, query, "--json"))["matches"] or [])[:3]:
            around = ("--around", hit["ordinal"], "--before", 8, "--after", 8, "--role", "user,assistant")
            texts.append(user.run("session", "messages", hit["session_id"], *around))
        return search(mode, query) + "".join(texts)

    def keywords(mode, question):
        return by_keywords(lambda query: search(mode, query), question)

    with user_of("agentsview", sessions) as user:
        seconds = user.seconds_for("sync")
        table.row("agentsview, no model: keywords", lambda it: keywords("--fts", it)[1], seconds)
    with user_of("agentsview", sessions) as user, Loopback(embeddings) as server:
        (user.home / ".agentsview").mkdir()
        (user.home / ".agentsview" / "config.toml").write_text(VECTOR_SETTINGS.format(url=server.url))
        seconds = user.seconds_for("sync", "embeddings build --yes")
        table.row("agentsview: the question", lambda it: search("--hybrid", it), seconds)
        table.row("agentsview: keywords", lambda it: keywords("--hybrid", it)[1])
        table.row("agentsview: the question, `--context 2`", lambda it: search("--hybrid", it, "--context", 2))
        table.row("agentsview: the question, then `messages`", lambda it: and_messages("--hybrid", it), two_calls=True)


def embeddings(request):
    texts = request.body["input"]
    vectors = EMBEDDER.embed([texts] if isinstance(texts, str) else texts)
    return Response({"data": [{"index": number, "embedding": it.tolist()} for number, it in enumerate(vectors)]})


def measure(sessions, tools):
    lines = (sessions / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["keys"]]
    print(f"{len(cases)} questions. " + ", ".join(f"{name} {version}" for name, version in PEERS.items()) + ".\n")
    table = Table(cases)
    for tool in (hilo, agsearch, agentsview):
        if not tools or tool.__name__ in tools:
            tool(sessions, table)


def main():
    if not (sessions := Path(os.environ.get("SESSIONS", ""))).joinpath("questions.jsonl").is_file():
        raise SystemExit("This benchmark needs sessions and questions. Pass SESSIONS=path/to/folder.")
    if not (shutil.which("unshare") and shutil.which("ip")):
        raise SystemExit("This benchmark keeps the peers off the network, which needs Linux's `unshare` and `ip`.")
    EMBEDDER.prepare()
    for name in PEERS:
        install(name)
    offline = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    tools = os.environ.get("TOOLS", "").split()
    subprocess.run([*offline, sys.executable, "-m", __name__, sessions.absolute(), *tools], cwd=ROOT, check=True)


if __name__ == "__main__":
    measure(Path(sys.argv[1]), sys.argv[2:])
