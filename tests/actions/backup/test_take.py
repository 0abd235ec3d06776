"""Taking backups: what they hold, that they are consistent, the daily round and the owner's command."""

import io
import json
import os
import shlex
import sqlite3
import subprocess
import sys
import tarfile
import threading
import tracemalloc
from contextlib import closing

import pytest

from hilo.actions.agents.home_setup import set_node_settings
from hilo.actions.agents.keys import set_key
from hilo.actions.backup import archive, command, outcomes
from hilo.actions.backup.daily import take_daily
from hilo.actions.backup.outcomes import current_failure, last_daily_attempt
from hilo.actions.backup.restoration import restore
from hilo.actions.backup.take import back_up
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.backup_copies import archives
from hilo.home.layout import Home
from hilo.memory import revisions
from hilo.memory.changes import Change, Draft
from hilo.memory.history import ledger
from hilo.memory.tree import Tree
from tests.support.homes import write_notes

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5"


def members(file):
    with tarfile.open(file) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def restored(file, place):
    with file.open("rb") as source:
        restore(source, Home(place), agree=pytest.fail)
    return Home(place)


def use_command(home, script, *arguments):
    set_node_settings(home, {"backup_command": shlex.join([sys.executable, "-c", script, *arguments])})


def test_trees_come_back_exactly_and_machine_files_stay_out(home, tree, tmp_path):
    notes = {
        "a.md": b"\xef\xbb\xbfone\r\n",
        "pictures/plan.png": bytes(range(256)),
        ".git/HEAD": b"ref",
        "runtime/about.md": b"a category",
        "empty.md": b"",
        f"{'long' * 50}/ñ 日本\n\\.md": b"odd",
    }
    if sys.platform == "linux":
        notes[os.fsdecode(b"caf\xe9.txt")] = b"latin"
    write_notes(tree, notes)
    (tree.memory / "later").mkdir()
    os.utime(tree.memory / "a.md", ns=(0, 1_234_567_890_123_456_789))
    (tree.memory / ".git/HEAD").chmod(0o755)
    shared = ["identity/voice.md", "workspaces/shop/memory/w.md", "users/ana/memory/u.md"]
    local = ["agents/scout/runtime/x", "users/ana/runtime/x", "logs/daemon.log", "daemon.pid", "service", "backups/x"]
    for path in shared + local:
        (home.root / path).parent.mkdir(parents=True, exist_ok=True)
        (home.root / path).write_text("text")
    set_key(home, "SOME_KEY", "dummy-value")

    taken = back_up(home)

    own = ["manifest.json", "config.yaml", "org.sqlite3", "agents/scout/agent.yaml"]
    assert set(members(taken.archive)) == {*own, *shared, *(f"agents/scout/memory/{path}" for path in notes)}
    assert (taken.warnings, taken.archive.stat().st_mode & 0o777) == ([], 0o600)
    memory = restored(taken.archive, tmp_path / "new").root / "agents/scout/memory"
    assert {path: (memory / path).read_bytes() for path in notes} == notes
    assert (memory / "a.md").stat().st_mtime_ns == 1_234_567_890_123_456_789
    assert [(memory / path).stat().st_mode & 0o777 for path in ("a.md", ".git/HEAD", "later")] == [0o600, 0o700, 0o700]


def test_links_pipes_and_strangers_are_named(home, tree, tmp_path):
    (tmp_path / "outside.md").write_text("private")
    (tree.memory / "link.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(tree.memory / "pipe")
    (home.root / "todo.txt").touch()
    taken = back_up(home)
    assert [it.split()[0] for it in taken.warnings] == [
        "todo.txt",
        "agents/scout/memory/link.md",
        "agents/scout/memory/pipe",
    ]
    held = members(taken.archive)
    assert json.loads(held["manifest.json"])["remarks"] == taken.warnings
    assert not [name for name in held if "memory" in name]


def test_a_linked_memory_folder_is_taken_and_its_absence_fails(home, tree, tmp_path):
    write_notes(tree, {"a.md": "one"})
    tree.memory.rename(tmp_path / "vault")
    tree.memory.symlink_to(tmp_path / "vault")
    taken = back_up(home)
    assert members(taken.archive)["agents/scout/memory/a.md"] == b"one"
    assert "restored as a copy" in taken.warnings[0]
    with pytest.raises(HiloError, match="itself backed up"):
        back_up(home, tmp_path / "vault" / "copies")
    (tmp_path / "vault").rename(tmp_path / "unmounted")
    with pytest.raises(HiloError, match="agents/scout/memory"):
        back_up(home)


@pytest.mark.parametrize("written", ["notify: {0} PAGER\n", "\ufeff# was {0}\r\nNotify:\r\n  - {0}\r\n  - PAGER\r\n"])
def test_notify_urls_stay_out(home, written):
    home.config_file.write_bytes(written.format("json://127.0.0.1:9/hunter2token").encode())
    before = home.config_file.read_bytes()
    taken = back_up(home)
    held = members(taken.archive)
    assert b"hunter2token" not in b"".join(held.values())
    assert b"PAGER" in held["config.yaml"]
    assert "hilo key set" in taken.warnings[0]
    assert home.config_file.read_bytes() == before


def test_a_credential_in_a_note_is_kept_and_named(home, tree):
    write_notes(tree, {"a.png": b"1234", "b.md": f"# Deploy\nuse {TOKEN}\n"})
    taken = back_up(home)
    assert TOKEN.encode() in members(taken.archive)["agents/scout/memory/b.md"]
    assert "agents/scout/memory/b.md:2" in taken.warnings[0]
    assert TOKEN not in taken.warnings[0]


def test_an_unfinished_revision_is_recovered_first(home, db, tree):
    with database.transaction(db):
        ledger.record(db, Draft("test", "", [Change(tree.id, "a.md", None, "new\n")]))
    assert members(back_up(home).archive)["agents/scout/memory/a.md"] == b"new\n"


def test_notes_and_database_agree_beside_a_writer(home, tree, tmp_path):
    trees, stop = [tree.id, "workspaces/shop"], threading.Event()

    def write():
        with database.connect(home) as db:
            before = None
            while not stop.wait(0.02):
                after = f"{before or ''}line\n"
                revisions.publish(home, db, Draft("test", "", [Change(it, "a.md", before, after) for it in trees]))
                before = after

    writer = threading.Thread(target=write)
    writer.start()
    try:
        taken = [back_up(home).archive for _ in range(10)]
    finally:
        stop.set()
        writer.join()
    seen = set()
    for number, file in enumerate(taken):
        new = restored(file, tmp_path / str(number))
        with database.connect(new) as db:
            revisions.recover(new, db, trees)
            copies = [Tree(new.root / it) for it in trees]
            texts = {text for it in copies for text in (it.read("a.md"), ledger.known_notes(db, it).get("a.md"))}
        assert len(texts) == 1
        seen |= texts
    assert len(seen) > 1


def test_a_large_file_is_streamed(home, tree, tmp_path):
    with (tree.memory / "film.bin").open("wb") as film:
        film.truncate(48 << 20)
    tracemalloc.start()
    new = restored(back_up(home).archive, tmp_path / "new")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (new.root / "agents/scout/memory/film.bin").stat().st_size == 48 << 20
    assert peak < 24 << 20


def test_an_archive_that_reads_back_wrong_is_not_kept(home, monkeypatch):
    def pack_short(snapshot, out, pack=archive.pack):
        pack(snapshot, whole := io.BytesIO())
        out.write(whole.getvalue()[:-4])

    monkeypatch.setattr(archive, "pack", pack_short)
    with pytest.raises(HiloError, match="did not read back"):
        back_up(home)
    assert list((home.root / "backups").iterdir()) == []


def test_a_damaged_database_rotates_nothing_out(home):
    set_node_settings(home, {"backups_kept": 1})
    take_daily(home)
    good = archives(home)
    with closing(sqlite3.connect(home.database_file)) as db:
        db.executescript(
            "CREATE TABLE t (a); INSERT INTO t VALUES (NULL); PRAGMA writable_schema = ON;"
            "UPDATE sqlite_master SET sql = 'CREATE TABLE t (a NOT NULL)' WHERE name = 't'"
        )
    assert "is damaged" in take_daily(home)
    assert archives(home) == good


def test_only_dailies_rotate(home, db, set_clock, tmp_path):
    set_node_settings(home, {"backups_kept": 2})
    assert last_daily_attempt(db) == ""
    by_hand = [back_up(home).archive, back_up(home).archive, back_up(home, tmp_path / "a" / "b").archive]
    for day in ("03", "04", "05", "01"):
        set_clock(f"2026-03-{day}T04:00:00Z")
        assert take_daily(home).startswith("wrote ")
    dailies = [home.root / f"backups/hilo-daily-202603{day}T040000Z.tar.gz" for day in ("01", "05")]
    assert archives(home) == sorted(by_hand + dailies)
    assert last_daily_attempt(db) == "2026-03-01T04:00:00.000+00:00"
    by_hand.pop().unlink()
    assert archives(home) == sorted(by_hand + dailies)


def test_none_kept_means_none_taken(home, db):
    set_node_settings(home, {"backups_kept": 0})
    assert "took none" in take_daily(home)
    assert (archives(home), current_failure(db)) == ([], None)


def test_a_failure_stands_until_a_success(home, db):
    (home.root / "backups").rmdir()
    (home.root / "backups").touch()
    assert take_daily(home) == current_failure(db)
    assert "backups" in current_failure(db)
    assert last_daily_attempt(db)
    (home.root / "backups").unlink()
    back_up(home)
    assert current_failure(db) is None


def test_a_killed_daily_backup_becomes_a_failure(home, db, set_clock):
    set_clock("2026-03-01T04:00:00Z")
    outcomes.note_daily_start(db)
    assert current_failure(db) is None
    set_clock("2026-03-01T07:00:00Z")
    assert "cut off" in current_failure(db)
    back_up(home)
    assert current_failure(db) is None


def test_the_command_gets_plain_words_and_the_archive_last(home, tmp_path):
    script = "import sys, json; print('x' * 999999); json.dump(sys.argv[2:], open(sys.argv[1], 'w'))"
    use_command(home, script, str(tmp_path / "got"), "$HOME; two words", "~/far")
    taken = back_up(home, tmp_path / "a $(b)")
    expected = ["$HOME; two words", f"{os.environ['HOME']}/far", str(taken.archive)]
    assert (json.loads((tmp_path / "got").read_text()), taken.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("no-such-program", "No such file"),
        ("cp 'open", "no closing quotation"),
        ("cat | cat", "no shell"),
        (f"sh -c 'echo refused {TOKEN} >&2; exit 3'", "status 3: refused"),
    ],
)
def test_a_failed_command_is_a_standing_warning(home, db, line, told):
    set_node_settings(home, {"backup_command": line})
    logged = take_daily(home)
    assert logged.startswith("wrote ")
    assert told in logged
    assert told in current_failure(db)
    assert TOKEN not in logged
    set_node_settings(home, {"backup_command": "true"})
    take_daily(home)
    assert current_failure(db) is None


def test_the_command_has_a_time_limit(home, monkeypatch):
    monkeypatch.setattr(command, "TIME_LIMIT_SECONDS", 0.3)
    use_command(home, "import time; time.sleep(60)")
    assert "was stopped after" in back_up(home).warnings[0]


def test_importing_the_package_is_light():
    script = "import sys, hilo.actions.backup; print({'tarfile', 'gzip', 'psutil'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
