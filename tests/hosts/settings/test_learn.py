"""The command that `connect` installs, and the owner's own of that name."""

from pathlib import Path

import pytest
import yaml

from hilo.hosts.settings import learn
from tests.support.cli import hilo

pytestmark = pytest.mark.agent(semantic=False, connection="extractive", paused=True)

COMMAND = ".claude/commands/learn.md"


def verdict():
    return next(it for it in hilo("doctor", "--json", code=None).json["checks"] if it["name"] == "hosts")


@pytest.mark.parametrize(
    ("harness", "name"),
    [
        ("claude-code", COMMAND),
        ("codex", ".codex/skills/learn/SKILL.md"),
        ("hermes", ".hermes/skills/remember/SKILL.md"),
        ("openclaw", ".openclaw/skills/remember/SKILL.md"),
    ],
)
def test_it_comes_and_goes_with_the_connection(agent, harness, name):
    hilo("connect", harness)
    _, fields, body = (file := Path.home() / name).read_text().split("---\n")
    assert "long-term memory" in yaml.safe_load(fields)["description"]
    assert "workspace_memory_remember" in body
    hilo("disconnect")
    assert not file.exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [(COMMAND, b"Teach me."), (COMMAND, b""), (COMMAND, b"\xff\xfe"), (".claude/skills/learn/SKILL.md", b"Teach me.")],
)
def test_the_owners_own_stays(agent, name, content):
    (file := Path.home() / name).parent.mkdir(parents=True)
    file.write_bytes(content)
    assert f"{file} is your own" in hilo("connect", "claude-code").err
    assert list(Path.home().glob(".claude/**/*.md")) == [file]
    assert verdict()["result"] == "ok"
    hilo("disconnect")
    assert file.read_bytes() == content


def test_ours_stays_once_it_is_edited(agent):
    hilo("connect", "claude-code")
    file = Path.home() / COMMAND
    file.write_text(edited := file.read_text() + "Answer in Dutch.\n")
    assert "was edited" in hilo("connect", "claude-code").err
    assert verdict()["result"] == "ok"
    assert "was edited" in hilo("disconnect").err
    assert file.read_text() == edited


def test_that_of_an_older_hilo_is_replaced(agent, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(learn, "_DESCRIPTION", "Older words")
        hilo("connect", "claude-code")
    assert verdict()["result"] == "warning"
    hilo("connect", "claude-code")
    assert "Older words" not in (Path.home() / COMMAND).read_text()
    assert verdict()["result"] == "ok"
