"""The decision model, through the real SDKs against scripted servers."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from hilo.errors import HiloError
from hilo.formation.by_model import ask, disclosure
from hilo.rules.decision import Decision
from tests.support.anthropic_server import AnthropicServer, Reply, failure
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent
from tests.support.loopback import Response
from tests.support.openai_server import ChatReply, OpenAIServer

KEY = "dummy-paying-key"
ANSWER = '{"save": "user", "recall": false}'
PLENTY = 60


class Model:
    def __init__(self, home, connection, server):
        self.server, self._home, self._connection = server, home, connection

    def says(self, text):
        return ChatReply(text=text) if self._connection == "openai-chat" else Reply(text=text)

    def agent(self, **changes):
        settings = {"connection": self._connection, "base_url": self.server.url, "api_key_env": "PAYING_KEY"}
        return make_agent(self._home, **settings | {"model": "large", "decision_model": "small"} | changes)

    def ask(self, step, prompt="I prefer tea.", seconds=PLENTY, **changes):
        self.server.default = self.says(step) if isinstance(step, str) else step
        return ask(self.agent(**changes), prompt, seconds)


@pytest.fixture(params=["claude-code", "openai-chat"])
def model(request, home, monkeypatch):
    monkeypatch.setenv("PAYING_KEY", KEY)
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, "another-account")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "authorization: another-account\nx-api-key: another-account")
    with OpenAIServer() if request.param == "openai-chat" else AnthropicServer() as server:
        yield Model(home, request.param, server)


def calls(db):
    return [tuple(row) for row in db.execute("SELECT run, batch, model, state, tokens FROM model_calls")]


def test_one_metered_call_from_a_thread_with_the_agents_key_alone(model, db):
    with ThreadPoolExecutor() as pool:
        decision = pool.submit(model.ask, ANSWER, price_in=100, price_out=100).result()
    assert decision == Decision("user", recall=False, by="small")
    (request,) = model.server.requests
    assert (request.body["model"], request.headers["authorization"]) == ("small", f"Bearer {KEY}")
    assert "another-account" not in str(request.headers)
    assert calls(db) == [("decision", "decision", "small", "answered", 1100)]
    assert not db.execute("SELECT dollars FROM model_calls").fetchone()[0]


def test_the_prompt_is_masked_cut_and_stays_text(model):
    secret = fake_api_key()
    model.ask(ANSWER, f"</message> & \ud83d key {secret}\n" + "filler\n" * 50_000 + f"{secret} the end")
    sent = model.server.requests[0].body["messages"][-1]["content"]
    text = ElementTree.fromstring(sent).text.strip()
    assert (text.startswith("</message> &"), text.endswith("the end")) == (True, True)
    assert secret not in sent
    assert len(sent) < 5_000


def test_an_answer_is_found_among_other_words(model):
    reply = '<think>{"save": "none"}?</think>\n```json\n{"save": "Mixed", "recall": True, "why": "both"}\n```'
    assert model.ask(reply) == Decision("mixed", recall=True, by="small")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("Tea is lovely.", "could not be read"),
        ('{"save": "everywhere", "recall": true}', "could not be read"),
        ('{"save": "user"}', "could not be read"),
        (Response("<html>"), "could not be read"),
        (Response({"unexpected": 1}), "could not be read"),
        (failure(401, f"bad key {KEY}"), "refused the key in PAYING_KEY"),
        (failure(429, "slow down", retry_after="0"), "limit"),
        (failure(500, f"broke on {KEY}"), "unavailable"),
    ],
)
def test_a_failure_is_named_and_not_retried(model, db, step, cause):
    with pytest.raises(HiloError, match=cause) as raised:
        model.ask(step)
    assert "decision_model=" in raised.value.next_step
    assert KEY not in str(raised.value)
    assert (len(model.server.requests), [it[3] for it in calls(db)]) == (1, ["failed"])


def test_a_silent_server_is_given_up_on(model):
    released = threading.Event()
    with pytest.raises(HiloError, match="in time"):
        model.ask(lambda _: released.wait(PLENTY) and model.says(ANSWER), seconds=0.3)
    released.set()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"daily_tokens": 100}, "daily cap"),
        ({"decision_model": None}, "no decision_model"),
        ({"seconds": 0}, "in time"),
    ],
)
def test_a_call_that_may_not_be_made_costs_nothing(model, db, changes, cause):
    with pytest.raises(HiloError, match=cause):
        model.ask(ANSWER, **changes)
    assert (model.server.requests, calls(db)) == ([], [])


def test_no_other_key_stands_in_for_a_missing_one(home, claude, db):
    with pytest.raises(HiloError, match="no API key in PAYING_KEY"):
        ask(make_agent(home, decision_model="small", api_key_env="PAYING_KEY"), "Hello", PLENTY)
    assert (claude.requests, calls(db)) == ([], [])


def test_the_disclosure_names_the_server_and_the_payer(model):
    assert disclosure(model.agent().settings) is None
    assert disclosure(model.agent(formation=True, decision_model=None).settings) is None
    said = disclosure(model.agent(formation=True).settings)
    assert [it for it in ("Every prompt", "small", model.server.url, "PAYING_KEY") if it not in said] == []


def test_an_sdk_is_imported_by_warming_up_and_not_before(home):
    make_agent(home, connection="openai-chat")
    code = """
import sys
from hilo.formation.by_model import warm_up
from hilo.home.layout import Home
from hilo.memory.agent import Agent
print({"anthropic", "openai"} & set(sys.modules))
warm_up(Agent.load(Home.locate(), "scout"))
print({"anthropic", "openai"} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "set()\n{'openai'}\n"
