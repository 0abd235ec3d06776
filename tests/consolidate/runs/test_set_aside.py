"""No one conversation holds up the others."""

import json

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate.connections import deadlines
from tests.support.anthropic_server import Reply, endless, failure, faithful, refusal
from tests.support.chat_servers import chat_agent
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.homes import make_agent
from tests.support.openai_server import ChatReply, OpenAIServer, chat_failure, faithful_chat
from tests.support.turns import live_handover, notes_of

FACTS = {"c1": "The van is blue.", "c2": "The exploit is in the attic.", "c3": "The kiosk is red."}


def answering_c2(answer, usually=faithful):
    return lambda request: answer if "attic" in json.dumps(request.body["messages"]) else usually(request)


def with_facts(agent):
    for conversation, fact in FACTS.items():
        say(agent, fact, conversation=conversation)
    return agent


def saved(agent):
    text = b"".join(notes_of(agent.tree).values()).decode()
    return [conversation for conversation, fact in FACTS.items() if fact in text]


@pytest.fixture
def agent(home):
    return with_facts(make_agent(home, semantic=False))


@pytest.fixture
def refused(agent, claude):
    claude.default = answering_c2(refusal())
    return start(agent, scheduled=True)


def test_the_rest_is_saved_and_the_refused_one_is_named_and_not_sent_again(agent, claude, refused):
    assert (refused.outcome, refused.pending_messages, saved(agent)) == ("saved_with_warnings", 0, ["c1", "c3"])
    assert (live_handover(agent, "c2"), bool(live_handover(agent, "c3"))) == (None, True)
    for said in (refused.warnings[0], hilo("status", code=1).out, hilo("run", "show").out):
        assert all(words in " ".join(said.split()) for words in ("c2 was set aside", "cyber: It could enable harm"))

    asked = len(claude.requests)
    say(agent, "The shed is green.", conversation="c4")
    assert start(agent, scheduled=True).outcome == "saved"
    assert len(claude.requests) == asked + 1


@pytest.mark.parametrize(
    "answer",
    [ChatReply(finish_reason="content_filter"), chat_failure(400, "Flagged.", "content_policy_violation")],
    ids=["reply", "status"],
)
def test_a_chat_servers_filter_is_a_refusal_too(home, answer):
    with OpenAIServer(default=answering_c2(answer, faithful_chat)) as server:
        agent = with_facts(chat_agent(home, server, semantic=False))
        assert "c2 was set aside" in start(agent).warnings[0]
    assert saved(agent) == ["c1", "c3"]


@pytest.mark.parametrize(
    "answer", [Reply(stop_reason="odd"), failure(400, "bad text"), failure(413)], ids=["reply", "400", "too large"]
)
def test_any_lasting_failure_is_narrowed_to_its_conversation(agent, claude, answer):
    claude.default = answering_c2(answer)
    outcomes = [start(agent, scheduled=True).outcome for _ in range(4)]
    assert (outcomes[-1], saved(agent)) == ("nothing_new", ["c1", "c3"])
    assert "c2 was set aside" in hilo("status", "--json", code=1).json["agents"][0]["problems"][0]["text"]


def test_a_conversation_that_always_stalls_the_model_is_set_aside(agent, claude, monkeypatch):
    monkeypatch.setattr(deadlines, "PROGRESS_SECONDS", 1.5)
    stalled = endless({"type": "ping"})
    claude.default = lambda request: (stalled if "attic" in json.dumps(request.body["messages"]) else faithful)(request)
    start(agent)
    start(agent)
    assert saved(agent) == []
    for _ in range(6):
        start(agent)
    assert saved(agent) == ["c1", "c3"]
    assert "c2 was set aside" in hilo("status", code=1).out


def test_a_model_that_fails_on_everything_does_not_empty_the_queue(home, claude):
    agent = make_agent(home, "other", batch_chars=600, semantic=False)
    say_batches(agent, 5)
    claude.default = Reply(stop_reason="odd")
    results = [start(agent, scheduled=True) for _ in range(9)]
    assert (results[-1].outcome, results[-1].pending_messages, len(claude.requests)) == ("failed", 3, 9)
    assert "hilo run rebuild" in results[-1].errors[0]
    assert "unfinished run still holds" in hilo("run", "requeue", "-a", "other", code=1).err

    claude.default = faithful
    assert start(agent).batches_verified == 3


def test_a_run_that_had_used_its_attempts_before_an_upgrade_goes_on(agent, claude, db):
    claude.script, claude.default = [Reply(stop_reason="odd")], answering_c2(refusal())
    start(agent, scheduled=True)
    db.execute("UPDATE batches SET attempts = 3")
    assert (start(agent, scheduled=True).outcome, saved(agent)) == ("saved_with_warnings", ["c1", "c3"])


def test_status_names_every_one(agent, claude):
    claude.default = refusal()
    start(agent)
    assert "(2 more: c1, c2.)" in hilo("status", "--json", code=1).json["agents"][0]["problems"][0]["text"]


def test_a_run_that_saves_nothing_has_failed(home, claude):
    say(agent := make_agent(home, semantic=False), FACTS["c2"])
    claude.default = refusal(None, None)
    assert "c1 was set aside" in hilo("consolidate", code=1).err
    assert (start(agent, scheduled=True).outcome, len(claude.requests)) == ("nothing_new", 1)


def test_requeue_brings_it_back_even_after_the_retention_time(agent, claude, refused, set_clock):
    set_clock("2035-01-01T00:00Z")
    start(make_agent(agent.home, retention_days=1, semantic=False))
    assert "Name one of these, or none: c2" in hilo("run", "requeue", "c1", code=1).err
    assert "Queued 1 message of conversation c2" in hilo("run", "requeue", "c2").out
    claude.default = faithful
    assert (start(agent).outcome, saved(agent)) == ("saved", ["c1", "c2", "c3"])
    assert hilo("status", "--json").json["needs_owner"] is False
    assert "No conversation" in hilo("run", "requeue", code=1).err


def test_dismiss_asks_and_ends_the_problem(agent, refused):
    hilo("run", "dismiss", terminal=True, stdin="n\n", code=1)
    hilo("status", code=1)
    assert [it["conversation"] for it in hilo("run", "dismiss", "--yes", "--json").json["dismissed"]] == ["c2"]
    hilo("status")
    assert start(agent).outcome == "nothing_new"
