import shutil
import signal
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from hilo.actions.backup.daily import take_daily
from hilo.errors import BusyError, HiloError
from hilo.home import database, locks
from hilo.home.database import upgrade_copies, upgrades
from hilo.home.layout import Home
from tests.support.cli import hilo


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    known = dict(upgrades.migrations())
    monkeypatch.setattr(upgrades, "migrations", lambda: known)

    def add(name, text):
        (file := tmp_path / name).write_text(text)
        known[f"zzz/{file.stem}"] = file

    return add


def tables(file):
    with closing(sqlite3.connect(file)) as db:
        return {name for (name,) in db.execute("SELECT name FROM sqlite_master")}


def test_python_and_sql_run_in_order_after_a_copy(home, add_migration):
    assert upgrade_copies.all_files(home) == []
    add_migration("003_c.sql", "UPDATE more SET x = x || ';c'; -- a remark; with a semicolon")
    add_migration("002_b.py", "def migrate(db):\n    db.execute(\"UPDATE more SET x = x || 'b'\")")
    add_migration("001_a.sql", "CREATE TABLE more (x); INSERT INTO more VALUES ('a');")
    with database.connect(home) as db:
        assert db.execute("SELECT x FROM more").fetchone()[0] == "ab;c"
        assert "zzz/002_b" in upgrades.applied(db)
    (copy,) = upgrade_copies.all_files(home)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert tables(copy) == tables(home.database_file) - {"more"}


@pytest.mark.parametrize("line", ["db.executescript('SELECT 1')", "db.commit()", "db.execute('nonsense')"])
def test_a_python_migration_cannot_leave_half_an_upgrade(home, add_migration, line):
    add_migration("001_a.py", f"def migrate(db):\n    db.execute('CREATE TABLE more (x)')\n    {line}")
    with pytest.raises(HiloError), database.connect(home):
        pass
    assert "more" not in tables(home.database_file)
    assert upgrade_copies.all_files(home) == []


def test_the_file_shrinks_when_much_of_it_is_free(home, db, add_migration):
    db.execute("CREATE TABLE big AS SELECT zeroblob(2000000)")
    add_migration("001_a.sql", "DROP TABLE big")
    with database.connect(home):
        assert home.database_file.stat().st_size < 1_000_000


def test_a_hurried_caller_does_not_wait_for_another_upgrade(home, add_migration):
    add_migration("001_a.sql", "CREATE TABLE more (x)")
    with locks.hold(home.lock_file("migrate"), "upgrading"), pytest.raises(BusyError), database.connect(home, 0):
        pass


def test_a_hooks_alarm_and_short_wait_are_off_while_it_upgrades(home, add_migration):
    seen = "CREATE TABLE seen AS SELECT {signal.alarm(0)}, timeout FROM pragma_busy_timeout"
    add_migration("001_a.py", f"import signal\ndef migrate(db):\n    db.execute(f'{seen}')")
    before = signal.alarm(900)
    with database.connect(home, wait=0.2) as db:
        assert signal.alarm(before) > 800
        assert tuple(db.execute("SELECT * FROM seen").fetchone()) == (0, 60_000)
        assert db.execute("PRAGMA busy_timeout").fetchone()[0] == 200


def test_an_older_backup_restores_over_a_home_that_has_a_copy(agent, home, add_migration):
    archive = hilo("backup", "--json").json["archive"]
    add_migration("001_a.sql", "CREATE TABLE more (x)")
    hilo("status")
    old_home = Home(Path(hilo("restore", archive, "--yes", "--json").json["old_home"]))
    assert "more" in tables(home.database_file)
    assert [len(upgrade_copies.all_files(it)) for it in (old_home, home)] == [1, 0]


@pytest.mark.parametrize("tidy", [lambda home: hilo("capture"), take_daily], ids=["capture", "daily backup"])
def test_a_copy_goes_after_two_weeks(agent, home, add_migration, set_clock, tidy):
    add_migration("001_a.sql", "CREATE TABLE more (x)")
    for day, copies in (("01", 1), ("14", 1), ("16", 0)):
        set_clock(f"2030-01-{day}T00:00:00Z")
        tidy(home)
        assert len(upgrade_copies.all_files(home)) == copies


def test_a_disk_without_room_for_the_copy_is_refused_at_once(home, add_migration, monkeypatch):
    add_migration("001_a.sql", "CREATE TABLE more (x)")
    usage = shutil.disk_usage(home.root)._replace(free=1_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "has room for 1,000" in hilo("status", code=1).err
    assert "more" not in tables(home.database_file)
