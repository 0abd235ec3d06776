import pytest

from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import upgrades
from tests.support.cli import hilo


def test_a_later_migration_runs_once_and_whole(home, db, tmp_path, monkeypatch):
    step = tmp_path / "002_more.sql"
    known = upgrades.migrations() | {"zzz/002_more": step}
    monkeypatch.setattr(upgrades, "migrations", lambda: known)
    step.write_text("CREATE TABLE more (x); INSERT INTO nowhere VALUES (1);")
    with pytest.raises(HiloError), database.connect(home):
        pass
    step.write_text("CREATE TABLE more (x); INSERT INTO more VALUES (1);")
    for _ in range(2):
        with database.connect(home) as migrated:
            assert migrated.execute("SELECT count(*) FROM more").fetchone()[0] == 1


def test_migrations_that_are_due_together_are_applied_together(home, db, tmp_path, monkeypatch):
    first, second = tmp_path / "002_more.sql", tmp_path / "003_most.sql"
    known = upgrades.migrations() | {"zzz/002_more": first, "zzz/003_most": second}
    monkeypatch.setattr(upgrades, "migrations", lambda: known)
    first.write_text("CREATE TABLE more (x) -- with no semicolon or line end")
    second.write_text("INSERT INTO nowhere VALUES (1);")
    with pytest.raises(HiloError), database.connect(home):
        pass
    assert not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'more'").fetchone()
    second.write_text("INSERT INTO more VALUES (1);")
    with database.connect(home) as migrated:
        assert migrated.execute("SELECT count(*) FROM more").fetchone()[0] == 1


def test_a_newer_home_is_refused(agent, db):
    db.execute("INSERT INTO migrations VALUES ('future/001_x')")
    assert "newer Hilo" in hilo("status", code=1).err


def test_a_damaged_database_gets_one_line(agent, home):
    home.database_file.write_bytes(b"not a database" * 100)
    assert hilo("capture", code=1).err.startswith(f"error: Cannot use {home.database_file}")
