"""The real Copilot CLI and OpenCode 1 and 2: each has the memory, and what is said in one is found in another."""

import json
import re
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from hilo.actions.sessions.handovers import write_handover
from hilo.memory.view import View
from tests.capture.records import spoken, stored
from tests.harness.test_hook_in_other_hosts import QUESTION, SEARCH, stream
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.loopback import Loopback, Response
from tests.support.nights import sent_to
from tests.support.real_clients import CLIENTS, RealClient
from tests.support.work_sessions import asked, failed, ran, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

ERROR = 'ERROR: relation "ledger_rows" does not exist'
FIX = "sh load-schema.sh && sh migrate.sh"


class Model(Loopback):
    """Makes the calls in `script`, each a pattern for the tool's name with arguments, and then says "Fine."."""

    def __init__(self):
        super().__init__()
        self.script = []

    def answer(self, request):
        message, reason = {"role": "assistant", "content": "Fine."}, "stop"
        if self.script and (tools := [it["function"] for it in request.body.get("tools", ())]):
            function = self._next_call(tools)
            call = {"index": 0, "id": f"c{len(self.requests)}", "type": "function", "function": function}
            message, reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
        choice = {"index": 0, "finish_reason": reason}
        reply = {"id": "r", "model": "mock", "usage": {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}}
        if request.body.get("stream"):
            return stream(reply | {"choices": [choice | {"delta": message}]}, "[DONE]")
        return Response(reply | {"choices": [choice | {"message": message}]})

    def _next_call(self, tools):
        """OpenCode 2 does not wait for MCP servers, so the model plays for time until the tool is listed."""
        pattern, arguments = self.script[0]
        if not (tool := next((it for it in tools if re.fullmatch(pattern, it["name"])), None)):
            time.sleep(0.5)
            return {"name": "read", "arguments": json.dumps({"path": "migrate.sh"})}
        del self.script[0]
        taken = {key: value for key, value in arguments.items() if key in tool["parameters"]["properties"]}
        return {"name": tool["name"], "arguments": json.dumps(taken)}

    def last_turn(self):
        return json.dumps(next(it for it in reversed(self.requests) if it.body.get("tools")).body["messages"])


@pytest.fixture
def shop(tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "migrate.sh").write_text(f"echo '{ERROR}'; exit 2")
    return folder


@pytest.fixture
def client(agent, node, shop, tmp_path, monkeypatch):
    """Connects a host, and gives its model and a function that types a prompt into it."""

    @contextmanager
    def connected(name):
        host = name.rstrip("12")
        program, variable = CLIENTS / name / "node_modules/.bin" / host, {"copilot": "COPILOT_HOME"}.get(host)
        (folder := tmp_path / name).mkdir()
        with (
            Model() as model,
            RealClient(program, variable or "XDG_CONFIG_HOME", folder, monkeypatch, model, True) as it,
        ):
            settings = copilot_variables(model) if host == "copilot" else opencode_variables(model, it.config)
            for key, value in (settings | {"PWD": str(shop)}).items():
                monkeypatch.setenv(key, value)
            hilo("connect", host)

            def say(prompt, *flags):
                words = ["-p", prompt, "--allow-all-tools"] if host == "copilot" else ["run"]
                words += ["--standalone"] * (name == "opencode2")
                done = it.run(*words, *flags, stdin=prompt * (host != "copilot"), cwd=shop)
                assert done.returncode == 0, done.stdout + done.stderr
                assert hilo("capture").err == ""

            yield model, say

    node.start()
    return connected


def copilot_variables(model):
    provider = {"COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
    trust = {"COPILOT_ALLOW_ALL": "true"}  # for the hooks in the project's own settings
    return provider | trust | {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_MODEL": "any"}


def opencode_variables(model, config):
    options = {"baseURL": f"{model.url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    (config / "opencode").mkdir()
    settings = json.dumps({"model": "mock/m", "provider": {"mock": provider}}, indent=2)
    (config / "opencode/opencode.jsonc").write_text(f"// My settings.\n{settings}\n")
    # With a plugin, version 1 tries to install its library, which takes over a minute to fail.
    return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_fetch_retries": "0"}


@pytest.mark.parametrize("name", ["copilot", "opencode1", "opencode2"])
def test_context_recall_tools_and_hints_arrive_once_and_are_not_captured(agent, client, shop, name):
    write_notes(agent.tree, {"a.md": "- My accountant these days is Priya.\n", "b.md": "- The van is turquoise.\n"})
    write_notes(agent.tree, {"MEMORY.md": "".join(f"- [Subject {n}](subject-{n}.md): 数据库 🎉\n" for n in range(190))})
    work_in(agent, shop, asked("Migrate."), failed("sh migrate.sh", ERROR), ran(FIX))
    write_handover(View(agent, folder=str(shop)), "## Open\n- Ring Mara.", None)
    earlier = spoken(agent)
    # Copilot also runs the hooks that a project has for Claude Code.
    hilo("connect", "claude-code")
    (shop / ".claude").mkdir()
    (shop / ".claude/settings.json").write_bytes((Path.home() / ".claude/settings.json").read_bytes())
    with client(name) as (model, say):
        file = str(shop / "a.txt")
        model.script = [
            (f"hilo.{SEARCH}", {"query": "van"}),
            ("bash|shell", {"command": "sh migrate.sh", "description": ""}),
            ("create|write", {"path": file, "filePath": file, "file_text": "a", "content": "a"}),
        ]
        say(QUESTION)
        once = ("Ring Mara", "Priya", "turquoise", "subject-189.md", f"- Worked: {FIX}")
        assert {it: model.last_turn().count(it) for it in once} == dict.fromkeys(once, 1)
        say("Thanks.", "--continue")
        assert model.last_turn().count("subject-189.md") == 1
    steps = [("tool", f"$ sh migrate.sh\nfailed (exit 2)\n! {ERROR}"), ("tool", "Edited a.txt")]
    fine = ("assistant", "Fine.")
    assert spoken(agent) == [*earlier, ("user", QUESTION), *steps, fine, ("user", "Thanks."), fine]
    assert {(it.harness, it.workspace) for it in stored(agent)[len(earlier) :]} == {(name.rstrip("12"), str(shop))}


def test_copilot_has_the_context_once_after_a_compaction(agent, client):
    write_notes(agent.tree, {"MEMORY.md": "- [Tax](tax.md)\n"})
    with client("copilot") as (model, say):
        say("Hello.")
        say("/compact", "--continue")
        say("Thanks.", "--continue")
        assert model.last_turn().count("tax.md") == 1


def test_what_is_said_in_one_host_is_found_in_the_next(agent, client):
    facts = {
        "opencode1": "The staging database listens on port 5433.",
        "copilot": "Our invoices are numbered from 7100.",
        "opencode2": "The warehouse door code changes on Mondays.",
    }
    heard = []
    for name, fact in facts.items():
        with client(name) as (model, say):
            model.script = [(f"hilo.{SEARCH}", {"query": " ".join(it.split()[1:3])}) for it in heard]
            say(fact)
            results = str([it for it in json.loads(model.last_turn()) if it["role"] == "tool"])
            assert [it for it in heard if it not in results] == []
        heard.append(fact)
    # OpenCode 2 has copied the first version's session into its own tables.
    assert [text for role, text in spoken(agent) if role == "user"] == heard
    assert len(spoken(agent)) == 6


@pytest.mark.parametrize("name", ["copilot", "opencode1"])
def test_learn_reaches_the_model_and_only_the_owners_words_are_captured(agent, client, name):
    with client(name) as (model, say):
        say(*(["/learn We bill in euros."] if name == "copilot" else ["We bill in euros.", "--command", "learn"]))
        # Outside a terminal, Copilot only lists a skill.
        assert ("Save the given text" if name == "copilot" else "workspace_memory_remember(text, kind") in sent_to(
            model
        )
    assert spoken(agent) == [("user", "/learn We bill in euros."), ("assistant", "Fine.")]
