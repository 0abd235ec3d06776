"""Servers that keep a connection alive and never finish. Claude Code's are in test_claude_code.py."""

import time

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections import deadlines
from hilo.consolidate.connections.openai_chat import connection
from hilo.consolidate.halts import Halt
from hilo.errors import HiloError
from hilo.formation.by_model import ask
from tests.support.anthropic_server import endless
from tests.support.chat_servers import chat_agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import OpenAIServer

PING = {"type": "ping"}
MORE = {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "And so on. "}}


def keeping_alive(request):
    def blanks():
        for _ in range(3_000):
            yield "\n"
            time.sleep(0.02)

    return Response(blanks())


@pytest.mark.parametrize("begun", [False, True])
def test_pings_are_no_progress(home, claude, db, monkeypatch, begun):
    monkeypatch.setattr(deadlines, "PROGRESS_SECONDS", 0.3)
    say(agent := make_agent(home, semantic=False), "The van is blue.")
    claude.default = endless(PING, begun=begun)
    assert start(agent).pending_messages == 1
    run = runs.open_run(db, "scout")
    assert (run.halt, run.next_batch.attempts) == (Halt.UNAVAILABLE, 0)
    assert "made no progress" in hilo("status", code=1).out


def test_a_reply_without_end_meets_the_batchs_deadline(home, claude, monkeypatch):
    monkeypatch.setattr(deadlines, "BATCH_SECONDS", 0.3)
    say(agent := make_agent(home, semantic=False), "The van is blue.")
    claude.default = endless(MORE)
    assert "had not finished the batch" in start(agent).errors[0]


@pytest.mark.parametrize(("limit", "words"), [("REPLY_SECONDS", "not answered"), ("BATCH_SECONDS", "not finished")])
def test_a_chat_servers_blank_lines_are_no_progress(home, monkeypatch, limit, words):
    monkeypatch.setattr(connection, limit, 0.3)
    with OpenAIServer(default=keeping_alive) as server:
        say(agent := chat_agent(home, server, semantic=False), "The van is blue.")
        assert words in start(agent).errors[0]


def test_the_decision_model_is_given_up_on(home, claude):
    claude.default = endless(PING)
    with pytest.raises(HiloError, match="in time"):
        ask(make_agent(home, decision_model="small"), "I prefer tea.", 0.3)
    with OpenAIServer(default=keeping_alive) as server, pytest.raises(HiloError, match="in time"):
        ask(chat_agent(home, server, decision_model="small"), "I prefer tea.", 0.3)
