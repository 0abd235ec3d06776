"""A kill or a full disk at each step of a backup and of a restore."""

import errno
import itertools
import os
import resource
import shutil
import signal

import pytest

from hilo.actions.agents.keys import set_key
from hilo.actions.backup import new_file, swap
from hilo.actions.backup.restoration import check, restore
from hilo.actions.backup.take import back_up
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.backup_copies import archives
from hilo.home.layout import Home
from hilo.memory.history import ledger
from hilo.memory.tree import Tree
from tests.support.homes import write_notes

STEPS = [(os, name) for name in ("fsync", "rename", "replace", "link", "mkdir", "unlink", "rmdir", "utime")]


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def in_child(work):
    """Its exit code: 0 done, 1 a failure that the user is told of, 2 a traceback, below 0 killed."""
    if not (child := os.fork()):
        code = 2
        try:
            code = work() or 0
        except (HiloError, OSError):
            code = 1
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def cut_off(work, step, fault):
    """Says whether the work got as far as this step."""

    def faulty():
        calls = itertools.count()

        def before(real):
            return lambda *given, **named: (next(calls) == step and fault()) or real(*given, **named)

        for module, name in [*STEPS, (swap, "exchange")]:
            setattr(module, name, before(getattr(module, name)))
        work()
        return 3 if next(calls) <= step else 0

    code = in_child(faulty)
    assert code != 2
    return code != 3


def check_archives(home):
    for file in archives(home):
        with file.open("rb") as source:
            assert check(source).agents == ["scout"]


@pytest.mark.parametrize("nameless", [True, False])
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_backup_is_whole_or_absent(home, tree, monkeypatch, fault, nameless):
    write_notes(tree, {"a.md": "one"})
    if not nameless:
        monkeypatch.setattr(new_file, "_open_nameless", lambda _: None)
    back_up(home)
    names, step = set(home.root.iterdir()), 0
    while cut_off(lambda: back_up(home), step, fault):
        if nameless and hasattr(os, "O_TMPFILE"):
            assert sorted((home.root / "backups").iterdir()) == archives(home)
        assert not any(file.stat().st_size for file in set(home.root.iterdir()) - names)
        step += 1
    assert step > 5
    check_archives(home)
    assert (sorted((home.root / "backups").iterdir()), set(home.root.iterdir())) == (archives(home), names)


@pytest.mark.parametrize("room", [10_000, 100_000, 900_000, 1_003_000])
def test_a_backup_that_runs_out_of_room_leaves_nothing(home, tree, room):
    write_notes(tree, {"noise.bin": os.urandom(1_000_000)})
    names = set(home.root.iterdir())

    def cramped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        back_up(home)

    assert in_child(cramped) == 1
    assert archives(home) == []
    with database.connect(home) as db, database.transaction(db):
        ledger.forget_tree(db, tree.id)  # the next writer clears SQLite's own journal
    assert (list((home.root / "backups").iterdir()), set(home.root.iterdir())) == ([], names)


def state(root):
    tree = Tree(root / "agents/scout")
    with database.connect(Home(root)) as db:
        notes = {tree.read("a.md"), tree.read("b.md"), *ledger.known_notes(db, tree).values()}
    return notes, (root / "keys/SOME_KEY").read_text(), len(list(root.glob("backups/*")))


@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_restore_leaves_the_old_home_or_the_new(home, tree, tmp_path, fault):
    set_key(home, "SOME_KEY", "dummy")
    write_notes(tree, {"a.md": "archived", "b.md": "archived"})
    file = back_up(home).archive
    write_notes(tree, {"a.md": "present", "b.md": "present"})
    back_up(home)
    old, new = (({text}, "dummy", 2) for text in ("present", "archived"))
    target, outcomes = tmp_path / "user" / "home", []

    def work():
        with file.open("rb") as source:
            restore(source, Home(target), agree=lambda _: None)

    for step in itertools.count():
        shutil.rmtree(target.parent, ignore_errors=True)
        shutil.copytree(home.root, target)
        if not cut_off(work, step, fault):
            break
        outcomes.append(state(target))
        with swap.staged(Home(target)):  # as the next restore begins
            pass
        aside = [state(folder) for folder in target.parent.iterdir() if folder != target]
        assert (outcomes[-1], aside) in ((old, []), (new, [old]))
    assert old in outcomes
    assert new in outcomes
