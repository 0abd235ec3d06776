"""A computer that owns an agent, and the main node's view of it."""

from dataclasses import replace
from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.health import inbox
from hilo.errors import HiloError
from hilo.home.main_node import RateLimitedError
from hilo.index.embedders import embedder_for
from tests.support.anthropic_server import Reply, faithful
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import write_notes
from tests.support.nights import files_holding
from tests.support.web import console_of

pytestmark = pytest.mark.agent(semantic=False, connection="extractive")


def nomad():
    return hilo("status", "-a", "nomad", "--json", code=None).json["agents"][0]


def test_stale_or_missing_status_is_unavailable_never_a_success(home, fleet, db, set_clock):
    hilo("computer", "add", "attic", "hermit")
    say(fleet.agent("nomad"), "We decided to use Postgres.")
    fleet.there("consolidate", "-a", "nomad")
    fleet.there("computer", "sync")
    assert (nomad()["last_outcome"], nomad()["computer"]) == ("saved", "laptop")
    assert "attic has sent no status yet" in hilo("report").out and files_holding(home.root, "Postgres") == []

    set_clock(clock.now() + timedelta(minutes=6))
    assert (nomad()["last_outcome"], nomad()["run"], nomad()["pending_messages"]) == ("unavailable", None, None)
    with console_of(home) as console:
        pages = [console.text("/"), console.text("/elsewhere/nomad"), hilo("report").out, hilo("status", code=1).out]
    assert all("no status for 6 minutes" in page and "Saved" not in page for page in pages)
    assert "unavailable" in hilo("computer", "ask", "nomad", "consolidate", code=1).err

    inbox.post_alerts(home, db)
    assert inbox.entries(home, 5) == []
    set_clock(clock.now() + timedelta(days=1))
    inbox.post_alerts(home, db)
    assert "nomad on laptop" in inbox.entries(home, 5)[0].body

    fleet.there("agent", "remove", "nomad", "--yes")
    fleet.there("computer", "sync")
    assert "laptop has no agent of this name" in nomad()["problems"][0]["text"]


def test_recovery_runs_on_the_owner_and_only_once(home, fleet, claude):
    fleet.there("agent", "set", "nomad", "connection=claude-api")
    say(fleet.agent("nomad"), "The shop deploys on Tuesdays.")
    claude.default = Reply(text="No.")
    fleet.there("consolidate", "-a", "nomad", code=1)
    fleet.there("computer", "sync")
    assert "Next, on laptop: hilo consolidate" in hilo("report").out
    assert "lives on laptop" in hilo("consolidate", "-a", "nomad", code=1).err

    claude.default, path = faithful, "/elsewhere/nomad/do/rebuild"
    with console_of(home) as console:
        asked = console.text(path)
        assert "paid by the account of the key in ANTHROPIC_API_KEY there" in asked
        console.confirm(asked, path)
        claude.requests.clear()
        fleet.fault = lambda path: path.endswith("/sync") and "lose"
        fleet.there("computer", "sync", code=1)
        fleet.fault = lambda path: None
        for _ in range(2):
            fleet.there("computer", "sync")
        assert "Saved: 1 of 1" in console.text("/elsewhere/nomad")
    assert len(claude.requests) == 1 and "Tuesdays" in fleet.there("search", "shop deploys", "-a", "nomad").out
    assert nomad()["last_outcome"] == "saved" and files_holding(home.root, "Tuesdays") == []


def test_an_old_order_is_dropped(fleet, set_clock):
    say(fleet.agent("nomad"), "We decided to use Postgres.")
    hilo("computer", "ask", "nomad", "consolidate")
    assert "still waiting" in hilo("computer", "ask", "nomad", "index", code=1).err
    set_clock(clock.now() + timedelta(hours=2))
    assert fleet.there("computer", "sync", "--json").json["orders"] == []
    assert "within an hour" in hilo("computer", "ask", "nomad").out


def test_an_agent_has_one_owner(home, fleet, tmp_path):
    assert "owned by laptop" in hilo("computer", "add", "attic", "Nomad", code=1).err
    assert "owned by the computer laptop" in hilo("agent", "add", "nomad", code=1).err
    assert [it["name"] for it in hilo("computer", "list", "--json").json["computers"]] == ["laptop"]
    attic = ("--home", tmp_path / "attic")
    hilo("init", *attic)
    hilo("agent", "add", "pilot", *attic)
    token = hilo("computer", "add", "attic", "-a", "pilot").out
    assert "one owner" in hilo("join", fleet.url, *attic, stdin=token, code=1).err
    assert not (tmp_path / "attic/keys").exists()


def test_the_main_node_holds_the_only_key_and_shares_its_limits(home, fleet, set_clock):
    assert "to the main node" in fleet.there("agent", "set", "nomad", "semantic=true", "embedder=main-node").err
    owned = fleet.agent("nomad")
    write_notes(owned.tree, {"a.md": "- Priya does the tax returns.\n"})
    assert "fleet_embedder_model" in fleet.there("index", "-a", "nomad", code=1).err
    with EmbeddingServer() as server:
        hilo("key", "set", "OPENAI_API_KEY", stdin="the-only-key")
        settings = ("fleet_embedder_model=text-embedding-3-small", f"fleet_embedder_url={server.url}")
        hilo("config", "set", *settings, "fleet_embedder_requests=2")
        set_clock(clock.now())
        assert fleet.there("index", "-a", "nomad", "--json").json["embedded"] == 1
        embedder = embedder_for(fleet.laptop, owned.settings)
        assert embedder.embed(["tax"]).shape == (1, server.dimensions)

        attic = fleet.laptop.root.with_name("attic")
        hilo("join", fleet.url, "--home", attic, stdin=hilo("computer", "add", "attic", "hermit").out)
        with pytest.raises(RateLimitedError):
            embedder_for(type(home)(attic), owned.settings).embed_query("tax")
        assert fleet.there("search", "tax", "-a", "nomad", "--json").json["hits"]
        with pytest.raises(HiloError, match="text-embedding-3-small only"):
            embedder_for(fleet.laptop, replace(owned.settings, embedder_model="big")).embed(["tax"])
    assert len(server.keys) == 2 and all("the-only-key" in key for key in server.keys)
    assert files_holding(fleet.laptop.root, "the-only-key") == []
