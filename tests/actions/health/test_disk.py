import os
import shutil

import pytest

from hilo.home import database
from tests.support import syscalls
from tests.support.cli import hilo
from tests.support.conversations import say


def test_a_capture_that_finds_no_room_stands_until_one_succeeds(agent, monkeypatch):
    say(agent, *(f"Filler {n}. " * 200 for n in range(20)))
    checked = database._checked_migrations
    with monkeypatch.context() as full:
        full.setattr(
            database,
            "_checked_migrations",
            lambda home, db: (db.execute("PRAGMA max_page_count = 1").fetchall(), checked(home, db))[1],
        )
        hilo("capture", code=1)
        for _ in range(2):
            assert "disk is full" in hilo("status", code=1).out
    hilo("capture")
    hilo("status")


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_so_does_one_that_cannot_write_a_single_byte(agent, tmp_path):
    say(agent, "My accountant is Priya Raman.")
    try:
        code, _ = syscalls.traced(["capture"], tmp_path / "trace", ["write,pwrite64:error=ENOSPC"])
    except PermissionError as error:
        pytest.skip(str(error))
    assert code == 1
    assert "disk is full" in hilo("status", code=1).out


@pytest.mark.parametrize(
    ("blocks", "free_blocks", "files", "free_files", "code"), [(9, 0, 9, 9, 1), (9**9, 9**9, 9, 0, 1), (0, 0, 0, 0, 0)]
)
def test_status_looks_at_the_disk_itself(agent, monkeypatch, blocks, free_blocks, files, free_files, code):
    disk = os.statvfs_result((4096, 4096, blocks, free_blocks, free_blocks, files, free_files, free_files, 0, 255))
    monkeypatch.setattr(os, "statvfs", lambda path: disk)
    assert ("is full" in hilo("status", code=code).out) == bool(code)
