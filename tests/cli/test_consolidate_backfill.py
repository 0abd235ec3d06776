from dataclasses import replace
from datetime import timedelta

import pytest

from hilo import clock
from hilo.capture import sources
from hilo.home import database
from hilo.home.database import transaction
from tests.support.anthropic_server import batch_of, failure, faithful
from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.homes import make_agent
from tests.support.turns import live_handover, stubborn


def sent(claude):
    return [it.text.split()[0] for request in claude.requests for it in batch_of(request).iter("message")]


@pytest.fixture
def agent(home):
    """With three old messages, a batch each, beyond the source's 14 days, and a recent one."""
    agent = make_agent(home, semantic=False, batch_chars=600, batch_limit=1)
    for days in (90, 60, 30, 1):
        say(agent, f"Day{days} " + "had its details. " * 17, at=(clock.now() - timedelta(days)).isoformat())
    hilo("source", "remove", "1")
    hilo("source", "add", "jsonl", transcript_of(agent))
    return agent


def test_old_sessions_wait_to_be_asked_for_and_renew_nothing(agent, claude):
    claude.script = [stubborn(handovers=[{"conversation_id": "c1", "text": "The latest."}])]
    hilo("consolidate")
    planned = hilo("backfill", "--since", "70d", "--dry-run", "--json").json
    assert (planned["older_messages"], planned["batches_total"]) == (2, 2)
    assert planned["estimated_dollars"] > 0
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"

    result = hilo("backfill", "--since", "70d", "--json").json
    assert (result["outcome"], result["batches_verified"], result["pending_messages"]) == ("saved", 2, 0)
    assert sent(claude) == ["Day1", "Day60", "Day30"]
    assert hilo("status", "--json").json["agents"][0]["generation"] == 1
    assert live_handover(agent).text == "The latest."


def test_cancelling_takes_nothing_in(agent, claude):
    assert "paid by" in hilo("backfill", "--since", "all", terminal=True, stdin="n\n", code=1).err
    hilo("consolidate")
    assert sent(claude) == ["Day1"]


def test_a_redo_resumes_without_paying_twice(agent, claude):
    hilo("agent", "set", "scout", "connection=extractive")
    hilo("backfill", "--since", "all")
    hilo("agent", "set", "scout", "connection=claude-api")
    assert "did 4 messages; --redo" in hilo("backfill", "--since", "all").out

    claude.script = [faithful, failure(429, retry_after="3600")]
    hilo("backfill", "--since", "all", "--redo", code=3)
    hilo("backfill", "--since", "all", "--redo")
    assert hilo("backfill", "--since", "all", "--redo", "--json").json["outcome"] == "nothing_new"
    assert sent(claude) == ["Day90", "Day60", "Day60", "Day30", "Day1"]


def test_what_is_held_from_a_folder_that_is_then_excluded_goes_to_no_model(home, claude, tmp_path):
    agent = make_agent(home, "keeper", semantic=False)
    for name in ("shop", "client"):
        (folder := tmp_path / name / ".git").mkdir(parents=True)
        say(agent, f"{name} uses pnpm.", conversation=name, workspace=str(folder.parent), at="2024-03-09T14:02:00Z")
    with database.connect(home) as db, transaction(db):
        sources.save(db, "keeper", replace(sources.of_agent(db, "keeper")[0], hold_before=clock.now()))
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    again = hilo("source", "add", "jsonl", transcript_of(agent).parent, "--since", "all")
    assert "only `hilo backfill` makes notes" in again.out
    hilo("project", "exclude", tmp_path / "client")
    hilo("backfill", "--since", "all")
    assert sent(claude) == ["shop"]
