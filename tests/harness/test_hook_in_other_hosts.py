"""The real Codex, Hermes and OpenClaw: each is given context, recall and tools, and none of that is captured."""

import json
import time

import pytest

from hilo.actions.sessions.handovers import write_handover
from hilo.home import database
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.loopback import Loopback, Response
from tests.support.nights import sent_to
from tests.support.real_clients import CLIENTS, RealClient

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

QUESTION = "Who is my accountant these days?"
ARGUMENTS = json.dumps({"query": "van"})
SEARCH = "workspace_memory_search"


@pytest.fixture(autouse=True)
def memory(agent, tmp_path):
    write_notes(agent.tree, {"a.md": "- My accountant these days is Priya.\n", "b.md": "- The van is turquoise.\n"})
    write_notes(agent.tree, {"MEMORY.md": "".join(f"- [Subject {n}](subject-{n}.md): 数据库 🎉\n" for n in range(190))})
    write_handover(View(agent, folder=str(tmp_path / "project")), "## Open\n- Ring Mara.", None)


def stream(*events):
    return Response("".join(f"data: {it if isinstance(it, str) else json.dumps(it)}\n\n" for it in events))


def responses_api(request):
    """Codex does not wait for MCP servers, so the model plays for time until the tools are listed."""
    if any(it.get("call_id") == "search" for it in request.body["input"]):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Fine."}]}
    else:
        listed = any(tool.get("name") == "mcp__hilo" for tool in request.body["tools"])
        time.sleep(0 if listed else 0.3)
        item = {"type": "function_call", "namespace": "mcp__hilo", "name": SEARCH, "arguments": ARGUMENTS}
        item["call_id"] = "search" if listed else f"early{len(request.body['input'])}"
    return stream(
        {"type": "response.output_item.done", "item": item}, {"type": "response.completed", "response": {"id": "r"}}
    )


def chat_api(request):
    names = [it["function"]["name"] for it in request.body.get("tools", ())]
    functions = [{"name": name, "arguments": ARGUMENTS} for name in names if SEARCH in name]
    if "tool_call" in names:  # OpenClaw's way to the tools that it only names
        arguments = {"id": f"hilo__{SEARCH}", "args": json.loads(ARGUMENTS)}
        functions.append({"name": "tool_call", "arguments": json.dumps(arguments)})
    message, reason = {"role": "assistant", "content": "Fine."}, "stop"
    if functions and not any(it["role"] == "tool" for it in request.body["messages"]):
        call = {"index": 0, "id": "c1", "type": "function", "function": functions[0]}
        message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "finish_reason": reason}
    if request.body.get("stream"):
        return stream({"id": "r", "model": "mock", "choices": [choice | {"delta": message}]}, "[DONE]")
    return Response({"id": "r", "model": "mock", "choices": [choice | {"message": message}]})


def check(agent, server, ran, prompt=QUESTION):
    assert ran.returncode == 0, ran.stdout + ran.stderr
    sent = sent_to(server)
    assert [it for it in ("Ring Mara", "Priya", "turquoise", "subject-100.md") if it not in sent] == [], ran.stderr
    hilo("capture")
    with database.connect(agent.home) as db:
        assert [text for (text,) in db.execute("SELECT text FROM messages ORDER BY at")] == [prompt, "Fine."]


def test_codex(agent, node, tmp_path, monkeypatch):
    program = CLIENTS / "node_modules" / ".bin" / "codex"
    with Loopback(responses_api) as server, RealClient(program, "CODEX_HOME", tmp_path, monkeypatch, server) as codex:
        monkeypatch.setenv("DUMMY_KEY", "dummy")
        (codex.config / "config.toml").write_text(
            'model = "mock"\nmodel_provider = "mock"\n[model_providers.mock]\nname = "mock"\n'
            f'base_url = "{server.url}/v1"\nenv_key = "DUMMY_KEY"\nwire_api = "responses"\n'
        )
        hilo("connect", "codex", "--project", codex.project)
        node.start()
        # The flag stands in for the owner's approval under /hooks, which needs a terminal.
        ran = codex.run("exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", f"{QUESTION} $learn")
        check(agent, server, ran, f"{QUESTION} $learn")
        assert "workspace_memory_remember(text, kind, tree, profile)" in sent_to(server)
        assert all(f"subject-{n}.md" in sent_to(server) for n in range(190))


def test_hermes(agent, node, tmp_path, monkeypatch):
    program = CLIENTS / "hermes" / "bin" / "hermes"
    with (
        Loopback(chat_api) as server,
        RealClient(program, "HERMES_HOME", tmp_path, monkeypatch, server, True) as hermes,
    ):
        (hermes.config / "config.yaml").write_text(
            f"model:\n  default: mock\n  provider: custom\n  base_url: {server.url}/v1\n  api_key: dummy\n"
            "  context_length: 200000\n"
        )
        hilo("connect", "hermes")
        node.start()
        check(agent, server, hermes.run("chat", "--accept-hooks", "-Q", "-q", QUESTION))
        assert "remember: Save the given text" in sent_to(server)


def test_openclaw(agent, node, tmp_path, monkeypatch):
    program, variable = CLIENTS / "openclaw" / "node_modules" / ".bin" / "openclaw", "OPENCLAW_STATE_DIR"
    with Loopback(chat_api) as server, RealClient(program, variable, tmp_path, monkeypatch, server, True) as openclaw:
        model = {"id": "mock", "name": "mock", "contextWindow": 200_000}
        provider = {"baseUrl": f"{server.url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": [model]}
        defaults = {"model": {"primary": "mock/mock"}, "workspace": str(openclaw.project)}
        settings = {"models": {"providers": {"mock": provider}}, "agents": {"defaults": defaults}}
        (openclaw.config / "openclaw.json").write_text(json.dumps(settings))
        hilo("connect", "openclaw")
        node.start()
        check(agent, server, openclaw.run("agent", "--local", "--agent", "main", "--message", QUESTION))
        assert "skills/remember/SKILL.md" in sent_to(server)
