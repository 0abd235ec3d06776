"""Changing the settings of one agent or several."""

import re

import pytest

from hilo.errors import BusyError
from hilo.home.settings import agent_settings
from tests.support.cli import hilo
from tests.support.console_forms import AGENT, follow, form_in, send, words
from tests.support.homes import make_agent

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def test_saving_changes_only_what_was_changed_and_a_wrong_value_is_kept_for_mending(home, agent, console):
    form = form_in(console.text(AGENT))
    hilo("agent", "set", "scout", "schedule=04:30")
    refused = console.post(AGENT, data=form | {"timezone": "Mars/Base", "batch_limit": "3"})
    assert refused.status_code == 400 and "zone name" in refused.text and form_in(refused.text)["batch_limit"] == "3"
    del form["renewal"]
    saved = console.post(AGENT, data=form | {"batch_limit": "3", "daily_tokens": "50,000"})
    assert "daily token cap, batch limit, renew sessions" in saved.text
    assert "Saved for" not in console.get(saved.url).text
    now = agent_settings(home, "scout")
    assert (now.schedule, now.batch_limit, now.daily_tokens, now.renewal) == ("04:30", 3, 50_000, False)


@pytest.mark.parametrize("fault", [BusyError("Another process is changing settings.", "Try again."), OSError("full")])
def test_any_refusal_keeps_the_typing(agent, console, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr("hilo.actions.agents.settings.write_atomically", fail)
    for page in (console.text(AGENT), console.text("/bulk", selected="scout")):
        refused = send(console, page, schedule="05:15")
        assert refused.status_code == 409 and form_in(refused.text)["schedule"] == "05:15"


def test_a_form_from_before_a_restart_can_be_returned_to(home, agent, console):
    refused = send(console, console.text(AGENT), csrf="of an earlier console", schedule="05:15")
    assert refused.status_code == 403 and agent_settings(home, "scout").schedule == "03:00"
    send(console, follow(console, refused.text, "Back to the form"))
    assert agent_settings(home, "scout").schedule == "05:15"


def test_a_new_connection_names_who_would_pay_before_it_is_saved(home, agent, console):
    page = console.text(AGENT)
    assert "nobody pays" in page
    asked = send(console, page, connection="claude-api", api_key_env="WORK_KEY", daily_tokens="100000").text
    assert "paid by the account of the key in WORK_KEY" in asked and "no key in WORK_KEY yet" in asked
    assert "100,000 tokens a day, which would cost $0.20 to read or $1.00 to write" in asked
    assert agent_settings(home, "scout").connection == "extractive"

    again = follow(console, asked, "Cancel")
    assert (form_in(again)["connection"], form_in(again)["api_key_env"]) == ("claude-api", "WORK_KEY")
    asked = send(console, again).text
    hilo("agent", "set", "scout", "base_url=https://gateway.example")
    asked = send(console, asked).text
    assert "WORK_KEY at gateway.example" in asked and agent_settings(home, "scout").connection == "extractive"
    assert "Saved for scout" in send(console, asked).text
    assert agent_settings(home, "scout").connection == "claude-api"


def test_one_providers_key_does_not_follow_to_another(home, console):
    make_agent(home, semantic=False)
    refused = send(console, console.text(AGENT), connection="openai-chat")
    assert refused.status_code == 400 and "needs base_url and model" in refused.text
    asked = send(console, refused.text, base_url="http://localhost:11434/v1", model="qwen3").text
    assert "No account pays" in asked
    send(console, asked)
    assert agent_settings(home, "scout").api_key_env == "HILO_CHAT_API_KEY"


def test_semantic_memory_says_what_leaves_the_machine_before_it_is_on(home, console):
    make_agent(home, semantic=False, embedder="openai", embedder_url="https://embed.example/v1")
    page = console.text(AGENT)
    assert "will be sent to https://embed.example/v1" in page
    asked = send(console, page, semantic="true").text
    assert "embed.example" in asked and not agent_settings(home, "scout").semantic
    send(console, asked)
    assert agent_settings(home, "scout").semantic


def test_bulk_edit_uses_every_value_given_and_touches_nothing_else(home, console):
    names = [make_agent(home, name, renewal=name == "a").name for name in ("a", "b", "c")]
    before = {name: home.agent_file(name).read_text() for name in names}
    page = console.text("/bulk", selected=["a", "c"])
    assert "Renew sessions Do not Leave it They differ" in words(page)
    assert "Resume it Leave it It is not paused" in words(page)
    assert send(console, page).status_code == 400
    refused = send(console, page, batch_limit="0", paused="true")
    assert refused.status_code == 400
    send(console, refused.text, batch_limit="2")
    changed = {
        name: text.replace("batch_limit: 8", "batch_limit: 2").replace("paused: false", "paused: true")
        for name, text in before.items()
    }
    assert {name: home.agent_file(name).read_text() for name in names} == changed | {"b": before["b"]}


def test_bulk_edit_names_each_payer(home, console):
    for name in ("a", "b", "c"):
        make_agent(home, name, connection="extractive", api_key_env="OTHER_KEY" if name == "c" else "ONE_KEY")
    asked = send(console, console.text("/bulk", selected=["a", "b", "c"]), connection="claude-api").text
    assert re.search(r"a, b: Runs [^<]* key in ONE_KEY\..*<p>c: Runs [^<]* key in OTHER_KEY\.", asked, re.DOTALL)
    assert "Saved for 3 agents" in send(console, asked).text
