import os
from pathlib import Path

import pytest

from hilo.memory.agent import Agent
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.credentials import fake_api_key
from tests.support.homes import make_agent


def folder_of(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    return root


def test_init_makes_a_private_home_and_can_run_again(tmp_path):
    assert "hilo init" in hilo("agent", "list", code=1).err
    assert hilo("init", "--json").json["created"]
    root = Path(os.environ["HILO_HOME"])
    assert root.stat().st_mode & 0o777 == 0o700
    (root / "config.yaml").write_text("daily_tokens: 5\n")
    assert not hilo("init", "--json").json["created"]
    assert hilo("config", "show", "--json").json["daily_tokens"] == 5


def test_home_may_stand_before_or_after_the_command(tmp_path):
    hilo("init", "--home", tmp_path / "other")
    hilo("--home", tmp_path / "other", "agent", "add", "scout")
    assert (tmp_path / "other/agents/scout/memory/MEMORY.md").is_file()


def test_which_agent_is_meant(home, monkeypatch):
    assert "hilo agent add" in hilo("agent", "show", code=1).err
    make_agent(home, "a")
    assert hilo("agent", "show", "--json").json["name"] == "a"
    make_agent(home, "b")
    assert "several agents" in hilo("agent", "show", code=2).err
    monkeypatch.setenv("HILO_AGENT", "b")
    assert hilo("agent", "show", "--json").json["name"] == "b"
    assert hilo("agent", "show", "-a", "a", "--json").json["name"] == "a"
    assert "no agent named '../agents/a'" in hilo("search", "x", "-a", "../agents/a", code=1).err


@pytest.mark.parametrize(("name", "code"), [("../x", 2), ("", 2), (".hidden", 2), ("a" * 65, 2), ("Scout", 1)])
def test_a_bad_or_taken_name_is_refused(agent, home, name, code):
    hilo("agent", "add", name, code=code)
    assert [folder.name for folder in home.agents_folder.iterdir()] == ["scout"]


def test_adopting_keeps_bytes_and_names(home, tmp_path):
    files = {
        "MEMORY.md": b"\xef\xbb\xbf# Mine\r\n",
        "Q4 [final] & notes.md": b"- The kiosk opens.\n",
        "img/a.png": b"\x89",
    }
    source = folder_of(tmp_path, files | {"old.md": b"caf\xe9", ".git/config": b""})
    (source / "link.md").symlink_to(source / "old.md")
    added = hilo("agent", "add", "scout", "--adopt", source)
    memory = Agent.load(home, "scout").tree.memory
    assert {path: (memory / path).read_bytes() for path in files} == files
    assert (memory / "old.md").read_bytes() == b"caf\xe9"
    assert all(text in added.err for text in (".git", "link.md", "old.md is not UTF-8"))
    assert "MEMORY.md" not in added.err
    assert hilo("search", "kiosk", "--json").json["hits"][0]["path"] == "Q4 [final] & notes.md"


def test_adopting_a_workspace_leaves_its_root_page_at_the_root(home, tmp_path):
    files = {"MEMORY.md": b"- Rex is a dog.\n", "SOUL.md": b"Kind.\n", "memory/2026-03-01.md": b"- Rain.\n"}
    hilo("agent", "add", "scout", "--adopt", folder_of(tmp_path, files | {"USER.md": b"- Call me Sam.\n"}))
    tree = Agent.load(home, "scout").tree
    assert {path: (tree.root / path).read_bytes() for path in files} == files
    assert sorted(tree.list().notes) == ["2026-03-01.md", "MEMORY.md", "PROFILE.md", "USER.md"]
    assert hilo("search", "Rex", "--json").json["hits"][0]["path"] == "MEMORY.md"


def test_a_failed_adoption_leaves_no_agent(home, tmp_path):
    assert "no markdown" in hilo("agent", "add", "scout", "--adopt", tmp_path, code=1).err
    assert "not a folder" in hilo("agent", "add", "scout", "--adopt", tmp_path / "x", code=1).err
    assert "own home" in hilo("agent", "add", "scout", "--adopt", home.root.parent, code=1).err
    assert list(home.agents_folder.iterdir()) == []


def test_an_adopted_credential_is_located_masked_and_can_be_cleared(home, tmp_path):
    key, other = fake_api_key(), fake_api_key()
    source = folder_of(tmp_path, {"ops.md": f"# Ops\n\n- The billing key is {key}\n- Spare: {other}\n".encode()})
    said = hilo("agent", "add", "scout", "--adopt", source).err
    assert "hilo scan" in said and "There is no MEMORY.md" in said
    assert [(it["path"], it["line"]) for it in hilo("scan", "--json").json["findings"]] == [
        ("ops.md", 3),
        ("ops.md", 4),
    ]
    assert key not in hilo("scan").out + hilo("search", "billing key").out + hilo("read", "ops.md").out
    assert key.encode() not in home.database_file.read_bytes()

    hilo("scan", "--clear", "ops.md:3")
    assert key in hilo("read", "ops.md").out
    assert other not in hilo("read", "ops.md").out
    assert key not in home.config_file.read_text()


def test_remove_asks_keeps_the_notes_and_leaves_nothing_for_a_namesake(home, agent):
    (agent.tree.memory / "a.md").write_text("mine")
    say(agent, "Something private.")
    hilo("capture")
    assert "--yes" in hilo("agent", "remove", "scout", code=2).err
    kept = Path(hilo("agent", "remove", "scout", "--yes", "--json").json["notes_kept_in"])
    assert (kept / "memory/a.md").read_text() == "mine"
    hilo("agent", "add", "scout")
    assert hilo("status", "--json").json["agents"][0]["pending_messages"] == 0


def test_list_shows_an_agent_whose_settings_are_broken(home, agent):
    make_agent(home, "other")
    home.agent_file("scout").write_text("paused: perhaps")
    listed = hilo("agent", "list")
    assert "other" in listed.out and "scout" in listed.out and "paused is wrong" in listed.err
