"""Checking a connection without spending tokens. The real Claude Code is checked in test_claude_code.py."""

import threading

import pytest

from hilo.consolidate.connections import checks
from hilo.consolidate.connections.checks import check_connection
from hilo.errors import HiloError
from tests.conftest import CLOSED_PORT
from tests.support.anthropic_server import failure
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import OpenAIServer
from tests.support.real_clients import put_on_path


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server
    assert not [request for request in server.requests if request.body], "a check asked a model"


def chat_agent(home, server, model="small"):
    return make_agent(home, connection="openai-chat", base_url=f"{server.url}/v1", model=model)


def test_extractive_needs_nothing(home):
    assert "needs no model" in check_connection(make_agent(home, connection="extractive"))


def test_a_claude_key_is_tried_on_the_models_endpoint(agent, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    with pytest.raises(HiloError, match="no API key in ANTHROPIC_API_KEY"):
        check_connection(agent)

    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    server.listing = Response({"id": agent.settings.model, "type": "model"})
    assert "is accepted" in check_connection(agent)
    assert server.requests[0].path == f"/v1/models/{agent.settings.model}"

    for status, words in ((401, "refused the key in ANTHROPIC_API_KEY"), (404, "Check `model`")):
        server.listing = failure(status, "no dummy-key")
        with pytest.raises(HiloError, match=words) as raised:
            check_connection(agent)
        assert "dummy-key" not in str(raised.value)


def test_a_gateway_without_a_model_list_is_reported_as_unverified(home, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    server.listing = failure(404)

    assert "are not verified" in check_connection(make_agent(home, base_url=server.url))
    assert "small is not verified" in check_connection(chat_agent(home, server))


def test_a_chat_server_must_know_the_model(home, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")

    assert "has small" in check_connection(chat_agent(home, server))
    assert "authorization" not in server.requests[0].headers
    with pytest.raises(HiloError, match=r"no model large \(it has large:70b, small:latest\)"):
        check_connection(chat_agent(home, server, "large"))


def test_llama_cpp_serves_its_one_model_under_any_name(home, server):
    server.listing = Response({"data": [{"id": "tiny.gguf", "owned_by": "llamacpp"}]})

    assert "answers with tiny.gguf" in check_connection(chat_agent(home, server))


@pytest.mark.parametrize(("listing", "words"), [(Response("<html>"), "ends in /v1"), (failure(401), "wants a key")])
def test_a_chat_server_that_cannot_work_gives_the_fix(home, server, listing, words):
    server.listing = listing

    with pytest.raises(HiloError, match=words):
        check_connection(chat_agent(home, server))


@pytest.mark.parametrize("connection", ["claude-api", "openai-chat"])
def test_a_stopped_or_hanging_server_fails_the_check(home, server, monkeypatch, connection):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy-key")
    with pytest.raises(HiloError, match="Cannot reach"):
        check_connection(make_agent(home, connection=connection, model="small", base_url=CLOSED_PORT))

    done = threading.Event()
    server.listing = lambda: done.wait(10) and Response({})
    monkeypatch.setattr(checks, "CHECK_SECONDS", 0.3)
    with pytest.raises(HiloError, match=r"did not answer within|Cannot reach"):
        check_connection(make_agent(home, connection=connection, model="small", base_url=server.url))
    done.set()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (None, "no `claude` program on PATH"),
        ("echo '2.1.99 (Claude Code)'", "older than 2.1.248"),
        ("echo 'another tool 3.0.0'", "does not give a Claude Code version"),
        ("echo '2.2.0 (Claude Code)'", "gave no status"),
        ("sleep 60", "did not answer within"),
    ],
)
def test_a_claude_that_cannot_work_gives_the_fix(home, tmp_path, monkeypatch, script, words):
    if script:
        put_on_path(tmp_path, monkeypatch, f"#!/bin/sh\n{script}\n")
    if script == "sleep 60":
        monkeypatch.setattr(checks, "CHECK_SECONDS", 0.5)

    with pytest.raises(HiloError, match=words):
        check_connection(make_agent(home, connection="claude-code"))
