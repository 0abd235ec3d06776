"""Learning from a server's refusals: the Responses API, no reasoning, and a shorter reply."""

import pytest

from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.cost import spending
from hilo.consolidate.halts import Halt
from hilo.consolidate.turn import tools
from hilo.formation import by_model
from hilo.home.settings import agent_settings
from tests.support import chat_servers as servers
from tests.support.chat_servers import chat_agent, function_call, openai_model, refusal, response, said
from tests.support.conversations import say
from tests.support.openai_server import ChatReply, OpenAIServer, faithful_chat

FACT = "Invoices go out on the third of each month."
DECISION = '{"save": "user", "recall": true}'


@pytest.fixture
def server():
    with OpenAIServer() as server:
        yield server


@pytest.fixture
def agent(home, server):
    agent = chat_agent(home, server, decision_model="tiny")
    say(agent, FACT)
    return agent


def test_a_model_that_always_reasons_consolidates_through_the_responses_api(agent, server, db):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed" * 20_000}
    first = [thought, said("Looking.") | {"phase": "commentary"}, function_call("list_notes", {})]
    replies = [response(*first), response({"type": "reasoning", "id": "rs_2", "summary": []}, said("Done."))]
    server.default = openai_model(lambda request: replies.pop(0) if replies else servers.faithful_response(request))

    result = start(agent)

    assert (result.outcome, result.tokens, spending.of_run(db, result.run).calls) == ("saved", 9600, 3)
    assert FACT in (agent.tree.memory / result.notes[0]).read_text()
    assert [request.path for request in server.requests] == ["/v1/chat/completions"] * 3 + ["/v1/responses"] * 3
    assert {request.body["model"] for request in server.requests} == {agent_settings(agent.home, agent.name).model}
    last = server.requests[-1].body
    assert last.keys() == {"model", "input", "tools", "store", "include", "max_output_tokens"}
    assert (last["store"], last["include"]) == (False, ["reasoning.encrypted_content"])
    assert [(tool["name"], tool["strict"]) for tool in last["tools"]] == [(name, False) for name in tools.TOOLS]
    answer = {"type": "function_call_output", "call_id": "call_list_notes0", "output": "There are no notes yet."}
    assert last["input"][2:-1] == [*first, answer, said("Done.")]


def test_a_model_that_can_do_without_reasoning_stays_with_chat_and_is_remembered(agent, server):
    server.default = openai_model(servers.no_such_route, takes_none=True)
    assert start(agent).outcome == "saved"
    say(agent, "Staging moved to port 8200 last week.", conversation="c2")
    server.requests.clear()

    assert start(agent).outcome == "saved"
    assert [request.body["reasoning_effort"] for request in server.requests] == ["none"]


def test_a_change_of_api_in_mid_turn_keeps_the_history(agent, server):
    server.script = [ChatReply([("list_notes", {})]), refusal("This model is only supported in v1/responses.", 404)]
    server.default = servers.faithful_response

    assert start(agent).outcome == "saved"
    call, answer = server.requests[-1].body["input"][2:]
    assert (call["name"], call["call_id"], answer["call_id"]) == ("list_notes", "id0", "id0")


def test_a_gateway_without_the_responses_api_needs_the_owner(agent, server, db):
    server.default = openai_model(servers.no_such_route)

    result = start(agent)

    assert runs.open_run(db, agent.name).halt is Halt.OWNER
    assert "small needs the Responses API" in result.errors[0]
    assert (result.tokens, result.pending_messages) == (0, 1)


def test_a_response_that_runs_out_of_room_is_split(agent, server):
    say(agent, "Staging moved to port 8200 last week.", conversation="c2")
    replies = [response(status="incomplete", incomplete_details={"reason": "max_output_tokens"})]
    server.default = openai_model(lambda request: replies.pop() if replies else servers.faithful_response(request))

    result = start(agent)

    assert (result.outcome, result.batches_verified) == ("saved", 2)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/v1/responses"])
def test_the_decision_call_learns_the_form_once(agent, server, path):
    def chat(_):
        return refusal("Use the Responses API.") if path == "/v1/responses" else ChatReply(text=DECISION)

    server.default = openai_model(lambda _: response(said(DECISION)), chat=chat)
    assert by_model.ask(agent, "I like tea.", 20).save == "user"
    server.requests.clear()

    assert by_model.ask(agent, "I like tea.", 20).recall
    (request,) = server.requests
    assert (request.path, request.body["model"], "tools" in request.body) == (path, "tiny", False)
    assert not request.body.get("store", path == "/v1/responses")


@pytest.mark.parametrize("wording", servers.VLLM_WORDINGS)
@pytest.mark.parametrize("context", [8192, 16384])
def test_vllm_gets_a_lower_limit_and_the_whole_batch(agent, server, context, wording):
    say(agent, "Staging moved to port 8200 last week.", conversation="c2")
    server.default = servers.vllm(context, wording, servers.reading_first(("list_notes", {})))

    result = start(agent)

    assert (result.outcome, result.batches_verified) == ("saved", 1)
    assert server.requests[-1].body["max_tokens"] > context / 5
    assert len(server.requests) <= 5


@pytest.mark.parametrize("wording", servers.VLLM_WORDINGS[:2])
def test_a_prompt_that_leaves_vllm_no_room_is_split(agent, server, wording):
    for name in ("c2", "c3"):
        say(agent, *(f"Fact {number} of {name} has details. " * 30 for number in range(9)), conversation=name)
    server.default = servers.vllm(8192, wording)

    result = start(agent)

    assert (result.outcome, result.batches_verified > 1, result.pending_messages) == ("saved", True, 0)
    assert min(request.body["max_tokens"] for request in server.requests) >= 1000


def test_a_models_own_ceiling_on_replies_is_found(agent, server):
    too_many = refusal("`max_tokens` must be less than or equal to `4096`")
    server.default = lambda request: too_many if request.body["max_tokens"] > 4096 else faithful_chat(request)

    assert start(agent).outcome == "saved"
    assert [request.body["max_tokens"] for request in server.requests] == [16_000, 8000, 4000]


@pytest.mark.parametrize(("minute", "is_split"), [(22_000, True), (12_000, False)])
def test_a_request_above_a_minutes_tokens_is_made_smaller(agent, server, minute, is_split):
    """No split would help where the reply's limit alone is above them."""
    for name in ("c2", "c3"):
        say(agent, *(f"Fact {number} of {name} has details. " * 30 for number in range(9)), conversation=name)

    def limited(request):
        asked = servers.prompt_tokens(request.body["messages"], request.body["tools"]) + request.body["max_tokens"]
        message = f"Request too large for small on tokens per min (TPM): Limit {minute}, Requested {asked}."
        return refusal(message, 429, code="rate_limit_exceeded") if asked > minute else faithful_chat(request)

    server.default = limited

    result = start(agent)

    assert (result.outcome, result.batches_verified > 1, result.pending_messages) == ("saved", is_split, 0)
