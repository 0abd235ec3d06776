"""A home that an earlier version wrote opens whole, and so does its backup. The fixtures are never rewritten."""

import json
import tarfile

import pytest

from hilo.home.layout import Home
from hilo.memory.agent import Agent
from tests.proof.keep_home import HOMES, PURGED
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.nights import files_holding


def narrowed(now, then):
    """Without the fields that have been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: narrowed(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(narrowed, now, then))
    return now


def written(root):
    return {file.relative_to(root): file.read_bytes() for file in root.rglob("*.md")}


@pytest.mark.parametrize("from_backup", [False, True])
@pytest.mark.parametrize("fixture", sorted(HOMES.glob("*.tar.gz")), ids=lambda file: file.name)
def test_it_opens_whole_and_goes_on_working(tmp_path, fixture, from_backup):
    with tarfile.open(fixture) as archive:
        archive.extractall(tmp_path, filter="data")
    home, files = Home.locate(), written(tmp_path / "home")
    if from_backup:
        hilo("restore", *(tmp_path / "home" / "backups").glob("*.tar.gz"))
    else:
        (tmp_path / "home").rename(home.root)

    for question, then in json.loads((tmp_path / "answers.json").read_text()):
        assert narrowed(json.loads(hilo(*question, "--json").out.replace(str(home.root), "HOME")), then) == then
    hilo("index")
    assert "Priya" in hilo("search", "who does my tax return?", "--json").json["hits"][0]["text"]
    assert written(home.root) == files

    hilo("agent", "set", "scout", "connection=extractive")
    hilo("source", "remove")
    say(Agent.load(home, "scout"), f"My dentist is {PURGED}.", "My plumber is Marek.")
    assert hilo("consolidate", "--json").json["pending_messages"] == 2  # the frozen run comes first
    hilo("consolidate")
    hilo("unforget")
    assert all(word in str(written(home.root)) for word in ("kiln", "plumber", "Fernet", "turquoise"))
    assert files_holding(home.root, *PURGED.split()) == []
