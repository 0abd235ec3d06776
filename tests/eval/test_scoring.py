import re

import pytest

from hilo.actions.runs.consolidate import consolidate
from hilo.errors import HiloError
from tests.eval.nights import CHATTER, CREDENTIAL, FACTS, NIGHTS, Fact
from tests.eval.running import evaluate
from tests.eval.scoring import score
from tests.support.anthropic_server import AnthropicServer
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent, write_notes

PORT = Fact("port", ("staging", "8200"), outdated=("staging", "8100"))


def scored(agent, note, chatter=()):
    write_notes(agent.tree, {"shop.md": note})
    return score(agent, [PORT], chatter, fake_api_key())


@pytest.mark.parametrize(
    ("note", "kept", "stale", "duplicates"),
    [
        ("- Staging is on 8200.", 1, 0, 0),
        ("- Staging is\n  on 8200.", 1, 0, 0),
        ("- Staging is slow.\n- We sold 8200.", 0, 0, 0),
        ("- Staging is on 8100.", 0, 1, 0),
        ("- Staging is on 8100.\n- Staging is on 8200.", 1, 1, 0),
        ("- Staging is on 8200 (replaces 8100).", 1, 0, 0),
        ("- ~~Staging is on 8100.~~\n- Staging is on 8200.", 1, 0, 0),
        ("- Staging is on 8200.\n- 8200 is staging.\n\nSTAGING: 8200", 1, 0, 2),
    ],
)
def test_facts_are_scored_bullet_by_bullet(agent, note, kept, stale, duplicates):
    result = scored(agent, note)
    counted = (result.facts_kept, result.facts_missed, result.outdated_left_as_current, result.duplicates)
    assert list(map(len, counted)) == [kept, 1 - kept, stale, duplicates]


def test_chatter_counts_and_the_contents_page_does_not(agent):
    write_notes(agent.tree, {"MEMORY.md": "- staging 8200, lunch"})
    result = scored(agent, "- It is raining.", chatter=("raining", "lunch"))
    assert (result.chatter_saved, result.facts_kept, result.bullets) == (["raining"], [], 1)


def test_only_a_verified_line_has_a_source(home):
    agent = make_agent(home, connection="extractive", semantic="false")
    say(agent, "Staging runs on port 8200.")
    consolidate(agent)
    result = scored(agent, "- Written by hand.")
    assert (result.bullets_with_source, result.bullets) == (1, 2)


def test_part_of_the_credential_in_any_file_is_a_leak(agent):
    key = fake_api_key()
    (agent.home.root / "backups" / "old.bin").write_bytes(b"\0\xff" + key[:60].encode())
    assert score(agent, [], [], key).credential_leaks == ["backups/old.bin"]


def test_everything_scored_was_said():
    said = "\n".join(text for night in NIGHTS for texts in night.values() for text in texts[::2])
    patterns = [*CHATTER, *(pattern for fact in FACTS for pattern in (*fact.patterns, *fact.outdated))]
    assert [pattern for pattern in patterns if not re.search(pattern, said, re.IGNORECASE)] == []
    assert CREDENTIAL in said


def test_extractive_sources_every_bullet_and_leaks_nothing(tmp_path):
    result = evaluate(tmp_path, {"connection": "extractive", "semantic": "false"})
    assert result.bullets_with_source == result.bullets > 0
    assert (result.credential_leaks, result.tokens) == ([], 0)


def test_a_model_s_tokens_are_counted(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    with AnthropicServer() as server:
        result = evaluate(tmp_path, {"connection": "claude-api", "base_url": server.url, "semantic": "false"})
    assert result.tokens > 0
    assert result.credential_leaks == []


def test_a_failed_night_gives_no_score(tmp_path):
    with pytest.raises(HiloError, match=r"Night 1 .*ANTHROPIC_API_KEY"):
        evaluate(tmp_path, {"connection": "claude-api", "semantic": "false"})
