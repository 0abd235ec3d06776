"""Input past a limit is refused by name, and blocks nothing else."""

import json

import pytest

from hilo.capture.storable import MAX_MESSAGE_CHARS
from hilo.home.settings_file import MAX_SETTINGS_CHARS
from hilo.memory.tree import MAX_NOTE_BYTES
from hilo.search.searcher import MAX_QUERY_CHARS
from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.homes import make_agent, write_notes


@pytest.fixture
def agent(home):
    return make_agent(home, connection="extractive", semantic=False)


def still_learns(agent):
    say(agent, "Remember that the kiln key hangs in the shed.")
    ran = hilo("consolidate", "-a", agent.name, "--json")
    assert "kiln" in hilo("search", "kiln", "-a", agent.name, "--json").json["hits"][0]["text"]
    return " ".join(ran.json["warnings"])


def test_a_note_that_is_too_large(agent):
    write_notes(agent.tree, {"huge.md": "word " * (MAX_NOTE_BYTES // 5 + 1)})
    assert "huge.md is above" in hilo("search", "word", "--json").json["notice"]
    assert "huge.md is above 5,000,000 bytes" in still_learns(agent)


@pytest.mark.parametrize("opening", ["> ", "- ", "[", "*a ", "<b>"])
def test_a_deeply_nested_note_is_still_searched(agent, opening):
    write_notes(agent.tree, {"deep.md": f"{opening * 20_000} anemone\n"})
    still_learns(agent)
    assert hilo("search", "anemone", "--json").json["hits"][0]["path"] == "deep.md"


def test_a_message_that_is_too_long(agent):
    say(agent, "la " * (MAX_MESSAGE_CHARS // 3 + 1), role="assistant")
    assert "said.jsonl:1 holds a message above 1,000,000" in hilo("capture").err


def test_a_deeply_nested_record(agent):
    transcript_of(agent).write_text(json.dumps({"role": "user", "text": "X"}).replace('"X"', "[" * 10**5 + "]" * 10**5))
    with transcript_of(agent).open("a") as stream:
        stream.write("\n")
    assert "said.jsonl:1" in still_learns(agent)


@pytest.mark.parametrize("text", ["#" * (MAX_SETTINGS_CHARS + 1), f"model: {'[' * 5000}{']' * 5000}"], ids=len)
def test_settings_that_are_too_large_or_too_deep(home, agent, text):
    make_agent(home, "other")
    home.agent_file("other").write_text(text)
    assert "other/agent.yaml" in hilo("search", "kiln", "-a", "other", code=1).err
    still_learns(agent)


def test_a_query_that_is_too_long(agent):
    assert "above 16,000 characters" in hilo("search", "x" * (MAX_QUERY_CHARS + 1), code=2).err
