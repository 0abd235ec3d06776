"""Transcripts in, verified notes out, found by a search."""

from pathlib import Path

import pytest

from tests.support.cli import hilo
from tests.support.conversations import say, say_batches
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes

PROJECTS = Path(__file__).parents[1] / "fixtures/transcripts/claude-code/projects"


@pytest.mark.parametrize("connection", ["claude-api", "extractive"])
def test_from_transcripts_to_a_search_hit(claude, connection):
    hilo("init")
    hilo("agent", "add", "scout")
    hilo("agent", "set", "scout", f"connection={connection}")
    hilo("source", "add", "claude-code", PROJECTS, "--since", "all")
    result = hilo("consolidate", "--json").json
    assert (result["outcome"], result["batches_verified"], result["pending_messages"]) == ("saved", 1, 0)
    assert len(claude.requests) == (connection == "claude-api")

    found = hilo("search", "who is my accountant?", "--json").json
    assert (found["mode"], found["notice"]) == ("hybrid", None)
    assert "Priya" in found["hits"][0]["text"]
    assert hilo("index", "--json").json["embedded"] == 0
    assert hilo("consolidate", "--json").json["outcome"] == "nothing_new"
    (status,) = hilo("status", "--json").json["agents"]
    assert (status["last_outcome"], status["generation"], status["index"]["state"]) == ("nothing_new", 1, "current")


def test_a_dry_run_shows_batches_and_freezes_nothing(home, claude):
    say_batches(make_agent(home, batch_chars=600, batch_limit=2), 3)
    planned = hilo("consolidate", "--dry-run", "--json").json
    assert (planned["batches_total"], planned["left_pending"]) == (2, 1)
    assert planned["estimated_tokens"] == sum(batch["estimated_tokens"] for batch in planned["batches"]) > 0
    assert "1 message would stay pending" in hilo("consolidate", "--dry-run").out
    assert (hilo("run", "list", "--json").json["runs"], claude.requests) == ([], [])


def test_what_stays_pending_is_said(home, claude):
    say_batches(make_agent(home, batch_chars=600, batch_limit=1, semantic=False), 3)
    assert "2 messages still pending" in hilo("consolidate").out


def test_a_terminal_is_asked_before_paying_and_cancelling_queues_nothing(home, claude):
    say(make_agent(home, semantic=False), "The van is blue.")
    assert (
        "paid by the account of the key in ANTHROPIC_API_KEY"
        in hilo("consolidate", terminal=True, stdin="n\n", code=1).err
    )
    assert (hilo("run", "list", "--json").json["runs"], claude.requests) == ([], [])
    assert "Saved" in hilo("consolidate", terminal=True, stdin="y\n").out


def test_a_terminal_is_asked_before_a_paid_index(home):
    write_notes(make_agent(home, embedder="openai").tree, {"a.md": "- A fact.\n"})
    assert "OPENAI_API_KEY pays" in hilo("index", terminal=True, stdin="n\n", code=1).err
    assert hilo("status", "--json").json["agents"][0]["index"]["state"] == "missing"


def test_a_failed_index_blocks_neither_notes_nor_renewal(home, claude):
    say(make_agent(home, embedder="openai"), "The van is blue.")
    result = hilo("consolidate", "--json").json
    assert result["outcome"] == "saved" and "index" in result["warnings"][0]
    (status,) = hilo("status", "--json", code=1).json["agents"]
    assert (status["generation"], status["index"]["state"]) == (1, "failed")
    assert hilo("search", "van", "--json").json["hits"]


def test_a_credential_reaches_no_file_and_no_model(home, claude):
    key = fake_api_key()
    say(make_agent(home), f"The billing key is {key} from now on.", "filler " * 11_000 + f"my password is {key[-20:]}")
    hilo("consolidate")
    assert key[-20:] not in str(claude.requests)
    assert [file for file in home.root.rglob("*") if file.is_file() and key[-20:].encode() in file.read_bytes()] == []


def test_one_agent_learns_nothing_of_another(home, claude):
    say(make_agent(home, "a", semantic=False), "The safe is behind the painting.")
    make_agent(home, "b", semantic=False)
    hilo("consolidate", "-a", "a")
    assert hilo("consolidate", "-a", "b", "--json").json["outcome"] == "nothing_new"
    assert hilo("search", "safe painting", "-a", "b").out == "Nothing found.\n"
    assert hilo("search", "safe painting", "-a", "c", code=1).out == ""


def test_an_unreadable_note_is_a_warning_and_keeps_its_bytes(home, claude):
    agent = make_agent(home, semantic=False)
    write_notes(agent.tree, {"old.md": b"caf\xe9"})
    say(agent, "The van is blue.")
    assert hilo("consolidate").err == "warning: old.md is not UTF-8 text. Save it as UTF-8.\n"
    assert agent.tree.file("old.md").read_bytes() == b"caf\xe9"


def test_a_notes_text_stays_text_in_a_terminal(home):
    write_notes(make_agent(home, semantic=False).tree, {"[red]a.md": "- kiosk [/bold] \x1b]0;title\x07\n"})
    printed = hilo("search", "kiosk").out
    assert "[red]a.md:1" in printed and "[/bold]" in printed and "\x1b" not in printed


def test_read_takes_the_places_that_search_cites(tree):
    write_notes(tree, {"people.md": "one\ntwo\nthree\n"})
    assert hilo("read", "people.md:2-9").out == "two\nthree\n"
    assert "lines are 1-3" in hilo("read", "people.md:4", code=2).err
    assert "Did you mean people.md?" in hilo("read", "peeple.md", code=1).err
