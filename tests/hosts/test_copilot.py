import json
import shutil
from datetime import timedelta

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.hosts.dialect import dialect_for
from tests.capture.hosts import SHOP
from tests.capture.records import SAMPLES, append, spoken, stored
from tests.hosts import writers
from tests.hosts.calls import answer, like_copilot
from tests.hosts.writers import ERROR, Chat, copilot_event
from tests.support.cli import hilo
from tests.support.exports import START, turns
from tests.support.homes import write_notes
from tests.support.mcp_client import tools_of

SAID = turns("Hello.", "Hi.", "Use npm.", "Noted.")
LATER = START + timedelta(hours=1)


@pytest.fixture
def events(agent, folder):
    """Adds events to a session, with a capture after each, and returns what they added."""
    add_source(agent, "copilot", folder, since="all")
    file = writers.copilot(folder, Chat("chat", SHOP, SAID))

    def add(*more):
        for number, (kind, data) in enumerate(more):
            append(file, copilot_event(f"e{number}", kind, LATER, **data))
            assert capture(agent).warnings == []
        assert capture(agent, reread=True).messages == 0
        return spoken(agent)[len(SAID) :]

    return add


def call(tool, arguments, name="c", **result):
    return [
        ("tool.execution_start", {"toolCallId": name, "toolName": tool, "arguments": arguments}),
        ("tool.execution_complete", {"toolCallId": name, "success": "error" not in result, **result}),
    ]


@pytest.mark.parametrize("given", ["", "session-state", "session-state/one", "session-state/one/events.jsonl"])
def test_the_sample(agent, folder, given):
    shutil.copytree(SAMPLES / "copilot", session := folder / "session-state/one")
    shutil.copytree(SAMPLES / "codex", session / "files")
    add_source(agent, "copilot", folder / given, since="all")
    assert capture(agent).warnings == []
    assert spoken(agent)[:8] == [
        ("user", "Run the tests. We use pnpm here, never npm."),
        ("assistant", "I will run the tests first."),
        (
            "tool",
            "$ sh ./run-tests.sh\n# Run the tests\nfailed (exit 2)\n! sh: 0: cannot open ./run-tests.sh: No such file",
        ),
        ("assistant", "That failed, so I will read the notes."),
        ("assistant", "The test script and NOTES.md are both missing. I will use pnpm from now on."),
        ("user", "Ask a helper what is in this project."),
        ("assistant", "There is one file: README.md."),
        ("assistant", "The helper found only README.md."),
    ]
    assert [text for role, text in spoken(agent)[8:] if role == "user"] == [
        "Search memory for the package manager.",
        "Wait a bit.",
        "Actually, the staging port is 8443.",
        "Start a background build.",
        "Trigger an outage.",
        "Thanks, that is all.",
    ]
    assert [it for it in ("CONTEXT", "Objective", "mock outage", "notification") if it in str(spoken(agent))] == []
    assert {(it.workspace, it.conversation) for it in stored(agent)} == {(SHOP, "3eb6fbe9-777b-4ac8-98d3-649f027486f6")}


def test_steps(events):
    patch = "*** Begin Patch\n*** Update File: b.py\n+heron\n*** End Patch"
    assert events(
        *call(
            "bash", {"command": "make migrate"}, result={"content": "<command started in background with shellId: 2>"}
        ),
        *call("read_bash", {"shellId": "2"}, "r1", result={"content": "<command with shellId: 2 is still running>"}),
        *call(
            "read_bash", {"shellId": "2"}, "r2", result={"content": f"{ERROR}\n<shellId: 2 completed with exit code 2>"}
        ),
        *call("bash", {"command": "make clean"}, "d", error={"code": "denied", "message": "Permission denied"}),
        *call("edit", {"path": f"{SHOP}/a.py", "new_str": "heron"}, "e"),
        *call("create", {"path": f"{SHOP}/c.py"}, "f", error={"code": "failure"}),
        *call("apply_patch", patch, "p"),
        *call("web_fetch", {}, "w", result={"content": "A page."}),
    ) == [
        ("tool", "$ make migrate\nstarted"),
        ("tool", f"$ make migrate\nfailed (exit 2)\n! {ERROR}"),
        ("tool", "$ make clean\ndeclined"),
        ("tool", "Edited a.py"),
        ("tool", "Edited b.py"),
    ]


def test_whose_words_they_are(events):
    def response(actor="human_response", **fields):
        return "human_response.recorded", {"actor": actor, "response": fields}

    assert events(
        ("user.message", {"content": "Go on.", "isAutopilotContinuation": True}),
        response(responseKind="user_input", question="Which queue?", answer="NATS"),
        response("host_automation", responseKind="user_input", question="Sure?", answer="Yes"),
        response(responseKind="ask_user", message="Which regions?", content={"regions": ["eu", "us"]}),
        response(responseKind="exit_plan_mode", planContent="1. Move it.", approved=True),
        ("permission.completed", {"result": {"kind": "denied-interactively-by-user", "feedback": "Never force."}}),
        ("assistant.message", {"content": "Hmm.", "phase": "thinking"}),
        ("session.task_complete", {"summary": "All moved."}),
    ) == [
        ("user", "> Which queue?\n\nNATS"),
        ("user", "> Which regions?\n\neu, us"),
        ("assistant", "Plan, approved by the owner:\n\n1. Move it."),
        ("user", "Never force."),
        ("assistant", "All moved."),
    ]


def test_an_announced_rewind_needs_no_new_prompt_and_spares_a_fork(agent, folder):
    add_source(agent, "copilot", folder, since="all")
    for name in ("chat", "fork"):
        writers.copilot(folder, Chat(name, SHOP, SAID))
        capture(agent)
    notice = copilot_event("notice", "session.info", LATER, infoType="rewind")
    for name, left in (("fork", 4), ("chat", 0)):
        writers.copilot(folder, Chat(name, SHOP, []), notice)
        capture(agent)
        assert len(spoken(agent)) == left


def test_what_is_said_after_a_change_into_an_excluded_folder_is_left_out(agent, folder, events):
    add_source(agent, "copilot", folder, exclude=["/home/alex/work/secret"], since="all")
    assert (
        events(("session.context_changed", {"cwd": "/home/alex/work/secret"}), ("user.message", {"content": "Hi."}))
        == []
    )


@pytest.mark.agent(semantic=False)
def test_the_prompt_after_a_compaction_brings_the_context_back_once(agent):
    write_notes(agent.tree, {"MEMORY.md": "- [Tax](a.md)\n"})
    hilo("connect", "copilot")
    payload = like_copilot(SHOP, source="new", prompt="Go on.", transformedPrompt="Go on.")
    events = ("session-start", "prompt", "pre-compact", "prompt", "prompt")
    assert ["[Tax]" in answer(agent, "copilot", it, payload) for it in events] == [True, False, False, True, False]
    resumed = ("pre-compact", "session-start", "prompt")
    assert ["[Tax]" in answer(agent, "copilot", it, payload) for it in resumed] == [False, True, False]


@pytest.mark.agent(semantic=False)
def test_a_tools_result_comes_as_text_alone(agent):
    write_notes(agent.tree, {"a.md": "- The van is turquoise.\n"})
    ours, usual = (tools_of(agent, host=host)("search", query="van") for host in ("copilot", "codex"))
    assert (ours.content, ours.structured_content, len(usual.structured_content["hits"])) == (usual.content, None, 1)


def test_hooks():
    dialect = dialect_for("copilot")

    def parsed(**fields):
        return dialect.parse(json.dumps(like_copilot(SHOP, **fields)).encode())

    def ended(code):
        result = {"textResultForLlm": f"{ERROR}\n<shellId: 0 completed with exit code {code}>"}
        return parsed(toolName="bash", toolArgs={"command": "make migrate"}, toolResult=result).failure()

    assert (ended(2).errors, ended(0)) == ((ERROR,), None)
    assert parsed(prompt="Always use tabs.", agentId="helper").is_foreign
    whole = json.dumps(like_copilot(SHOP, transformedPrompt="Cut \ud83d <private>x</private>")).encode()
    kept = json.loads(dialect.render("prompt", "Recall.", whole))
    assert kept == {"modifiedTransformedPrompt": "Cut \ud83d <private>x</private>\n\nRecall."}
    assert dialect.render("prompt", "Recall.", whole[:-9]) == ""
