"""Wiping the unused bytes of the database file."""

import random

import pytest

from hilo.actions.purge import pages
from hilo.home import database

pytestmark = pytest.mark.agent(semantic=False)


@pytest.fixture
def littered(home, db):
    """Rows of all sizes, of which some were deleted and left their bytes in gaps, freed cells and free pages."""
    chance = random.Random(1)
    db.executescript("PRAGMA secure_delete = OFF; CREATE TABLE t (a, b); CREATE INDEX by_b ON t (b)")
    with database.transaction(db):
        for number in range(600):
            word = chance.choice(["kept", "zorblax"])
            db.execute("INSERT INTO t VALUES (?, ?)", (word, f"{number}{word * chance.choice([1, 30, 2000])}"))
    db.executescript("DELETE FROM t WHERE a = 'zorblax'; PRAGMA secure_delete = ON")
    assert b"zorblax" in home.database_file.read_bytes()


@pytest.mark.parametrize("setting", ["", "PRAGMA page_size = 65536", "PRAGMA auto_vacuum = FULL"])
def test_deleted_bytes_go_and_every_row_stays(home, db, monkeypatch, request, setting):
    monkeypatch.setattr(pages, "_PAGES_PER_TURN", 300)
    db.executescript(f"{setting}; VACUUM")
    request.getfixturevalue("littered")
    before = sorted(db.iterdump())  # VACUUM may put triggers and indexes in another order
    pages.wipe_unused(home, db)
    assert b"zorblax" not in home.database_file.read_bytes()
    with database.connect(home) as fresh:
        assert (fresh.execute("PRAGMA integrity_check").fetchone()[0], sorted(fresh.iterdump())) == ("ok", before)


def test_rows_of_every_length_around_a_pages_limits_stay_whole(home, db):
    db.executescript("PRAGMA page_size = 512; VACUUM; CREATE TABLE t (a); CREATE INDEX by_a ON t (a)")
    rows = [((-7) ** (length % 23) + length * 10**4, "x" * length) for length in range(1_600)]
    with database.transaction(db):
        db.executemany("INSERT OR REPLACE INTO t (rowid, a) VALUES (?, ?)", rows)
    pages.wipe_unused(home, db)
    with database.connect(home) as fresh:
        assert fresh.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert dict(map(tuple, fresh.execute("SELECT rowid, a FROM t"))) == dict(rows)


def test_no_connection_writes_them_back_from_its_cache(home, db, littered):
    with database.connect(home) as other:
        other.execute("SELECT max(a) FROM t").fetchall()
        pages.wipe_unused(home, db)
        other.execute("UPDATE t SET a = 'KEPT'")
    db.execute("UPDATE t SET a = 'kept'")
    assert b"zorblax" not in home.database_file.read_bytes()


def test_readers_are_served_while_pages_are_wiped(home, db, littered, monkeypatch):
    wipe, answers = pages._wipe, []

    def read_meanwhile(*arguments):
        changed = wipe(*arguments)
        with database.connect(home, wait=0) as reader:
            answers.append(reader.execute("PRAGMA integrity_check").fetchone()[0])
        return changed

    monkeypatch.setattr(pages, "_wipe", read_meanwhile)
    pages.wipe_unused(home, db)
    assert answers == ["ok"]
