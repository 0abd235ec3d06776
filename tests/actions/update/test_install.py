"""A real installation updates itself from a local channel."""

import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest

from hilo import clock
from hilo.actions.update import install
from hilo.errors import HiloError
from hilo.home import locks
from hilo.home.daemon_state import daemon_state
from tests.support.cli import hilo
from tests.support.daemons import eventually
from tests.support.homes import write_notes
from tests.support.releases import VERSION, hilo_wheel, wheel

NEW_TABLE = {"hilo/actions/migrations/999_next.sql": "CREATE TABLE next (id);"}


@pytest.fixture(autouse=True)
def notes(agent):
    write_notes(agent.tree, {"people.md": "- Marta does the accounts.\n"})


def tables(db):
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}


def test_a_good_release_is_installed_between_runs_and_a_tampered_or_incomplete_one_is_not(
    installed, channel, home, db, tmp_path
):
    release = hilo_wheel(tmp_path, "99.0", NEW_TABLE | {"hilo/next.py": "import library"}, requires=["library"])
    channel.publish(release)
    channel.follow()
    [served] = channel.folder.glob("targets/*.whl")
    served.write_bytes(served.read_bytes().replace(b"import library", b"import harmful"))
    assert f"{release.name} does not match what was signed" in installed.hilo("update", code=1).err

    channel.publish(release)
    assert "requirement library" in installed.hilo("update", code=1).err

    channel.publish(release, *(wheel(tmp_path, name, "1.0", {f"{name}.py": ""}) for name in ("library", "unasked")))
    with locks.hold(home.run_lock("scout"), "consolidating"):
        assert "updates wait for runs" in installed.hilo("update", code=1).err
    assert installed.version == VERSION
    assert not list(home.root.glob("backups/*"))

    done = installed.hilo("update", "--json").json
    assert (done["outcome"], installed.version) == ("updated", "99.0")
    assert hilo("restore", done["backup"], "--check", "--json").json["agents"] == ["scout"]
    assert "Marta" in installed.hilo("search", "accounts").out
    assert "next" in tables(db) and (installed.packages / "unasked.py").exists()
    assert not (installed.prefix / ".hilo-update").exists()


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        (NEW_TABLE | {"hilo/node/timetable.py": ""}, "daemon: It does no work"),
        (
            NEW_TABLE | {"hilo/__init__.py": "assert '.hilo-update' in __file__, 'works only where it was tried'"},
            "`hilo` fails: AssertionError",
        ),
    ],
    ids=["before the swap", "after the swap"],
)
def test_a_release_that_fails_its_health_check_is_rolled_back(
    installed, channel, home, db, tmp_path, monkeypatch, changes, fault
):
    channel.publish(hilo_wheel(tmp_path, "99.0", changes))
    channel.follow()
    before = tables(db)
    said = installed.hilo("update", code=1).err
    assert fault in said
    assert f"so {VERSION} stays" in said
    assert (installed.version, tables(db), list(home.root.glob("backups/*"))) == (VERSION, before, [])
    assert "failed its health check" in hilo("status", code=1).out

    monkeypatch.setattr(install.environment, "check_updatable", lambda: None)
    monkeypatch.setattr(install.environment, "staged", lambda: pytest.fail("the daily check tried it again"))
    with pytest.raises(HiloError, match="failed its health check"):
        install.update(home, scheduled=True)


def test_the_daemon_updates_on_return_from_downtime_and_restarts_as_the_new_version(
    installed, channel, home, node, tmp_path
):
    hilo("agent", "set", "scout", "paused=true")
    channel.publish(wheel(tmp_path, "hilo", VERSION, {}))
    channel.follow()
    hilo("update")
    # The old version cannot open the database once the new one has upgraded it.
    channel.publish(hilo_wheel(tmp_path, "99.0", NEW_TABLE))
    node.set_clock((clock.now() + timedelta(days=3)).isoformat(), wake=False)

    node.process = subprocess.Popen([installed.python, "-P", "-m", "hilo", "daemon", "run"])
    eventually(lambda: home.log_file.exists() and home.log_file.read_text().count("started, pid") == 2)
    assert eventually(lambda: daemon_state(home).running)
    assert daemon_state(home).pid == node.process.pid
    assert "update: Updated Hilo" in home.log_file.read_text()
    with closing(sqlite3.connect(home.database_file)) as db:
        assert "next" in tables(db)
        assert db.execute("SELECT title FROM inbox WHERE kind = 'alert'").fetchall() == [("Hilo: updated to 99.0",)]
