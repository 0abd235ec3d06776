"""A kill or a full disk at each write, sync, rename and deletion. CI takes a sample; `make stress` takes them all."""

import os
import random
import shutil
import signal
from contextlib import closing
from dataclasses import dataclass

import pytest

from hilo.home import database
from hilo.index.snapshot import Snapshot
from tests.support import syscalls
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.effort import STRESS
from tests.support.embeddings import EmbeddingServer
from tests.support.homes import make_agent, write_notes
from tests.support.turns import notes_of

SAMPLE = 3
FIRST_NIGHT = ("My accountant is Priya Raman.", "I prefer short answers.")
SECOND_NIGHT = (
    "Remember that the kiln key hangs in the shed.",
    "We decided to use Postgres.",
    "I prefer metric.",
)


@dataclass(frozen=True)
class State:
    notes: dict
    messages: list
    covered: list
    handovers: list
    indexed: list


def state_of(agent):
    """As the next reader finds it. Search has to agree with the files and messages, whatever the indexes hold."""
    found = hilo("search", '"kiln"', "--json").json
    hits = found["hits"]
    notes = notes_of(agent.tree)
    assert {it["path"] for it in hits if "kiln" in it["text"]} == {it for it in notes if b"kiln" in notes[it]}
    with database.connect(agent.home) as db, closing(Snapshot.open(agent.tree)) as snapshot:
        assert [it.execute("PRAGMA integrity_check").fetchone()[0] for it in (db, snapshot.db)] == ["ok", "ok"]
        said = [it for it in column(db, "SELECT text FROM messages") if "kiln" in it]
        is_forgotten = column(db, "SELECT id FROM forgettings WHERE active")
        assert any("kiln" in it["text"] for it in found["conversations"]) == bool(said and not is_forgotten)
        return State(
            notes,
            column(db, "SELECT text FROM messages"),
            column(db, "SELECT text FROM messages WHERE state = 'covered'"),
            column(db, "SELECT text FROM handovers WHERE state = 'live'"),
            column(snapshot.db, "SELECT text FROM passages"),
        )


def column(db, query):
    return sorted(value for (value,) in db.execute(query))


def capture(agent):
    say(agent, *SECOND_NIGHT, *(f"Filler {n}. " * 60 for n in range(40)))
    return ["capture"]


def publish(agent):
    say(agent, *SECOND_NIGHT, conversation="c2")
    return ["consolidate"]


def undo(agent):
    return ["undo", hilo(*publish(agent), "--json").json["run"], "--requeue"]


def forget(agent):
    hilo(*publish(agent))
    return ["forget", "the kiln key hangs in the shed"]


def remove(agent):
    hilo(*publish(agent))
    return ["conversation", "remove", "c2", "--yes"]


def snapshot(agent):
    write_notes(agent.tree, {"a.md": "- The kiln is cold.\n", "b/c.md": "- Clay is in the cellar.\n"})
    return ["index"]


def restore(agent):
    archive = hilo("backup", "--out", agent.home.root.parent / "archives", "--json").json["archive"]
    hilo(*publish(agent))
    return ["restore", archive, "--yes"]


@pytest.fixture
def agent(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    with EmbeddingServer() as server:
        agent = make_agent(home, connection="extractive", **server.settings)
        say(agent, *FIRST_NIGHT)
        hilo("consolidate")
        yield agent


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("fault", [syscalls.kill, syscalls.full_once, syscalls.full_from_then_on])
@pytest.mark.parametrize("prepare", [capture, publish, undo, forget, remove, snapshot, restore])
def test_all_old_or_all_new_and_a_second_try_finishes(agent, tmp_path, prepare, fault):
    command, user = prepare(agent), agent.home.root.parent
    old = state_of(agent)
    shutil.copytree(user, tmp_path / "before")

    def run(injections=()):
        shutil.rmtree(user)
        shutil.copytree(tmp_path / "before", user)
        os.chdir(user)
        code, calls = syscalls.traced(command, tmp_path / "trace", injections)
        if not Snapshot.open(agent.tree) and prepare is restore:
            hilo("index")  # an archive holds none
        return code, calls

    try:
        code, calls = run()
    except PermissionError as error:
        pytest.skip(str(error))
    new = state_of(agent)
    assert code == 0 and new != old
    steps = range(len(calls)) if STRESS else random.Random(fault.__name__).sample(range(len(calls)), SAMPLE)
    injected = 0
    for step in steps:
        code, _ = run(fault(calls, step))
        injected += code == -signal.SIGKILL or "(INJECTED)" in (tmp_path / "trace").read_text()
        assert code in (0, 1, -signal.SIGKILL)
        found = state_of(agent)
        assert [name for name, it in vars(found).items() if it not in (getattr(old, name), getattr(new, name))] == []
        if prepare is publish:
            assert (found.covered, found.handovers) == (old.covered, old.handovers) or found.notes == new.notes
        elif prepare is remove:
            assert found in (old, new)
        elif old.notes != new.notes:
            whole = old if found.notes == old.notes else new
            assert (found.covered, found.handovers) == (whole.covered, whole.handovers)
        if code == 0:
            assert (found.notes, found.messages, found.covered) == (new.notes, new.messages, new.covered)
        if found != new:
            hilo(*command)
        if prepare is restore:
            hilo("index")
        assert state_of(agent) == new
    assert injected
    print(f"{injected} faults")
