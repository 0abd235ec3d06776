"""Notes that are out of reach are not taken for deleted."""

import os
import shutil

import pytest

from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes

NOTES = {"work.md": "- Redis is the cache.\n", "shop/kiln.md": "- The kiln is cold.\n"}


@pytest.fixture
def agent(home):
    agent = make_agent(home, connection="extractive", semantic=False)
    write_notes(agent.tree, NOTES)
    return agent


def revisions(db):
    return db.execute("SELECT count(*) FROM revisions").fetchone()[0]


def files_of(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("linked", [True, False], ids=["linked", "in place"])
@pytest.mark.parametrize("mount_point_stays", [True, False], ids=["empty", "missing"])
def test_a_disk_that_is_away_makes_no_revision_run_or_snapshot(agent, db, tmp_path, linked, mount_point_stays):
    disk = agent.tree.memory
    if linked:
        disk = disk.rename(tmp_path / "disk")
        agent.tree.memory.symlink_to(disk)
    hilo("index")
    hilo("log")
    recorded, derived = revisions(db), files_of(agent.tree.runtime)
    away = disk.rename(tmp_path / "away")
    if mount_point_stays:
        disk.mkdir()
    say(agent, "Remember that my accountant is Priya Raman.")

    assert "unavailable" in hilo("status", code=1).out
    for command in (["log"], ["index"], ["consolidate"], ["remember", "Lunch is at noon."], ["forget", "Redis"]):
        assert "unavailable" in hilo(*command, code=1).err
    assert (revisions(db), files_of(agent.tree.runtime)) == (recorded, derived)
    assert db.execute("SELECT count(*) FROM runs").fetchone()[0] == 0
    assert "unavailable" in hilo("backup", code=1).err
    assert files_of(disk) == {} and disk.exists() == mount_point_stays

    away.replace(disk)
    hilo("consolidate")
    assert "Priya Raman" in hilo("search", "accountant").out
    assert "revision 1." in hilo("why", "work.md:1").out


def test_history_alone_shows_that_an_empty_folder_should_hold_notes(agent, tmp_path):
    hilo("log")
    shutil.rmtree(agent.tree.runtime)
    agent.tree.memory.rename(tmp_path / "away")
    agent.tree.memory.mkdir()
    for command in ("log", "index", "consolidate"):
        assert "unavailable" in hilo(command, code=1).err
    assert "unavailable" in hilo("status", code=1).out
    (agent.tree.memory / "MEMORY.md").touch()
    assert "deleted work.md" in hilo("log").out


def test_a_folder_that_became_a_link_is_unavailable_until_it_is_removed(agent, tmp_path):
    hilo("log")
    folder = agent.tree.memory / "shop"
    folder.symlink_to(folder.rename(tmp_path / "away"))
    assert f"{folder} are unavailable" in hilo("log", code=1).err
    folder.unlink()
    assert "deleted shop/kiln.md" in hilo("log").out


def test_so_is_a_folder_whose_disk_is_no_longer_mounted(agent, monkeypatch):
    folder = agent.tree.memory / "shop"
    with monkeypatch.context() as mounted:  # mounting takes root
        mounted.setattr(os.path, "ismount", lambda path: path == folder)
        hilo("log")
    (folder / "kiln.md").unlink()
    assert "its disk is not mounted" in hilo("log", code=1).err


def test_deleting_every_note_is_an_edit(agent):
    hilo("log")
    for path in NOTES:
        (agent.tree.memory / path).unlink()
    assert "deleted work.md" in hilo("log").out
