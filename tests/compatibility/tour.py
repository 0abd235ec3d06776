"""A tour of Hilo as scripts use it. It knows only public names, so it runs on a release and on later code alike."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2

from tests.support.cli import hilo

PURGED_NAME, PURGED_KEY = "Zorblax Quixley", "q7Zk29xWm4Tr81Lp"


def say(*texts, conversation="c1"):
    """Append the owner's messages to a `jsonl` transcript."""
    at = (datetime.now(UTC) - timedelta(minutes=5)).isoformat()
    with (Path.home() / "transcripts" / "said.jsonl").open("a") as file:
        for text in texts:
            said = {"conversation": conversation, "id": uuid.uuid4().hex, "role": "user", "text": text, "at": at}
            file.write(json.dumps(said) + "\n")


def shape(value, place=""):
    """Each place in a JSON value with its type, such as `.hits[].path: str`. A null shows only that the key exists."""
    found = {place}
    if isinstance(value, dict):
        return found.union(*(shape(it, f"{place}.{key}") for key, it in value.items()))
    if isinstance(value, list):
        return found.union(*(shape(it, f"{place}[]") for it in value))
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return found if value is None else {place, f"{place}: {kind}"}


class Tour:
    def __init__(self):
        self.shapes = {}
        self.home = Path(os.environ["HILO_HOME"])
        self.token = ""

    def note(self, name, answer):
        self.shapes[name] = sorted(shape(answer).union(self.shapes.get(name, ())) - {""})
        return answer

    def run(self, command, *arguments, stdin="", code=0):
        return self.note(f"hilo {command}", hilo(*command.split(), "--json", *arguments, stdin=stdin, code=code).json)

    def take(self):
        self._set_up()
        self._learn()
        self._organise()
        self._correct()
        self._connect()
        self._call_over_http()
        self._leave_a_frozen_run()
        self._look_after()

    def take_apart(self):
        """The commands that undo the set-up. The home is recorded before them."""
        self.run("run rebuild", "--yes", code=None)
        self.run("run skip", "--yes", code=None)
        self.run("disconnect", "claude-code", "--yes")
        self.run("source remove")
        self.run("workspace leave", "shop", "scout")
        self.run("user revoke", "robin", "scout")
        self.run("computer revoke", "laptop")
        self.run("daemon stop")

    def _set_up(self):
        for folder in ("transcripts", "shop", ".claude/projects"):
            (Path.home() / folder).mkdir(parents=True)
        self.run("init")
        for name in ("scout", "spare"):
            self.run("agent add", name)
        self.run("agent remove", "spare", "--yes")
        self.run("agent set", "scout", "connection=extractive", "timezone=Europe/Madrid", "batch_limit=3")
        self.run("agent set", "scout", "semantic=false")
        self.run("config set", "backups_kept=5")
        self.run("workspace add", "shop", "scout", "--project", Path.home() / "shop")
        hilo("identity", "edit", "voice", stdin="Speak plainly.")
        hilo("key", "set", "OPENAI_API_KEY", stdin="dummy-key")
        self.run("key list")
        hilo("key", "remove", "OPENAI_API_KEY")

    def _learn(self):
        say("Remember that my accountant is Priya Raman.", "Remember that the office runs on Fernet VPN.")
        say(f"Remember that my dentist is {PURGED_NAME}.", "We still need to migrate the invoices table tomorrow.")
        say(f"Remember that the locker is {PURGED_KEY}.")
        self.run("source add", "jsonl", Path.home() / "transcripts", "--since", "all")
        for command in ("source pause", "source resume", "source list", "capture"):
            self.run(command)
        self.run("consolidate", "--dry-run")
        self.run("consolidate")
        (self.home / "agents/scout/memory/own.md").write_bytes("\ufeff- The van is turquoise.\r\n".encode())
        say("We decided to use Postgres.", conversation="c2")
        self.run("backfill", "--since", "all", "--dry-run")
        self.run("consolidate")
        self.run("undo")
        self.run("handover write", "--objective", "Ship the oven timer", "--next", "Test it", "--conversation", "c4")
        self.run("handover write", "--objective", "Paint the door", "--next", "Buy paint", "--conversation", "c5")
        self.run("handover close", "c5")

    def _organise(self):
        saved = self.run("remember", "Flour comes from the mill on Mondays.")
        self.run("revise", saved["id"], "Flour comes from the mill on Fridays.", "--etag", saved["etag"])
        self.run("remember", "Proof the dough overnight, or it tears.", "--kind", "lesson")
        self.run("remember", "Always answer in metric units.", "--profile")
        self.run("remember", "The shop opens at seven.", "--tree", "workspace", "--workspace", "shop")
        self.run("user add", "robin", "scout")
        self.run("remember", "Robin wants invoices as PDF.", "--tree", "user", "--user", "robin")
        (self.home / "agents/scout/memory/rye.md").write_text("# Rye bread\n- Bread recipe: see [[own]], [[gone]].\n")
        self.run("domain add", "recipes", "Bread recipe, rye bread")
        self.run("domain add", "spare", "Nothing yet")
        self.run("domain remove", "spare")
        for command in ("domain list", "classify", "relink", "graph", "recent", "lessons", "scan", "index"):
            self.run(command)

    def _correct(self):
        self.run("forget", "Flour comes from the mill on Fridays")
        self.run("unforget")
        self.run("forget", "the office runs on Fernet VPN")
        self.run("forget", "--list")
        self.run("purge", "--dry-run", stdin=PURGED_NAME)
        self.run("purge", "--yes", stdin=PURGED_NAME)
        self.run("purge", "--yes", stdin=PURGED_KEY)

    def _connect(self):
        self.run("connect", "claude-code", "--yes")
        self.run("disconnect", "claude-code", "--dry-run")
        hit = self.run("search", "accountant")["hits"][0]
        self.run("read", hit["path"])
        self.run("why", f"{hit['path']}:{hit['start_line']}")
        self.run("recall", "Is Priya Raman my accountant?", "--session", "s1", "--explain")
        self.run("context")
        self.token = self.run("computer add", "laptop", "scout", "nomad")["token"]

    def _call_over_http(self):
        said = {"harness": "jsonl", "id": "1", "conversation": "c6", "role": "assistant", "text": "Hello."}
        session = {"session": "s2", "folder": "/srv/shop", "prompt": "Is Priya Raman my accountant?", "source": ""}
        bodies = {
            "agents/scout/search": {"query": "accountant", "scope": "all", "limit": 3, "tree": "agent"},
            "agents/scout/read": {"path": "own.md", "tree": "agent", "revision": None},
            "agents/scout/remember": {"text": "Rex is the dog.", "kind": "fact", "force": True, "by": "owner"},
            "agents/scout/context": {"conversation": "c4", "max_chars": 9000, "limits": {}, "harness": "codex"},
            "agents/scout/segments": {"number": 1, "messages": [said | {"at": datetime.now(UTC).isoformat()}]},
            "agents/scout/hooks": {"event": "prompt", "harness": "claude-code", "said": session},
            "sync": {"agents": [], "problems": [], "orders": []},
        }
        with serving(self.token) as http:
            for route in ("/health", "/api/v1/me", "/api/v1/status"):
                self.note(f"GET {route}", http.get(route).raise_for_status().json())
            for route, body in bodies.items():
                self.note(f"POST {route}", http.post(f"/api/v1/{route}", json=body).raise_for_status().json())
            # The node has no key to embed with, so the route shows itself by the way in which it refuses.
            refusal = http.post("/api/v1/embeddings", json={"model": "text-embedding-3-small", "texts": ["rye"]})
            self.note(f"POST embeddings {refusal.status_code}", refusal.json())
            self._call_tools(http)

    def _call_tools(self, http):
        def call(tool, **arguments):
            result = mcp(http, "tools/call", name=f"workspace_memory_{tool}", arguments=arguments)
            assert not result.get("isError"), result
            return self.note(f"tool {tool}", result).get("structuredContent")

        for tool in mcp(http, "tools/list")["tools"]:
            schema = tool["inputSchema"]
            optional = [
                f"{name} is optional" for name in schema["properties"] if name not in schema.get("required", ())
            ]
            values = [f"{name}={it}" for name, kind in schema["properties"].items() for it in kind.get("enum", ())]
            self.shapes[f"arguments of {tool['name']}"] = sorted([*schema["properties"], *optional, *values])
        call("search", query="accountant", scope="knowledge", limit=2)
        call("read", path="own.md", start_line=1, end_line=1, tree="agent")
        saved = call("remember", text="The mixer is on loan.", kind="fact", tree="agent", profile=False, force=True)
        revised = call("revise", path=saved["id"], text="The mixer is ours.", etag=saved["etag"])
        call("recent", limit=2, kind="fact")
        call("forget", path=saved["id"], etag=revised["etag"])
        call("browse", view="contents")
        call("handover", action="list")

    def _leave_a_frozen_run(self):
        say("Remember that the kiln key hangs in the shed.", conversation="c3")
        self.run("agent set", "scout", "connection=claude-api")
        self.run("consolidate", code=1)  # there is no key

    def _look_after(self):
        for command in ("agent list", "agent show", "config show", "workspace list", "user list", "computer list"):
            self.run(command)
        for command in ("log", "diff", "run list", "run show", "handover list", "handover show", "identity show"):
            self.run(command)
        for command in ("status", "report", "usage", "doctor"):
            self.run(command, code=None)
        self.run("backup")
        self.run("restore", *(self.home / "backups").glob("*.tar.gz"), "--check")


def mcp(http, method, **parameters):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}
    return http.post("/mcp/scout", json=request).raise_for_status().json()["result"]


@contextmanager
def serving(token):
    """`hilo serve` on a loopback port, and a client of it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    with (
        subprocess.Popen([sys.executable, "-m", "hilo", "serve", "--listen", address]) as server,
        httpx2.Client(base_url=f"http://{address}", headers=headers, timeout=60, trust_env=False, verify=False) as http,
    ):
        try:
            while not _answers(http):
                assert server.poll() is None, "the server ended"
                time.sleep(0.1)
            yield http
        finally:
            server.terminate()


def _answers(http):
    try:
        return http.get("/health")
    except httpx2.ConnectError:
        return None
