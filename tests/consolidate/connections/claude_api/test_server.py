"""Workspaces, lasting errors, prices and token sizes of the Anthropic API, as its docs and SDK describe them."""

import pytest

from hilo.actions.agents.keys import keep_for_service
from hilo.actions.runs.consolidate import start
from hilo.consolidate import runs
from hilo.consolidate.connections.checks import check_connection
from hilo.consolidate.cost.meter import Tokens, dollars, estimate_tokens
from hilo.consolidate.halts import Halt
from hilo.consolidate.runs.schedules import wants_start
from hilo.errors import HiloError
from hilo.formation.by_model import ask
from tests.support.anthropic_server import Reply, batch_of, failure, faithful, faithful_calls
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import OpenAIServer
from tests.support.turns import SAID, notes_of

HEADER = "anthropic-workspace-id"
NO_WORKSPACE = failure(400, f"This key needs the {HEADER} header.", "invalid_request_error")


@pytest.fixture
def agent(home):
    say(agent := make_agent(home, semantic=False, decision_model="small"), SAID)
    return agent


def test_a_key_of_several_workspaces_is_told_which_pays(agent, claude, db):
    claude.default = lambda request: faithful(request) if HEADER in request.headers else NO_WORKSPACE
    assert "hilo key set ANTHROPIC_WORKSPACE_ID" in start(agent).errors[0]
    assert runs.open_run(db, "scout").next_batch.attempts == 0

    hilo("key", "set", "ANTHROPIC_WORKSPACE_ID", stdin="wrkspc_1\n")
    assert start(agent).outcome == "saved"
    claude.default = Reply(text='{"save": "user", "recall": false}')
    ask(agent, SAID, 60)
    assert [request.headers[HEADER] for request in claude.requests[1:]] == ["wrkspc_1"] * 2


def test_the_check_names_the_workspace_too(agent, claude, monkeypatch):
    with OpenAIServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        server.listing = lambda: Response({"id": "any"}) if HEADER in server.requests[-1].headers else NO_WORKSPACE
        with pytest.raises(HiloError, match="needs a workspace's id"):
            check_connection(agent)
        monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
        assert "is accepted" in check_connection(agent)


def test_each_key_has_its_own_workspace_which_the_service_gets(home, agent, claude, monkeypatch):
    for name, value in {"ANTHROPIC_WORKSPACE_ID": "wrkspc_1", "SHOP": "key", "SHOP_WORKSPACE_ID": "wrkspc_2"}.items():
        monkeypatch.setenv(name, value)
    start(make_agent(home, api_key_env="SHOP"))
    assert claude.requests[0].headers[HEADER] == "wrkspc_2"
    assert keep_for_service(home) == (["SHOP", "SHOP_WORKSPACE_ID"], [])


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (429, "enforced_spend_limit_reached"),
        (429, "contract_spend_limit_reached"),
        (400, "organization_on_hold"),
        (400, "cmek_key_disabled"),
        (400, "inference_geo_required"),
    ],
)
def test_a_lasting_error_needs_the_owner_and_blames_no_batch(agent, claude, db, set_clock, status, code):
    claude.default = failure(status, "Not possible.", code=code)
    assert code in start(agent, scheduled=True).errors[0]
    run = runs.open_run(db, "scout")
    assert (run.halt, run.next_batch.attempts, len(claude.requests)) == (Halt.OWNER, 0, 1)
    set_clock("2035-01-01T00:00Z")
    assert not wants_start(db, "scout", None)


def test_another_code_passes_by_itself(agent, claude):
    claude.default = failure(429, "Slow down.", code="ramp_limit_exceeded", retry_after="3600")
    assert start(agent).outcome == "paused"


def test_a_prompt_that_a_local_server_has_cut_is_noticed(agent, claude):
    say(agent, "The van is blue. " * 1_000)
    used = {"input_tokens": 2_050, "output_tokens": 50}
    claude.default = lambda request: Reply(faithful_calls(batch_of(request)), usage=used)
    assert "read only 2,050" in start(agent).errors[0]
    assert notes_of(agent.tree) == {}


@pytest.mark.parametrize(
    ("model", "tokens"),
    [
        ("claude-sonnet-5-6", 1400),
        ("anthropic/claude-opus-4.7", 1400),
        ("sonnet", 1400),
        ("claude-opus-4-5", 1000),
        ("claude-sonnet-4-20250514", 1000),
        ("qwen3:8b", 1000),
    ],
)
def test_newer_models_have_shorter_tokens(model, tokens):
    assert estimate_tokens("x" * 3_500, model) == tokens


@pytest.mark.parametrize(
    ("model", "price_in", "cost"), [("claude-sonnet-5-6", 2, 0.1), ("claude-fable-5-2", 10, 0.2), ("other", 2, 0.2)]
)
def test_cache_reads_are_priced_by_model(home, model, price_in, cost):
    settings = make_agent(home, model=model, price_in=price_in, price_out=1).settings
    assert dollars(settings, Tokens(cache_read=1_000_000)) == pytest.approx(cost)
