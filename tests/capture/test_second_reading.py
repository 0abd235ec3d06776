"""A home whose transcripts were read before steps existed, and a client of one."""

import json
from dataclasses import replace

import pytest

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.capture import messages, sources
from hilo.home.layout import Home
from hilo.home.main_node import MainNode
from hilo.hosts.claude_code.reader import ClaudeCodeReader
from hilo.memory.agent import Agent
from tests.capture.records import AT, Session, spoken
from tests.compatibility.test_homes import unpack
from tests.support.cli import hilo
from tests.support.homes import make_agent
from tests.support.hooks import hook

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

ANSWER = "> Which queue?\n\nNATS"


@pytest.fixture
def read_as_released(monkeypatch):
    """Captures as the reader of version 1 did: only the talk."""
    read = ClaudeCodeReader.read

    def talk_only(*arguments):
        for chunk in read(*arguments):
            yield replace(chunk, utterances=[it for it in chunk.utterances if not it.is_addition], rewinds=[])

    def run(agent):
        with monkeypatch.context() as released:
            released.setattr(ClaudeCodeReader, "version", 1)
            released.setattr(ClaudeCodeReader, "read", talk_only)
            capture(agent)

    return run


def some_work(file):
    work = Session(file)
    work.turn("Build it.")
    work.run("make")
    work.result(work.call("AskUserQuestion"), "", {"answers": {"Which queue?": "NATS"}})
    return work


def states(db):
    return dict(db.execute("SELECT text, state FROM messages").fetchall())


def test_what_it_adds_is_covered_and_what_is_new_is_not(agent, db, session, read_as_released):
    work = some_work(session)
    read_as_released(agent)
    work.add("Test it.")
    work.run("make test")
    assert (capture(agent).messages, capture(agent, reread=True).messages) == (4, 0)
    assert [text for text, state in states(db).items() if state == "covered"] == ["$ make\nok", ANSWER]
    assert states(db)["$ make test\nok"] == "pending"


@pytest.mark.parametrize("reason", ["retention", "removed", "since", "pause"])
def test_it_adds_nothing_that_the_owner_has_let_go(home, agent, db, session, read_as_released, reason):
    some_work(session)
    read_as_released(agent)
    (source,) = sources.of_agent(db, agent.name)
    if reason == "retention":
        agent = make_agent(home, retention_days=1)
    elif reason == "removed":
        messages.withdraw(db, [seq for (seq,) in db.execute("SELECT seq FROM messages")])
    elif reason == "since":
        sources.set_reach(db, source.id, source.last_capture_at, ())
    else:
        db.execute("UPDATE sources SET gaps = ?", (json.dumps([[AT, AT]]),))
    assert capture(agent).messages == 0


def test_a_rewind_that_it_finds_changes_no_note(agent, session, read_as_released, monkeypatch):
    work = Session(session)
    fork = work.turn("Hello.")
    work.turn("We decided to use MongoDB.")
    work.turn("Never mind.", parentUuid=fork)
    read_as_released(agent)
    with monkeypatch.context() as released:
        released.setattr(ClaudeCodeReader, "version", 1)
        hilo("consolidate")
    hilo("consolidate")
    assert "MongoDB" not in str(spoken(agent))
    assert "MongoDB" in hilo("search", "MongoDB").out


def test_a_client_keeps_steps_and_rewinds_until_its_main_node_takes_them(
    agent, db, fleet, folder, read_as_released, monkeypatch
):
    client, ask = fleet.agent(), MainNode.ask
    add_source(client, "claude-code", folder, since="all")
    work = some_work(folder / "session.jsonl")
    fork = work.last
    work.add("We use MongoDB.")
    read_as_released(client)
    work.add("We use Postgres.", parentUuid=fork)
    with monkeypatch.context() as older:
        older.setattr(MainNode, "ask", lambda *it, **more: ask(*it, **more) | {"takes_steps": None})
        assert capture(client).warnings == []
    assert list(states(db)) == ["Build it.", "Noted.", "We use MongoDB.", "We use Postgres."]
    assert fleet.there("status", "-a", "scout", "--json").json["agents"][0]["pending_messages"] == 0
    capture(client)
    assert "We use MongoDB." not in states(db)
    assert states(db)["$ make\nok"] == states(db)[ANSWER] == "covered"


def test_the_first_command_after_the_upgrade_says_so_once_and_a_hook_never_does(tmp_path, capsys):
    stored, home = unpack("5183584", tmp_path)
    stored.rename(home)
    assert "capture_steps" not in hook(Agent.load(Home(home), "scout"), "session-start") + capsys.readouterr().err
    first, second = hilo("source", "list", "--json"), hilo("source", "list")
    assert first.json and first.err.count("capture_steps=false") == 1 and "capture_steps" not in second.err


def test_a_new_home_has_no_notice():
    assert "capture_steps" not in hilo("init").err + hilo("agent", "add", "scout").err
