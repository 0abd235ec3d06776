"""A kill or a full disk at each step of upgrading a released home. CI takes a sample; `make stress` takes them all."""

import random
import re
import shutil
import signal
import sqlite3
import tarfile
from contextlib import closing

import pytest

from hilo.home.database import upgrade_copies, upgrades
from hilo.home.layout import Home
from tests.compatibility.record import HOMES
from tests.support import syscalls
from tests.support.cli import hilo
from tests.support.effort import STRESS

SAMPLE = 4
COMMAND = ["source", "list"]
# Whatever else is due, this one rewrites rows and frees enough pages for a VACUUM.
LAST_MIGRATION = """
def migrate(db):
    db.execute("UPDATE messages SET text = text || '!'")
    db.execute("CREATE TABLE spare AS SELECT zeroblob(200000)")
    db.execute("DROP TABLE spare")
"""

pytestmark = pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        # Blocks' stamps are random by design, and a notice is taken after the upgrade, when it is shown.
        kept = (line for line in db.iterdump() if not line.startswith('INSERT INTO "upgrade_notices"'))
        # VACUUM puts triggers after indexes.
        return sorted(re.sub(r'(INTO "message_blocks" VALUES\(\d+),.*', r"\1", line) for line in kept)


@pytest.fixture
def home(tmp_path, monkeypatch):
    with tarfile.open(HOMES / "0.1.0.tar.gz") as fixture:
        fixture.extractall(tmp_path, filter="data")
    (last := tmp_path / "001_last.py").write_text(LAST_MIGRATION)
    known = upgrades.migrations() | {"zzz/001_last": last}
    monkeypatch.setattr(upgrades, "migrations", lambda: known)
    return Home.locate()


def upgrade(home, tmp_path, injections=(), afresh=True):
    if afresh:
        shutil.rmtree(home.root, ignore_errors=True)
        shutil.copytree(tmp_path / "home", home.root)
    try:
        return syscalls.traced(COMMAND, tmp_path / "trace", injections)
    except PermissionError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("fault", [syscalls.kill, syscalls.full_once, syscalls.full_from_then_on])
def test_all_old_or_all_new_with_a_whole_copy(home, tmp_path, set_clock, fault):
    set_clock("2030-01-01T00:00:00Z")
    old = contents(tmp_path / "home" / "org.sqlite3")
    code, calls = upgrade(home, tmp_path)
    new = contents(home.database_file)
    assert code == 0 and new != old
    steps = range(len(calls)) if STRESS else random.Random(fault.__name__).sample(range(len(calls)), SAMPLE)
    injected = 0
    for step in steps:
        code, _ = upgrade(home, tmp_path, fault(calls, step))
        injected += code == -signal.SIGKILL or "(INJECTED)" in (tmp_path / "trace").read_text()
        assert code in (0, 1, -signal.SIGKILL)
        assert contents(home.database_file) in ((new,) if code == 0 else (old, new))
        assert all(contents(copy) == old for copy in upgrade_copies.whole_copies(home))
        hilo(*COMMAND)
        assert contents(home.database_file) == new
        assert list(map(contents, upgrade_copies.all_files(home))) == [old]
    assert injected
    print(f"{injected} faults")


def test_repeated_kills_do_not_pile_up_copies(home, tmp_path):
    _, calls = upgrade(home, tmp_path)
    after_the_copy = calls.index("fsync", next(step for step, call in enumerate(calls) if call.startswith("rename")))
    for attempt in range(3):
        code, _ = upgrade(home, tmp_path, syscalls.kill(calls, after_the_copy), afresh=not attempt)
        assert code == -signal.SIGKILL
        assert len(upgrade_copies.all_files(home)) == 1
