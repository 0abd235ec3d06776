"""`hilo-hook` exits 0, whatever is broken."""

import os
import signal
import socket
import threading

import pytest

from hilo.harness import hook as program
from hilo.hosts.commands import HOOK_TIMEOUT_SECONDS
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.daemons import eventually
from tests.support.homes import write_notes
from tests.support.hooks import hook_process

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

EVENTS = ("session-start", "prompt", "pre-compact", "session-end")
PROMPT = "Which bank holds the shop account?"


@pytest.fixture(autouse=True)
def notes(agent):
    write_notes(agent.tree, {"a.md": "- The shop account is at Tidewater bank.\n"})


def recalled(*flags):
    return hook_process("prompt", "--agent", "scout", *flags, prompt=PROMPT)


def test_with_no_daemon_keywords_answer_and_an_unknown_flag_is_passed_over():
    assert "Tidewater" in recalled("--from-the-future", "1")


def test_with_a_daemon_that_hangs(node):
    node.start()
    os.kill(node.process.pid, signal.SIGSTOP)
    try:
        for event in EVENTS:
            hook_process(event, "--agent", "scout", patient=False, prompt=PROMPT)
        assert "Tidewater" in recalled()
    finally:
        os.kill(node.process.pid, signal.SIGCONT)


def test_half_an_answer_from_a_dying_daemon_is_not_shown(home, monkeypatch):
    def die_midway():
        with server.accept()[0] as link:
            link.sendall(b"<hilo-memory>half")

    monkeypatch.chdir(home.root)
    with socket.create_server(home.socket_file.name, family=socket.AF_UNIX) as server:
        threading.Thread(target=die_midway, daemon=True).start()
        shown = recalled()
    assert ("half" in shown, "Tidewater" in shown) == (False, True)


@pytest.mark.parametrize("stdin", [b"", b"\xff{", b'{"prompt": [1], "session_id": {}}'])
def test_input_that_makes_no_sense(stdin):
    assert hook_process("prompt", "--agent", "scout", stdin=stdin) == ""


def test_corrupt_settings_give_one_warning_at_the_start_and_nothing_else(agent):
    (agent.tree.root / "agent.yaml").write_text("batch_limit: [")
    assert [hook_process(event, "--agent", "scout", prompt=PROMPT) for event in EVENTS[1:]] == ["", "", ""]
    assert "agent.yaml" in hook_process("session-start", "--agent", "scout")


def test_a_locked_database(db):
    db.execute("BEGIN EXCLUSIVE")
    assert hook_process("prompt", "--agent", "scout", prompt=PROMPT) == ""


def test_an_unknown_agent_or_home_gets_nothing(tmp_path):
    assert hook_process("prompt", "--agent", "ghost", prompt=PROMPT) == ""
    assert hook_process("prompt", "--agent", "scout", "--home", tmp_path / "none", prompt=PROMPT) == ""
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("event", ["pre-compact", "session-end"])
def test_a_capture_outlives_the_hook(agent, event):
    say(agent, "Order flour.")
    hook_process(event, "--agent", "scout", session_id="s1")
    assert eventually(lambda: hilo("status", "--json", code=None).json["agents"][0]["pending_messages"]) == 1


@pytest.mark.parametrize(("event", "seconds"), [("prompt", 0.85), ("session-start", 0.85), ("tool-failure", 2)])
def test_only_the_hint_may_take_over_a_second(monkeypatch, tmp_path, event, seconds):
    deadlines = []
    monkeypatch.setattr(program, "_ask_child", lambda *_: -1)
    monkeypatch.setattr(program, "_first_reply", lambda _, deadline: deadlines.append(deadline))
    program._answer(str(tmp_path), [event], b"", 0)
    assert deadlines[-1] == seconds < HOOK_TIMEOUT_SECONDS
