"""The main node counts a text as shown only if the client's session got it."""

import json
import socket
import threading
from urllib.parse import urlsplit

import pytest

from hilo.actions.sessions import hooks
from hilo.actions.sessions.hook_call import Helpers
from hilo.home import database
from hilo.recall import prompt
from hilo.web import api
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.hooks import hook
from tests.support.repositories import repository
from tests.support.work_sessions import failed, ran, work_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

QUESTION = "When do we deploy the kiosk?"


@pytest.fixture
def client(agent, fleet):
    write_notes(agent.tree, {"a.md": "- We deploy the kiosk on Tuesdays.\n"})
    hilo("remember", "--profile", "Answer in British English.", "-a", "scout")
    return fleet.agent()


def test_answers_that_were_lost_or_late_are_given_again_and_then_no_more(fleet, client):
    fleet.fault = lambda path: "lose"
    assert hook(client, "session-start", "--part", "profile") == hook(client, "prompt", prompt=QUESTION) == ""
    fleet.fault = lambda path: None

    def gone(text):
        raise BrokenPipeError

    given = json.dumps({"session_id": "s1", "prompt": QUESTION}).encode()
    for event in ("session-start", "prompt"):
        with pytest.raises(BrokenPipeError):
            hooks.answer(client.home, [event, "--agent", "scout"], given, Helpers(id, id), gone)
    shown = hook(client, "prompt", prompt=QUESTION)
    assert "Tuesdays" in shown and "British" in shown
    assert hook(client, "prompt", prompt=QUESTION) == ""


@pytest.mark.parametrize("waits", [True, False])
def test_a_caller_that_confirms_nothing_is_judged_by_whether_it_waits(fleet, client, monkeypatch, waits):
    began, decided, answered, recorded = (threading.Event() for _ in range(4))
    answer_hook, record_menu = api.answer_hook, prompt.record_menu

    def slow(*arguments):
        began.set()
        decided.wait(60)
        try:
            return answer_hook(*arguments)
        finally:
            answered.set()

    monkeypatch.setattr(api, "answer_hook", slow)
    monkeypatch.setattr(prompt, "record_menu", lambda *it: (record_menu(*it), recorded.set()))
    said = {"session": "s1", "folder": "", "prompt": QUESTION, "source": ""}
    body = json.dumps({"event": "prompt", "harness": "claude-code", "said": said})
    with socket.create_connection(("127.0.0.1", urlsplit(fleet.url).port)) as link:
        head = f"Host: 127.0.0.1\r\nAuthorization: Bearer {fleet.token}\r\nContent-Length: {len(body)}"
        link.sendall(f"POST /api/v1/agents/scout/hooks HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        assert began.wait(60)
        if not waits:
            link.shutdown(socket.SHUT_WR)
            assert link.recv(1) == b""
        decided.set()
        assert (recorded if waits else answered).wait(60)
    assert ("Tuesdays" in hook(client, "prompt", prompt=QUESTION)) != waits


@pytest.mark.parametrize("may_hear", [True, False])
def test_a_client_gets_its_projects_rule_and_only_with_leave_its_fixes(home, agent, fleet, client, may_hear):
    error, folder = "ERROR: relation ledger_rows does not exist", repository("web", "git@example.com:robin/web.git")
    work_in(agent, folder, failed("make migrate", error), ran("make load && make migrate"))
    write_notes(agent.tree, {"projects/web/INSTRUCTIONS.md": "- Use pnpm.\n"})
    with database.connect(home) as db:
        db.execute("UPDATE computers SET conversations = ?", (may_hear,))
    assert "Use pnpm" in hook(client, "session-start", "--part", "handover", cwd=str(folder))
    assert hook(client, "prompt", prompt="Go on.", cwd=str(folder)).count("Use pnpm") == 0
    assert "Use pnpm" in fleet.there("context", "--project", "web", "-a", "scout").out
    failure = {"tool_input": {"command": "make migrate"}, "error": f"Exit code 2\n{error}", "cwd": str(folder)}
    assert ["make load" in hook(client, "tool-failure", **failure) for _ in range(2)] == [may_hear, False]
