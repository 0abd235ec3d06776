"""Text that starts with a dash is text; a mistyped option is an error."""

import pytest

from tests.support.cli import hilo
from tests.support.homes import make_agent


@pytest.fixture
def agent(home):
    return make_agent(home, semantic=False)


@pytest.mark.parametrize(
    "text",
    ["- Backups run nightly.", "--force skips backups.", "-5 degrees stops backups.", "--keep=3 limits backups."],
)
def test_it_is_remembered_found_and_forgotten(agent, text):
    saved = hilo("remember", "--source", "- a ticket", text, "-a", "scout", "--kind=decision", "--json").json
    assert (saved["text"], saved["kind"]) == (text, "decision")
    assert hilo("search", text, "--json").json["hits"][0]["path"] == saved["path"]
    assert saved["path"] in hilo("recall", text, "--explain").out
    assert "Forgotten" in hilo("forget", "-ya", "scout", text).out
    assert agent.tree.read(saved["path"]) is None


def test_other_commands_with_free_text(agent):
    hilo("domain", "add", "work", "- Jobs and clients")
    assert "Jobs and clients" in hilo("domain", "list").out
    hilo("handover", "write", "--objective", "- Move it", "--next", "--dry-run first", "--conversation", "- my task")
    assert "--dry-run first" in hilo("handover", "show", "- my task").out
    refused = hilo("purge", "- a secret line", code=2).err
    assert "standard input" in refused and "secret" not in refused


@pytest.mark.parametrize("option", ["--jsno", "-z", "--kidn=fact"])
def test_a_mistyped_option_is_an_error(agent, option):
    assert "No such option" in hilo("remember", "- Backups run nightly.", option, code=2).err
    assert "--kind" in hilo("remember", "- Backups run nightly.", "--kind", code=2).err
    assert hilo("recent", "--json").json["memories"] == []
    assert hilo("remember", "--json", "--", option, "is", "gone").json["text"] == f"{option} is gone"
