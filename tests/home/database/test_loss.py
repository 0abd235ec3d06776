import os
import shutil
import tarfile
from contextlib import closing

import pytest

from hilo.actions.backup.daily import take_daily
from hilo.home import database
from hilo.home.database import serial
from hilo.home.database.serial import SerialFile
from hilo.home.layout import Home
from tests.compatibility.record import HOMES
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes
from tests.support.hooks import hook_process

LOSSES = {
    "emptied": lambda file, older: file.write_bytes(b""),
    "deleted": lambda file, older: file.unlink(),
    "halved": lambda file, older: os.truncate(file, file.stat().st_size // 2),
    "a byte short": lambda file, older: os.truncate(file, file.stat().st_size - 1),
    "older": lambda file, older: file.write_bytes(older),
}


@pytest.fixture
def agent(home):
    return make_agent(home, connection="extractive", semantic=False)


@pytest.fixture(params=LOSSES)
def archive(request, agent, home):
    """The newest backup of a home that has lost its database since."""
    hilo("config", "set", "backups_kept=1")
    write_notes(agent.tree, {"kiln.md": "- The kiln is cold.\n"})
    say(agent, "My accountant is Priya Raman.")
    older = home.database_file.read_bytes()
    hilo("capture")
    take_daily(home)
    LOSSES[request.param](home.database_file, older)
    (found,) = home.backups_folder.iterdir()
    return found


def test_nothing_papers_over_a_loss_and_a_restore_mends_it(agent, home, archive):
    before = home.database_file.exists() and home.database_file.read_bytes()
    for command in ("init", "capture", "backup", "consolidate"):
        assert f"hilo restore {archive}" in hilo(command, code=1).err
    assert str(archive) in take_daily(home)
    assert str(archive) in hilo("status", code=1).out
    (problem,) = hilo("status", "--json", code=1).json["problems"]
    assert (problem["kind"], problem["command"]) == ("database", f"hilo restore {archive}")
    assert list(home.backups_folder.iterdir()) == [archive]
    assert before == (home.database_file.exists() and home.database_file.read_bytes())

    hilo("restore", archive, "--yes")
    assert hilo("status", "--json").json["agents"][0]["pending_messages"] == 1


def test_the_owner_can_go_on_with_the_notes(agent, archive):
    archive.unlink()
    assert "hilo init --accept-loss" in hilo("status", code=1).out
    assert hilo("init", "--accept-loss", "--json").json["database"] in ("new", "older")
    hilo("status")
    assert "kiln.md" in hilo("log").out
    assert (agent.tree.memory / "kiln.md").read_text() == "- The kiln is cold.\n"


def test_accepting_changes_nothing_in_a_sound_home(agent, home):
    hilo("remember", "The kiln is cold.")
    before = home.database_file.read_bytes()
    assert "sound" in hilo("init", "--accept-loss").out
    assert home.database_file.read_bytes() == before


def test_the_hook_exits_0_and_the_daemon_refuses_to_start(agent, home):
    home.database_file.write_bytes(b"")
    assert "it is empty" in hook_process("session-start", "--agent", "scout")
    assert hook_process("prompt", "--agent", "scout", prompt="Where does the kiln key hang?") == ""
    assert "it is empty" in hilo("daemon", "start", code=1).err
    assert home.database_file.read_bytes() == b""


@pytest.mark.parametrize("loss", LOSSES)
def test_a_released_home(tmp_path, loss):
    with tarfile.open(HOMES / "0.1.0.tar.gz") as fixture:
        fixture.extractall(tmp_path, filter="data")
    home = Home.locate()
    (tmp_path / "home").rename(home.root)
    (archive,) = home.backups_folder.iterdir()
    if loss == "older":  # the database has never heard of the newest archive
        archive = shutil.copy(archive, archive.with_name("hilo-daily-20300101T000000Z.tar.gz"))
    LOSSES[loss](home.database_file, home.database_file.read_bytes())
    assert f"hilo restore {archive}" in hilo("status", code=1).out
    hilo("restore", archive, "--yes")
    assert "database" not in [it["kind"] for it in hilo("status", "--json", code=None).json["problems"]]


def test_an_older_copy_does_not_bring_a_revoked_token_through_a_restore(agent, home):
    hilo("computer", "add", "laptop", "--agent", "scout")
    older = home.database_file.read_bytes()
    hilo("computer", "revoke", "laptop")
    archive = hilo("backup", "--json").json["archive"]
    home.database_file.write_bytes(older)
    assert "older copy" in hilo("restore", archive, "--yes").err
    with database.connect(home) as db:
        assert db.execute("SELECT revoked_at FROM computers").fetchone()[0]


def test_a_home_that_was_copied_while_in_use_is_sound_and_guarded(agent, home, tmp_path):
    older = home.database_file.read_bytes()
    hilo("remember", "The kiln is cold.")
    copy = Home(shutil.copytree(home.root, tmp_path / "copy"))
    copy.database_file.write_bytes(older)
    hilo("remember", "The clay is wet.", "--home", copy.root)
    copy.database_file.write_bytes(older)
    assert "older copy" in hilo("status", "--home", copy.root, code=1).out


def test_a_crash_is_no_loss(agent, home, db):
    hilo("remember", "The kiln is cold.")
    for content in (b"", b"\0" * 48):
        home.serial_file.write_bytes(content)
        hilo("status")
    # A power cut took back the last commit.
    with closing(SerialFile(home)) as file:
        file.write(serial.of_database(db) + 1)
    hilo("status", code=1)
    os.utime(home.serial_file, (0, 0))
    hilo("status")


def test_settings_put_in_place_before_the_first_init_are_no_loss():
    home = Home.locate()
    home.root.mkdir()
    home.config_file.write_text("daily_tokens: 5\n")
    hilo("init")
    hilo("status")
