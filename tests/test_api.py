import re
import subprocess
import sys
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path

import pytest

import hilo as api
from tests.support.cli import hilo
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent
from tests.support.nights import files_holding

USER = ContextVar("user", default=None)


@pytest.fixture
def memory(home):
    make_agent(home, semantic=False, connection="extractive", formation=True)
    hilo("workspace", "add", "shop", "scout")
    for user in ("robin", "sam"):
        hilo("user", "add", user, "scout")
    with api.open(workspace="shop", user=USER.get) as opened:
        yield opened


def test_the_callback_decides_the_user_of_each_call(home, memory):
    USER.set("robin")
    saved = memory.remember("Robin takes oat milk.", kind="preference", tree="user")
    said = [api.Message("user", "I prefer short answers. We decided to deploy the shop on Tuesdays.", id="1")]
    assert [memory.add_messages("c1", said) for _ in range(2)] == [1, 0]
    hilo("consolidate", "--marked")
    assert [hit.tree for hit in memory.search("short answers").hits] == ["user"]
    assert memory.read(saved.id).text.endswith("oat milk.")
    assert "oat milk" in memory.recall("Which milk does Robin take in coffee?", "c2")
    assert "The user robin" in memory.context() and "Handover of" in memory.context("c1")

    hilo("agent", "set", "scout", "user=robin")
    for other in ("sam", "stranger", None):
        USER.set(other)
        assert memory.search("oat milk").hits == [] and "Handover of" not in memory.context("c1")
        assert [hit.tree for hit in memory.search("deploy Tuesdays").hits] == ["workspace"]
    with pytest.raises(api.HiloError, match="no user memory"):
        memory.remember("I am vegan.", tree="user")
    memory.add_messages("c3", [api.Message("user", "I prefer green tea in the morning.")])
    hilo("consolidate")
    assert [file for file in files_holding(home.root, "green tea") if file != "org.sqlite3"] == []


def test_messages_are_redacted_and_stored_all_or_none(home, memory, db):
    key, at = fake_api_key(), datetime.fromisoformat("2026-03-09T14:02")
    memory.add_messages("c1", [api.Message("user", f"The key is {key}", "1", at), api.Message("assistant", " ")])
    for bad in (
        api.Message("user", "Other words", "1", at),
        api.Message("system", "Be brief"),
        api.Message("user", None),
    ):
        with pytest.raises(api.HiloError, match="Nothing was stored"):
            memory.add_messages("c1", [api.Message("user", "Fine"), bad])
    assert [tuple(row) for row in db.execute("SELECT at FROM messages")] == [("2026-03-09T14:02:00.000+00:00",)]
    assert files_holding(home.root, key) == []


def test_opening_no_home_says_what_to_do():
    with pytest.raises(api.HiloError, match="hilo init"):
        api.open()


def test_the_manuals_example_runs(memory, capsys):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert "user" in capsys.readouterr().out


def test_importing_the_package_loads_nothing():
    loaded = "import sys; before = set(sys.modules); import hilo; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", loaded], text=True).split() == ["hilo"]


def test_a_running_conversation_gets_a_new_agreement_once(memory):
    memory.context("c1")
    hilo("remember", "--profile", "Sign mails with Robin.")
    assert ["Sign mails" in memory.recall("ok", "c1") for _ in range(2)] == [True, False]
    with pytest.raises(api.HiloError, match="no workspace 'shpo'"):
        api.open(workspace="shpo")
