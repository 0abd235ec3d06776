"""`hilo backup` and `hilo restore`, and a restore drill."""

import shutil
from pathlib import Path

import pytest

from hilo.home import locks
from hilo.home.backup_copies import archives
from hilo.home.keys import stored_key
from hilo.home.settings import node_settings
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes


def notes_in(root):
    return {file.relative_to(root): file.read_bytes() for file in root.rglob("*.md")}


@pytest.fixture
def archive(home, tree):
    """Holds a note that has changed since."""
    write_notes(tree, {"a.md": "then"})
    file = hilo("backup", "--json").json["archive"]
    write_notes(tree, {"a.md": "now"})
    return file


def test_restore_drill(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the user's whole folder is lost below
    agent = make_agent(home, connection="extractive", semantic=False)
    say(agent, "Remember that the staging database listens on port 6543.")
    hilo("consolidate")
    say(agent, "Remember that invoices are sent on Fridays.", conversation="c2")
    hilo("capture")
    hilo("key", "set", "SOME_KEY", stdin="dummy")
    notes, runs = notes_in(home.root), hilo("run", "list", "--json").json
    file = hilo("backup", "--out", tmp_path / "disk", "--json").json["archive"]
    shutil.rmtree(home.root.parent)

    assert "Verified the backup" in hilo("restore", file, "--check").out
    assert not home.root.exists()
    new = tmp_path / "other" / "home"
    told = hilo("restore", file, "--home", new).out

    for step in ("HILO_HOME", "hilo index -a scout", "hilo key set SOME_KEY", "transcripts is missing", "hilo daemon"):
        assert step in told
    assert (notes_in(new), new.stat().st_mode & 0o777) == (notes, 0o700)
    assert hilo("run", "list", "--json", "--home", new).json == runs
    assert "6543" in hilo("search", "staging port", "--home", new).out
    hilo("consolidate", "--home", new)
    assert "Fridays" in hilo("search", "invoices", "--home", new).out
    hilo("backup", "--home", new)


def test_through_a_pipe_into_an_empty_folder(home, tree, tmp_path):
    write_notes(tree, {"a.md": "one"})
    piped = hilo("backup", "--stdout").out.encode(errors="surrogateescape")
    assert hilo("restore", "-", "--home", tmp_path, "--json", stdin=piped).json["old_home"] is None
    assert notes_in(tmp_path) == notes_in(home.root)
    assert archives(home) == []


def test_wrong_usage(home, tree, tmp_path):
    assert "terminal" in hilo("backup", "--stdout", terminal=True, code=2).err
    assert "terminal" in hilo("restore", "-", terminal=True, code=2).err
    assert "--json" in hilo("backup", "--stdout", "--json", code=2).err
    assert "--out" in hilo("backup", "--stdout", "--out", tmp_path, code=2).err
    assert "no folder" in hilo("backup", "--out", tmp_path / "a.tar.gz", code=2).err
    assert "itself backed up" in hilo("backup", "--out", tree.memory, code=2).err
    assert "no archive" in hilo("restore", tmp_path, code=1).err


def test_a_failed_command_is_only_a_warning(home):
    hilo("config", "set", "backup_command=false")
    assert "warning: backup_command (false) ended with status 1" in hilo("backup").err


def test_a_home_is_not_replaced_unasked(home, tree, archive):
    assert "--yes" in hilo("restore", archive, code=2).err
    hilo("restore", archive, terminal=True, stdin="n\n", code=1)
    assert (tree.read("a.md"), list(home.root.parent.iterdir())) == ("now", [home.root])
    hilo("restore", archive, terminal=True, stdin="y\n")
    assert tree.read("a.md") == "then"


def test_replacing_keeps_the_old_home_its_keys_and_its_backups(home, tree, tmp_path):
    url = "json://127.0.0.1:9/token"
    hilo("config", "set", f"notify={url}")
    first = hilo("backup", "--json").json["archive"]
    write_notes(tree, {"a.md": "later"})
    hilo("key", "set", "SOME_KEY", stdin="dummy")
    hilo("backup", "--out", tmp_path)
    before = archives(home)

    old = Path(hilo("restore", first, "--yes", "--json").json["old_home"])

    assert (tree.read("a.md"), (old / "agents/scout/memory/a.md").read_text()) == (None, "later")
    assert [stored_key(home, name) for name in ("SOME_KEY", *node_settings(home).notify)] == ["dummy", url]
    assert archives(home) == sorted([*before, old])


def test_a_broken_home_can_be_replaced(home, tree, archive):
    home.database_file.write_text("junk" * 999)
    home.config_file.write_text("{{{")
    hilo("restore", archive, "--yes")
    assert "then" in hilo("read", "a.md").out


@pytest.mark.parametrize(("lock", "told"), [("daemon", "hilo daemon stop"), ("run-scout", "at work")])
def test_a_home_in_use_is_not_replaced(home, tree, archive, lock, told):
    with locks.hold(home.lock_file(lock), "testing"):
        assert told in hilo("restore", archive, "--yes", code=1).err
    assert tree.read("a.md") == "now"


def test_another_folder_is_never_replaced(archive, tmp_path):
    (tmp_path / "thesis.txt").touch()
    assert "neither empty nor a Hilo home" in hilo("restore", archive, "--home", tmp_path, "--yes", code=1).err


def test_a_folder_of_the_owners_is_not_taken_for_scratch(archive, tmp_path):
    (tmp_path / "new.restoring").mkdir()
    (tmp_path / "new.restoring" / "thesis.txt").touch()
    assert "in the way" in hilo("restore", archive, "--home", tmp_path / "new", code=1).err
    assert (tmp_path / "new.restoring" / "thesis.txt").exists()
