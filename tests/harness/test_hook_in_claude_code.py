"""Sessions of the real Claude Code. The proof is what the model's server receives."""

import json
import subprocess
import sys

import pytest

from hilo.actions.sessions.handovers import write_handover
from hilo.home import database
from hilo.memory.view import View
from tests.support.anthropic_server import AnthropicServer, Reply
from tests.support.cli import hilo
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.nights import sent_to
from tests.support.real_claude import RealClaude
from tests.support.repositories import git
from tests.support.work_sessions import failed, ran, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

FACT = "Remember that my accountant is Priya Raman."
TASK = "We still need to migrate the invoices table tomorrow."
QUESTION = "Who is my accountant these days?"
ERROR = "ERROR: relation ledger_rows does not exist"
SEARCH = "mcp__hilo__workspace_memory_search"


@pytest.fixture
def client(agent, tmp_path, monkeypatch):
    with AnthropicServer(default=Reply(text="Fine.")) as server, RealClaude(tmp_path, monkeypatch, server) as client:
        yield client


def session(client, prompt, *script, cwd=None, flags=()):
    client.server.requests.clear()
    client.server.script = list(script)
    done = client.run("-p", *flags, stdin=prompt, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return sent_to(client.server)


def said_to(agent):
    hilo("capture", "-a", agent.name)
    with database.connect(agent.home) as db:
        talk = db.execute("SELECT text FROM messages WHERE agent = ? AND role <> 'tool' ORDER BY at", (agent.name,))
        return [text for (text,) in talk]


def test_a_fact_from_one_session_reaches_the_next_and_is_not_captured_again(agent, client, node):
    hilo("agent", "set", "scout", "semantic=true")
    hilo("connect", "claude-code")
    node.start()
    session(client, f"{FACT} {TASK}")
    hilo("consolidate")
    eventually(lambda: hilo("search", "accountant", "--json").json["mode"] == "hybrid")
    session(client, QUESTION, Reply([(SEARCH, {"query": "accountant"})]))

    first = client.server.requests[0].body
    handover, menu = (
        next(it for it in json.dumps(first).split("<hilo-memory>") if words in it)
        for words in ("# Handover", "From your memory")
    )
    assert "migrate the invoices table" in handover
    assert "Priya Raman" in menu
    assert next(tool for tool in first["tools"] if tool["name"] == SEARCH)["description"]
    (result,) = client.server.tool_results()
    assert "Priya Raman" in str(result["content"])
    assert not result.get("is_error")
    assert said_to(agent) == [f"{FACT} {TASK}", "Fine.", QUESTION, "Fine."]


def test_learn_arrives_with_long_pages_whole_or_pointed_to(agent, client, node):
    page = "".join(f"- [Subject {n}](area/subject-{n}.md): {'about this and that ' * 3}\n" for n in range(230))
    write_notes(agent.tree, {"MEMORY.md": page})
    write_handover(
        View(agent, folder=str(client.project)),
        f"## Done\n{'- A finished step. 🎉 ' * 2800}\n## Open\n- Ring Mara.",
        None,
    )
    hilo("connect", "claude-code")
    node.start()
    sent = session(client, "/learn the van is turquoise")
    assert "The text, if any: the van is turquoise" in sent
    assert "workspace_memory_remember(text, kind, tree, profile)" in sent
    assert said_to(agent) == ["/learn the van is turquoise", "Fine."]
    assert [line for line in page.splitlines() if line.strip() not in sent] == []
    assert sent.index("Ring Mara") < sent.index("A finished step") < sent.index("Cut short. The rest: workspace_memory")
    assert "persisted-output" not in sent


def test_one_agent_serves_and_captures_each_repository_with_its_own_rule_and_fix(home, agent, client, node, tmp_path):
    shop = make_agent(home, "shop", semantic=False, paused=True)
    write_notes(agent.tree, {"a.md": "- My accountant these days is Priya.\n"})
    write_notes(shop.tree, {"a.md": "- My accountant these days is Tomas.\n"})
    (inside := client.project / "src" / "deep").mkdir(parents=True)
    (outside := tmp_path / "elsewhere").mkdir()
    for root in (client.project, outside):
        git(root, "init")
        (root / "migrate").write_text(f"echo '{ERROR}' >&2; exit 2\n")
    for each in (shop, agent):
        for root, rule in ((client.project, "pnpm"), (outside, "poetry")):
            hilo("remember", f"Always use {rule} here.", "--profile", "--project", root, "-a", each.name)
    work_in(shop, client.project, failed("sh migrate", ERROR), ran("sh schema-load && sh migrate"))
    hilo("connect", "claude-code", "--project", client.project, "-a", "shop")
    node.start()
    assert "workspace_memory" not in session(client, "Nobody is connected here.", cwd=outside)

    hilo("connect", "claude-code", "-a", "scout", "--since", "now")
    for folder, known, unknown in ((inside, "Tomas", "Priya"), (outside, "Priya", "Tomas")):
        migrate = f"sh {client.project if folder == inside else outside}/migrate"
        calls = Reply([(SEARCH, {"query": "accountant"}), ("Bash", {"command": migrate})])
        sent = session(client, f"{QUESTION} {folder.name}", calls, cwd=folder, flags=("--allowedTools", "Bash"))
        is_shop = folder == inside
        assert ("use pnpm" in sent, "use poetry" in sent) == (is_shop, not is_shop)
        assert ("ledger_rows" in sent, "Worked: sh schema-load" in sent) == (True, is_shop)
        assert json.dumps(client.server.requests[0].body).count(known) == 1
        assert known in str(client.server.tool_results())
        assert unknown not in sent
    assert (said_to(shop), said_to(agent)) == ([f"{QUESTION} deep", "Fine."], [f"{QUESTION} elsewhere", "Fine."])

    hilo("disconnect", "claude-code", "--project", client.project)
    hilo("disconnect")
    assert "workspace_memory" not in session(client, QUESTION)
    assert len(said_to(agent)) == 2


def test_a_chat_resumes_until_a_run_renews_it(agent, client, node):
    def chat(prompt):
        client.server.requests.clear()
        command = [sys.executable, "-m", "hilo", "chat", "--conversation", "books", "--", "-p"]
        done = subprocess.run(command, input=prompt, cwd=client.project, capture_output=True, text=True, check=True)
        return done.stderr, sent_to(client.server)

    hilo("connect", "claude-code")
    node.start()
    assert "new conversation" in chat(f"Mmm, bananas. {TASK}")[0]
    notice, sent = chat("Hmm, cherries.")
    assert ("Resuming" in notice, "bananas" in sent) == (True, True)
    hilo("consolidate")
    notice, sent = chat("Go on.")
    assert "Renewed" in notice
    assert sent.count("# Handover of this conversation") == 1
    assert ("migrate the invoices table" in sent, "bananas" in sent) == (True, False)
    assert [it["conversation"] for it in hilo("handover", "list", "--json").json["handovers"]] == ["chat:books"]
