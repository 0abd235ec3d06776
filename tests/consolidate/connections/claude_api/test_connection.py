"""The tool loop, its failures and its budget, through the real SDK."""

import json
from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.halts import Halt
from tests.support.anthropic_server import Reply, batch_of, failure, faithful_calls
from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.homes import make_agent
from tests.support.turns import SAID, notes_of, write

LIST = Reply([("list_notes", {})])


@pytest.fixture(autouse=True)
def no_sleep_between_retries(monkeypatch):
    monkeypatch.setattr("tenacity.nap.time", type("Instant", (), {"sleep": staticmethod(lambda seconds: None)}))


@pytest.fixture
def agent(home):
    agent = make_agent(home, semantic=False)
    say(agent, SAID)
    return agent


def costing(tokens):
    return lambda request: Reply(faithful_calls(batch_of(request)), usage={"input_tokens": tokens, "output_tokens": 0})


def test_the_loop_streams_caches_and_only_appends(agent, claude):
    claude.script = [LIST]
    assert start(agent).outcome == "saved"
    first, second = (request.body for request in claude.requests)
    assert (first["stream"], first["model"]) == (True, "claude-sonnet-5-6")
    assert first["cache_control"] == first["system"][0]["cache_control"] == {"type": "ephemeral"}
    names = "list_notes read_note search_notes write_note edit_note delete_note submit_receipt"
    assert [tool["name"] for tool in first["tools"]] == names.split()
    assert "$ref" not in json.dumps(first["tools"])
    assert second["messages"][0] == first["messages"][0]
    assert second["messages"][1]["content"][0] == {"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}
    assert "dummy-key" in claude.requests[0].headers["authorization"]


def test_usage_is_recorded_and_priced(agent, claude):
    used = {"input_tokens": 1_000, "output_tokens": 2_000}
    cached = {"cache_read_input_tokens": 10_000, "cache_creation_input_tokens": 4_000}
    claude.script = [failure(529), lambda request: Reply(faithful_calls(batch_of(request)), usage=used | cached)]
    result = start(agent)
    assert (result.tokens, result.dollars) == (17_000, pytest.approx(0.002 + 0.02 + 0.001 + 0.01))
    (day,) = hilo("usage", "--json").json["days"]
    assert (day["agent"], day["calls"], day["failed_calls"], day["tokens"]) == ("scout", 2, 1, 17_000)
    assert "$0.03" in hilo("usage").out


def test_an_unknown_price_is_not_shown_as_free(home, agent, claude):
    assert start(make_agent(home, model="something-new")).dollars is None
    assert "unknown" in hilo("usage").out


def test_with_no_key_the_fix_is_named_and_the_input_kept(agent, claude, monkeypatch, tmp_path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "another-account")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("ANTHROPIC_API_KEY=the-projects-key\n")
    said = hilo("consolidate", code=1).err
    assert "no API key in ANTHROPIC_API_KEY" in said and "hilo key set ANTHROPIC_API_KEY" in said
    assert claude.requests == []

    hilo("key", "set", stdin="stored-key\r\n")
    assert hilo("consolidate", "--json").json["outcome"] == "saved"
    assert claude.requests[0].headers["authorization"] == "Bearer stored-key"
    assert "another-account" not in str(claude.requests[0].headers)


def test_after_pause_turn_the_reply_is_sent_back(agent, claude):
    claude.script = [Reply(text="So far.", stop_reason="pause_turn")]
    assert start(agent).outcome == "saved"
    assert claude.requests[1].body["messages"][-1]["role"] == "assistant"


def test_a_reply_that_failed_its_schema_is_thrown_away(agent, claude):
    claude.script = [Reply([write("junk.md", "x")], stop_reason="schema_enforcement_failed")]
    assert start(agent).outcome == "saved"
    assert "junk.md" not in notes_of(agent.tree)
    assert len(claude.requests[1].body["messages"]) == 1


@pytest.mark.parametrize(
    "reason", ["max_tokens", "model_context_window_exceeded", "stop_sequence", "end_turn", "something_new"]
)
def test_tools_run_only_on_tool_use(agent, claude, reason):
    claude.default = lambda request: Reply(faithful_calls(batch_of(request)), stop_reason=reason)
    result = start(agent)
    assert (result.outcome, result.pending_messages, notes_of(agent.tree)) == ("failed", 1, {})


def test_the_tools_of_a_refusal_are_not_run(agent, claude):
    claude.default = lambda request: Reply(faithful_calls(batch_of(request)), stop_reason="refusal")
    assert (start(agent).outcome, notes_of(agent.tree)) == ("failed", {})


def test_a_model_that_never_finishes_is_stopped(agent, claude):
    claude.default = LIST
    assert "had not finished" in start(agent).errors[0]
    assert len(claude.requests) == 30


@pytest.mark.parametrize(
    ("answer", "halt", "calls", "attempts"),
    [
        (failure(401, "invalid key dummy-key"), Halt.OWNER, 1, 0),
        (failure(400, "Your credit balance is too low"), Halt.OWNER, 1, 0),
        (failure(404, "model: nope"), Halt.OWNER, 1, 0),
        (failure(429, retry_after="3600"), Halt.LIMIT, 1, 0),
        (failure(429), Halt.LIMIT, 3, 0),
        (failure(529, "Overloaded"), Halt.UNAVAILABLE, 3, 0),
        (Reply(text="Half a", error="overloaded_error"), Halt.UNAVAILABLE, 3, 0),
        (Reply(text="Half a", cut=True), Halt.UNAVAILABLE, 3, 0),
        (failure(400, "bad field"), Halt.REJECTED, 1, 1),
    ],
)
def test_failures_are_told_apart(agent, claude, db, answer, halt, calls, attempts):
    claude.default = answer
    result = start(agent)
    run = runs.open_run(db, "scout")
    assert (run.halt, len(claude.requests), run.next_batch.attempts) == (halt, calls, attempts)
    assert notes_of(agent.tree) == {}
    assert "dummy-key" not in result.errors[0]


def test_no_network_uses_no_attempt_and_no_tokens(agent, monkeypatch, db):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    result = start(agent)
    assert (runs.open_run(db, "scout").halt, result.tokens) == (Halt.UNAVAILABLE, 0)
    assert result.resume_at > clock.now()


def test_broken_streams_are_counted(agent, claude):
    claude.default = Reply(text="Half a reply", cut=True, usage={"input_tokens": 5_000, "output_tokens": 0})
    assert 15_000 < start(agent).tokens < 15_100


def test_a_usage_limit_says_when_it_lifts(agent, claude, set_clock):
    set_clock("2027-01-05T03:00Z")
    claude.script = [failure(429, retry_after=str(3 * 3600))]
    assert "waiting until 06:00" in hilo("consolidate", code=3).out
    assert "waiting until 06:00" in hilo("status").out


def test_the_agents_cap_pauses_until_the_next_day(home, claude, set_clock):
    set_clock("2027-01-05T03:00Z")
    agent = make_agent(home, batch_chars=600, daily_tokens=25_000)
    say_batches(agent, 3)
    claude.default = costing(11_000)
    result = start(agent)
    assert (result.outcome, result.batches_verified, result.tokens) == ("paused", 2, 22_000)
    assert claude.requests[1].body["max_tokens"] < 14_000
    assert result.resume_at == clock.now() + timedelta(hours=21)
    set_clock(result.resume_at)
    assert start(agent).outcome == "saved"


def test_the_nodes_cap_holds_for_all_agents_with_retries(home, claude):
    hilo("config", "set", "daily_tokens=100,000")
    agents = [make_agent(home, name, batch_chars=600, semantic=False) for name in "abc"]
    claude.default = costing(3_000)
    claude.script = [Reply(cut=True, usage={"input_tokens": 3_000, "output_tokens": 0})] * 2
    for agent in agents:
        say_batches(agent, 20)
    outcomes = [start(agent).outcome for _ in range(3) for agent in agents]
    assert outcomes[-3:] == ["paused"] * 3
    assert 90_000 < hilo("usage", "--json").json["tokens"] <= 100_000
    assert all(agent["pending_messages"] for agent in hilo("status", "--json").json["agents"])
