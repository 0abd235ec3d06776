"""Ollama's two silent cuts are noticed, and other reasons for a low token count are not taken for them."""

import os
from dataclasses import replace

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.halts import Halt
from hilo.errors import HiloError
from hilo.formation import by_model
from tests.support.chat_servers import chat_agent, ollama, prompt_tokens, reading_first, refusal
from tests.support.conversations import say
from tests.support.openai_server import ChatReply, OpenAIServer

READ = ("read_note", {"path": "long.md"})
THREE_ROUNDS = reading_first(("list_notes", {}), READ)


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def agent(home, server):
    """Its first prompt has about 24,000 bytes, and the note adds 8,000."""
    agent = chat_agent(home, server, decision_model="tiny")
    (agent.tree.memory / "long.md").write_text("# Long\n\n" + "- Quinces ripen late in autumn.\n" * 250)
    say(agent, *(f"Fact {number} has details. " * 50 for number in range(13)))
    return agent


def probes(server):
    return sum(request.body["max_tokens"] == 1 for request in server.requests)


def assert_stopped(agent, db):
    result = start(agent)
    assert runs.open_run(db, agent.name).halt is Halt.OWNER
    assert "OLLAMA_CONTEXT_LENGTH" in result.errors[0]
    assert (result.notes, result.pending_messages) == ([], 13)


@pytest.mark.parametrize(
    ("context", "keep", "bytes_per_token"),
    [(4096, 4, 4), (4096, 5, 4), (2048, 4, 5), (8192, 5, 2.8), (10_000, 4, 2.2), (5555, 4, 4)],
)
def test_a_first_prompt_cut_to_half_the_context_stops_the_run(agent, server, db, context, keep, bytes_per_token):
    server.default = ollama(context, bytes_per_token=bytes_per_token, keep=keep)

    assert_stopped(agent, db)


@pytest.mark.parametrize(("context", "bytes_per_token"), [(8192, 3.8), (10_000, 3), (5555, 5.5)])
def test_a_batch_dropped_in_a_later_round_stops_the_run(agent, server, db, context, bytes_per_token):
    server.default = ollama(context, THREE_ROUNDS, bytes_per_token)

    assert_stopped(agent, db)
    assert len(server.requests[-1].body["messages"]) == 6


def test_a_short_batch_dropped_for_a_long_note_stops_the_run(home, server):
    agent = chat_agent(home, server)
    (agent.tree.memory / "long.md").write_text("# Long\n\n" + "- Quinces ripen late in autumn.\n" * 250)
    say(agent, "Invoices go out on the third of each month.")

    def one_token_short(request):
        second = server.requests[:2][-1].body
        context = prompt_tokens(second["messages"], second["tools"]) - 1 if server.requests[1:] else 65536
        return ollama(context, reading_first(READ))(request)

    server.default = one_token_short

    assert "OLLAMA_CONTEXT_LENGTH" in start(agent).errors[0]


def test_a_cut_is_believed_when_the_second_request_is_refused(agent, server, db):
    cutting = ollama(4096)
    server.default = lambda request: refusal("Too short.") if request.body["max_tokens"] == 1 else cutting(request)

    assert_stopped(agent, db)


@pytest.mark.parametrize(("bytes_per_token", "expected_probes"), [(2, 0), (4, 0), (5.5, 0), (7, 1), (12, 1)])
def test_no_tokeniser_raises_the_alarm(agent, server, bytes_per_token, expected_probes):
    server.default = ollama(65536, THREE_ROUNDS, bytes_per_token)

    assert start(agent).outcome == "saved"
    assert probes(server) == expected_probes


def test_a_whole_prompt_whose_count_looks_like_a_cut_is_accepted(agent, server):
    def counting(request):
        size = prompt_tokens(request.body["messages"], request.body["tools"])
        first = prompt_tokens(server.requests[0].body["messages"], request.body["tools"])
        return replace(THREE_ROUNDS(request), usage={"prompt_tokens": 4098 + size - first})

    server.default = counting

    assert (start(agent).outcome, probes(server)) == ("saved", 1)


@pytest.mark.parametrize("counts_cached", [True, False])
def test_a_prompt_cache_raises_no_alarm(agent, server, counts_cached):
    seen = [""]

    def caching(request):
        text = str(request.body["tools"]) + "".join(message["content"] for message in request.body["messages"])
        cached = max(len(os.path.commonprefix([text, earlier])) for earlier in seen) // 4  # noqa: RUF071
        seen.append(text)
        read = len(text) // 4 - (0 if counts_cached else cached)
        usage = {"prompt_tokens": read, "prompt_tokens_details": {"cached_tokens": cached}}
        return replace(reading_first(("list_notes", {}), READ, READ)(request), usage=usage)

    server.default = caching

    assert start(agent).outcome == "saved"
    assert probes(server) == (0 if counts_cached else 1)


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0}, {"prompt_tokens": None}])
def test_a_server_that_reports_no_usage_raises_no_alarm(agent, server, usage):
    server.default = lambda request: replace(THREE_ROUNDS(request), usage=usage)

    assert (start(agent).outcome, probes(server)) == ("saved", 0)


def test_a_decision_on_a_cut_prompt_is_not_used(agent, server):
    server.default = ollama(1024, lambda _: ChatReply(text='{"save": "user", "recall": true}'))

    with pytest.raises(HiloError, match="read only 514 of about"):
        by_model.ask(agent, "Я люблю чай по утрам. " * 300, 20)
