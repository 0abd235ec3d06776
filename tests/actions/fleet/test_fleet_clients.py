"""A computer that uses an agent of the main node."""

from pathlib import Path

import anyio
import pytest
from mcp import Client

from hilo import clock
from hilo.actions.client import segments
from hilo.actions.notes.search import WarmSearchers
from hilo.capture.projects import of_folder
from hilo.mcp.server import build_server
from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.credentials import fake_api_key
from tests.support.hooks import hook
from tests.support.mcp_client import tools_of
from tests.support.nights import files_holding
from tests.support.repositories import repository, say_in

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")

FACT = "We decided to deploy the kiosk on Tuesdays."
QUESTION = "When do we deploy the kiosk?"


def stored(db):
    return [text for (text,) in db.execute("SELECT text FROM messages ORDER BY seq")]


def test_a_fact_said_on_the_client_is_redacted_there_and_recalled_on_both(agent, fleet, db):
    key, client = fake_api_key(), fleet.agent()
    say(client, FACT, f"The key is {key}")
    assert fleet.there("capture", "-a", "scout", "--json").json == {"messages": 2, "files": 1, "warnings": []}
    hilo("consolidate", "-a", "scout")
    hilo("remember", "--profile", "Answer in British English.", "-a", "scout")

    assert "Tuesdays" in hook(agent, "prompt", session_id="on-main", prompt=QUESTION)
    assert "British" in hook(client, "session-start", "--part", "profile")
    assert "Tuesdays" in hook(client, "prompt", prompt=f"{QUESTION} {key}")
    assert "Tuesdays" in tools_of(client)("search", query=f"deploy the kiosk {key}").content[0].text
    assert "credential" in tools_of(client)("remember", text=f"Use {key}").content[0].text
    assert "Tuesdays" in fleet.there("search", "kiosk", "-a", "scout").out
    assert "decisions.md" in fleet.there("context", "-a", "scout").out
    fleet.there("remember", "Rex is the office dog.", "-a", "scout")
    assert "said by the owner" in hilo("search", "Rex", "-a", "scout").out
    assert "computer laptop" in hilo("recent", "-a", "scout").out
    assert key not in "".join(fleet.bodies) and files_holding(fleet.laptop.root, key, "Tuesdays") == []


def test_a_client_tells_the_main_node_which_project_a_folder_is(fleet, db, monkeypatch):
    for name in ("web", "secret"):
        of_folder(db, str(repository(f"main/{name}", f"git@github.com:acme/{name}.git")))
        sessions = say_in(repository(f"laptop/{name}-2", f"https://robin:heron@github.com/acme/{name}"), f"In {name}.")
    hilo("project", "exclude", "secret")
    fleet.there("source", "add", "claude-code", sessions, "-a", "scout")
    fleet.there("capture", "-a", "scout")
    labelled = db.execute("SELECT text, name FROM messages JOIN projects ON projects.id = project")
    assert (list(map(tuple, labelled)), stored(db)) == ([("In web.", "web")], ["In web."])
    monkeypatch.chdir(Path.home() / "laptop/web-2")
    assert fleet.there("remember", "The bundle is 2 MB.", "-a", "scout", "--json").json["project"] == "web"
    fleet.there("project", "exclude", "web")
    assert "excluded" in fleet.there("search", "heron", "-a", "scout", code=1).err
    assert "heron" not in "".join(fleet.bodies)


@pytest.mark.parametrize("fault", ["refuse", "lose"])
def test_a_retry_neither_loses_nor_doubles(fleet, db, monkeypatch, fault):
    monkeypatch.setattr(segments, "MAX_MESSAGES", 2)
    client, texts, faults = fleet.agent(), [f"Message {n}" for n in range(5)], iter([None, fault])
    say(client, *texts)
    fleet.fault = lambda path: next(faults, None)
    assert "does not answer" in fleet.there("capture", "-a", "scout").err
    assert fleet.there("status", "-a", "scout", "--json").json["agents"][0]["pending_messages"] == 3

    transcript_of(client).unlink()
    fleet.there("computer", "sync")
    fleet.there("capture", "-a", "scout", "--reread")
    assert stored(db) == texts
    assert db.execute("SELECT segment FROM computer_agents WHERE agent = 'scout'").fetchone()[0] == 3


def test_a_restored_main_node_gets_again_what_it_lost_and_revives_no_token(home, fleet, tmp_path):
    client, old = fleet.agent(), hilo("computer", "add", "stolen", "scout", "--json").json
    say(client, "One")
    fleet.there("capture", "-a", "scout")
    archive = hilo("backup", "--out", tmp_path, "--json").json["archive"]
    say(client, "Two")
    fleet.there("capture", "-a", "scout")
    hilo("computer", "revoke", "stolen")
    hilo("restore", archive, "--yes")
    say(client, "Three")
    fleet.fault = lambda path: "lose"
    fleet.there("capture", "-a", "scout")
    fleet.fault = lambda path: None
    assert "lost segments" in fleet.there("capture", "-a", "scout").err
    fleet.there("capture", "-a", "scout")
    assert hilo("status", "-a", "scout", "--json").json["agents"][0]["pending_messages"] == 3
    assert "revoked" in hilo("join", fleet.url, "--token", old["token"], "--home", tmp_path / "x", code=1).err

    hilo("restore", archive, "--yes")
    assert "lost segments" in fleet.there("computer", "sync").err
    assert hilo("status", "-a", "scout", "--json").json["agents"][0]["pending_messages"] == 3
    assert "tokens of laptop, stolen work" in hilo("restore", archive, "--home", tmp_path / "new").err


def test_what_a_hook_was_told_during_an_outage_decides_whose_memory_it_is(home, fleet):
    for user in ("robin", "sam"):
        hilo("user", "add", user, "scout")
    hilo("agent", "set", "scout", "user=robin")
    client, fleet.fault = fleet.agent(), lambda path: "refuse"
    hook(client, "prompt", "--user", "sam", session_id="down", prompt="Hello")
    say(client, "Remember that I prefer tea in the morning.", conversation="down", at=clock.stamp())
    fleet.fault = lambda path: None
    fleet.there("capture", "-a", "scout")
    hilo("consolidate", "-a", "scout")
    assert [file.relative_to(home.root).parts[1] for file in home.root.glob("*/*/memory/remember.md")] == ["sam"]


def test_the_main_node_sees_that_a_client_works_or_has_a_problem(fleet):
    say(client := fleet.agent(), FACT)
    fleet.there("capture", "-a", "scout")
    [seen] = hilo("status", "-a", "scout", "--json").json["agents"]
    assert seen["last_capture_at"] and seen["next_command"] == "hilo consolidate -a scout"
    transcript_of(client).parent.rename(client.home.root.parent / "moved")
    fleet.there("capture", "-a", "scout", code=None)
    fleet.there("computer", "sync")
    assert "On laptop: scout: " in hilo("status", code=1).out


def test_a_clients_session_is_not_shown_the_whole_nodes_problems(home, fleet):
    hilo("workspace", "add", "merger", "pilot")
    (home.root / "workspaces/merger/workspace.yaml").write_text("agents: [")
    said = fleet.there("context", "-a", "scout").out + hook(fleet.agent(), "session-start", "--part", "handover")
    assert said.count("The main node needs its owner") == 2 and "merger" not in said


def test_a_token_that_drops_an_agent_is_noticed_and_leaving_is_clean(fleet):
    token = hilo("computer", "add", "laptop", "nomad").out
    assert "no longer for scout" in fleet.there("join", fleet.url, stdin=token).err
    assert "no longer for scout" in fleet.there("status", code=1).out
    say(fleet.agent(), FACT)
    fleet.there("capture", "-a", "scout")
    assert "drop 1 message" in fleet.there("computer", "leave", code=2).err
    fleet.there("computer", "leave", "--yes")
    assert [it["name"] for it in fleet.there("status", "--json").json["agents"]] == ["nomad"]
    assert files_holding(fleet.laptop.root, token.strip()) == []


def test_hooks_and_tools_fail_soft(fleet):
    client, fleet.fault = fleet.agent(), lambda path: "refuse"
    assert hook(client, "prompt", prompt=QUESTION) == hook(client, "session-start", "--part", "profile") == ""
    assert "no memory for now" in hook(client, "session-start", "--part", "handover")

    async def session():
        async with Client(build_server(client.home, "scout", WarmSearchers())) as mcp:
            return (await mcp.list_tools()).tools, await mcp.call_tool("workspace_memory_search", {"query": "kiosk"})

    tools, result = anyio.run(session)
    assert len(tools) == 8 and result.is_error and "Go on without memory" in result.content[0].text
    assert "does not answer" in fleet.there("doctor", code=1).out


def test_the_clients_host_chooses_the_user(fleet):
    hilo("user", "add", "robin", "scout")
    client = fleet.agent()
    assert not tools_of(client, user="robin")("remember", text="Robin takes oat milk.", tree="user").is_error
    assert tools_of(client, user="sam")("search", query="oat milk").structured_content["hits"] == []
    assert "oat milk" in hook(client, "prompt", "--user", "robin", prompt="Which milk does Robin take?")


def test_a_client_keeps_no_memory_of_its_own(fleet):
    for command in (("consolidate",), ("forget", "x"), ("index",), ("remember", "--profile", "x")):
        assert "lives on the main node" in fleet.there(*command, "-a", "scout", code=1).err
    assert "lives on the main node" in fleet.there("agent", "set", "scout", "schedule=04:00", code=2).err
    source = transcript_of(fleet.agent()).parent
    assert "Next: hilo capture" in fleet.there("source", "add", "jsonl", source, "-a", "scout").out
    assert "scout, on the main node" in fleet.there("report").out
