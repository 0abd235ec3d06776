"""The openai-chat connection: the real SDK against a scripted server."""

import json
import time
from dataclasses import replace

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections.openai_chat import connection
from hilo.consolidate.cost import spending
from hilo.consolidate.halts import Halt
from hilo.consolidate.turn import tools
from hilo.home.settings import AgentSettings, agent_settings
from tests.conftest import CLOSED_PORT
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import ChatReply, OpenAIServer, chat_failure, faithful_chat

FACT = "Invoices go out on the third of each month."


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def configure(home, server):
    usual = {"connection": "openai-chat", "base_url": f"{server.url}/v1", "model": "small"}
    return lambda **changes: make_agent(home, **usual | changes)


@pytest.fixture
def agent(configure):
    agent = configure()
    say(agent, FACT)
    return agent


def test_a_local_server_consolidates_and_gets_no_key_of_another_service(agent, server, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private-value")
    monkeypatch.setenv("http_proxy", CLOSED_PORT)
    monkeypatch.setenv("no_proxy", "")
    server.script = [ChatReply([("list_notes", "")])]

    result = start(agent)

    assert (result.outcome, result.tokens) == ("saved", 2200)
    assert FACT in (agent.tree.memory / result.notes[0]).read_text()
    first, second = server.requests
    assert first.path == "/v1/chat/completions"
    assert [tool["function"]["name"] for tool in first.body["tools"]] == list(tools.TOOLS)
    assert "authorization" not in first.headers
    assert "private-value" not in json.dumps(first.headers)
    assert second.body["messages"][-1] == {"role": "tool", "tool_call_id": "id0", "content": "There are no notes yet."}


def test_the_named_key_is_sent_and_never_repeated(agent, configure, server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "chosen-value")
    server.default = chat_failure(400, "Bad request from chosen-value")

    result = start(configure(api_key_env="MY_KEY"))

    assert server.requests[0].headers["authorization"] == "Bearer chosen-value"
    assert "Bad request from [the key]" in result.errors[0]


@pytest.mark.parametrize("missing", ["model", "base_url"])
def test_a_missing_setting_is_named(agent, configure, server, missing):
    assert f"has no {missing}" in start(configure(**{missing: ""})).errors[0]
    assert server.requests == []


@pytest.mark.parametrize("reason", ["stop", None])
def test_calls_are_run_as_loosely_as_servers_send_them(agent, server, reason):
    call = {"function": {"name": "search_notes", "arguments": {"query": "invoices"}}, "signature": "abc"}
    message = {"content": "half a pair \ud83d", "reasoning_content": "Hm.", "tool_calls": [call]}
    server.script = [Response({"choices": [{"message": message, "finish_reason": reason}]})]

    assert start(agent).outcome == "saved"
    said, answer = server.requests[1].body["messages"][-2:]
    assert (answer["tool_call_id"], answer["content"]) == (said["tool_calls"][0]["id"], "Nothing found.")
    assert json.loads(said["tool_calls"][0]["function"]["arguments"]) == {"query": "invoices"}
    assert (said["reasoning_content"], said["tool_calls"][0]["signature"]) == ("Hm.", "abc")


@pytest.mark.parametrize("arguments", ['{"path": "a.md', "[1]", '{"path": 5}', "null"])
def test_malformed_arguments_go_back_to_the_model(agent, server, arguments):
    server.script = [ChatReply([("read_note", arguments)])]

    assert start(agent).outcome == "saved"
    said, answer = server.requests[1].body["messages"][-2:]
    assert answer["content"].startswith("Error: Wrong arguments")
    assert isinstance(json.loads(said["tool_calls"][0]["function"]["arguments"]), dict)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": None}])
def test_usage_that_is_not_reported_is_estimated(agent, server, db, usage):
    server.default = lambda request: replace(faithful_chat(request), usage=usage)

    spent = spending.of_run(db, start(agent).run)

    assert spent.input == pytest.approx(len(json.dumps(server.requests[0].body)) / 3.5, rel=0.05)
    assert spent.output > 50


@pytest.mark.parametrize(
    "overflow",
    [
        chat_failure(400, "Your input exceeds the limit.", "context_length_exceeded"),
        chat_failure(400, "request (9000 tokens) exceeds the available context size (8192 tokens)", 400),
        ChatReply(text="and so", finish_reason="length"),
        lambda request: time.sleep(1.5) or ChatReply(),
    ],
)
def test_a_batch_that_overflows_or_takes_too_long_is_split(agent, server, overflow, monkeypatch):
    monkeypatch.setattr(connection, "REPLY_SECONDS", 1)
    say(agent, "Staging moved to port 8200 last week.", conversation="c2")
    server.script = [overflow]

    result = start(agent)

    assert (result.outcome, result.batches_verified) == ("saved", 2)


def test_a_silently_truncated_prompt_saves_nothing(agent, server):
    say(agent, *(f"Fact {number} has details. " * 50 for number in range(30)))
    server.default = lambda request: replace(faithful_chat(request), usage={"prompt_tokens": 4096})

    result = start(agent)

    assert "OLLAMA_CONTEXT_LENGTH" in result.errors[0]
    assert result.notes == []


def test_the_cap_limits_the_reply_and_stops_the_turn(agent, configure, server, db):
    server.default = ChatReply([("list_notes", {})], usage={"prompt_tokens": 8000, "completion_tokens": 100})

    result = start(configure(daily_tokens=18_000))

    assert (runs.open_run(db, agent.name).halt, result.tokens) == (Halt.CAP, 16_200)
    assert server.requests[-1].body["max_tokens"] == 1800


def test_the_newer_name_of_the_limit_is_used_when_asked_for(agent, server):
    server.script = [chat_failure(400, "Use 'max_completion_tokens' instead.", "unsupported_parameter")]

    assert start(agent).outcome == "saved"
    assert server.requests[1].body.keys() & {"max_tokens", "max_completion_tokens"} == {"max_completion_tokens"}


@pytest.mark.parametrize(
    ("answer", "halt", "words", "calls"),
    [
        (ChatReply(text="Saved!"), Halt.REJECTED, "no receipt", 2),
        (ChatReply([("list_notes", {})]), Halt.REJECTED, "after 30 replies", 30),
        (ChatReply(finish_reason="tool_calls"), Halt.REJECTED, "named none", 1),
        (ChatReply(finish_reason="function_call"), Halt.REJECTED, "stopped with function_call", 1),
        (ChatReply(finish_reason="error"), Halt.UNAVAILABLE, "broke off", 3),
        (chat_failure(500, "error parsing tool call: raw='{'"), Halt.REJECTED, "could not read", 1),
        (chat_failure(400, "small does not support tools"), Halt.OWNER, "cannot call tools", 1),
        (chat_failure(404, "model 'small' not found"), Halt.OWNER, "Check `model`", 1),
        (chat_failure(401, "no"), Halt.OWNER, "api_key_env=NAME", 1),
        (chat_failure(429, "You exceeded your quota.", "insufficient_quota"), Halt.OWNER, "out of credit", 1),
        (chat_failure(429, "Rate limit: see /account/billing", retry_after="3600"), Halt.LIMIT, "limit", 1),
        (chat_failure(503, "Loading model", retry_after="60"), Halt.UNAVAILABLE, "Loading model", 1),
        (chat_failure(200, "Out of credits", 402), Halt.OWNER, "out of credit", 1),
        (Response("<html>"), Halt.OWNER, "ends in /v1", 1),
        (Response({"choices": []}), Halt.OWNER, "ends in /v1", 1),
    ],
)
def test_failures_are_told_apart(agent, server, db, answer, halt, words, calls):
    server.default = answer

    result = start(agent)

    assert runs.open_run(db, agent.name).halt is halt
    assert words in result.errors[0]
    assert len(server.requests) == spending.of_run(db, result.run).calls == calls
    assert (result.pending_messages, result.notes) == (1, [])


def test_a_stopped_server_costs_nothing_and_is_waited_for(agent, configure, db):
    result = start(configure(base_url=CLOSED_PORT))

    assert (runs.open_run(db, agent.name).halt, result.tokens) == (Halt.UNAVAILABLE, 0)


def changed(home, *words):
    hilo("agent", "set", "scout", *words)
    settings = agent_settings(home, "scout")
    return settings.model, settings.base_url, settings.api_key_env, settings.price_in


@pytest.mark.parametrize("detour", [[], ["connection=extractive"]])
def test_switching_there_and_back_takes_no_key_or_address_along(home, detour):
    make_agent(home, api_key_env="WORK_CLAUDE_KEY", price_in=3, model="claude-opus-5-6")
    local = "http://localhost:11434/v1"

    assert "needs base_url and model" in hilo("agent", "set", "scout", "connection=openai-chat", code=2).err
    assert agent_settings(home, "scout").connection == "claude-api"
    there = changed(home, "connection=OpenAI-Chat", f"base_url={local}", "model=Small")
    assert there == ("Small", local, "HILO_CHAT_API_KEY", None)
    assert changed(home, "base_url=https://api.openai.com/v1")[2] == "OPENAI_API_KEY"
    assert changed(home, f"base_url={local}") == there
    assert changed(home, "api_key_env=MINE", "price_in=1")[2] == changed(home, "model=large", *detour)[2] == "MINE"
    usual = AgentSettings()
    assert changed(home, "connection=claude-api") == (usual.model, None, usual.api_key_env, None)


def test_settings_made_before_the_switch_are_kept(home):
    make_agent(home, model="small", base_url="http://localhost:8080/v1")

    assert changed(home, "connection=openai-chat")[:2] == ("small", "http://localhost:8080/v1")
