"""Sixteen processes at once on one agent."""

import multiprocessing

from hilo.actions.notes.search import search
from hilo.home import database
from hilo.memory import revisions
from hilo.memory.changes import Change, Draft
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say, transcript_of
from tests.support.effort import STRESS
from tests.support.homes import make_agent, write_notes
from tests.support.turns import notes_of

ROUNDS = 60 if STRESS else 4


def talk(agent, word):
    say(agent, f"Remember that {word}a is {word}b.", conversation=word[:3])
    hilo("capture")


def write(agent, word):
    with database.connect(agent.home) as db, revisions.writing(agent.home, db, [agent.tree.id]) as trees:
        before = agent.tree.read_exact("shared.md")
        change = Change(agent.tree.id, "shared.md", before, f"{before}- {word}\n")
        revisions.commit(db, trees, Draft("consolidation", word, [change]))


def look(agent, _):
    assert search(View(agent), "kiln").hits[0].text == "- The kiln is cold."


def consolidate(*_):
    assert hilo("consolidate", "--json").json["errors"] == []


def index(*_):
    hilo("index")


def keep_doing(job, agent, number, together):
    together.wait()
    for turn in range(ROUNDS):
        job(agent, f"w{number:02}x{turn:03}")


def test_no_process_is_locked_out_and_no_update_is_lost(home):
    agent = make_agent(home, connection="extractive", semantic=False)
    write_notes(agent.tree, {"shared.md": "- The kiln is cold.\n"})
    transcript_of(agent)
    hilo("index")
    jobs, fork = [*[talk] * 5, *[write] * 5, *[look] * 4, consolidate, index], multiprocessing.get_context("fork")
    together = fork.Barrier(len(jobs))
    processes = [fork.Process(target=keep_doing, args=(job, agent, n, together)) for n, job in enumerate(jobs)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 16

    consolidate()
    text = b"".join(notes_of(agent.tree).values()).decode()
    said, written = (
        [f"w{n:02}x{turn:03}" for n in some for turn in range(ROUNDS)] for some in (range(5), range(5, 10))
    )
    assert [word for word in said if text.count(f"{word}b") != 1] == []
    assert [word for word in written if text.count(f"- {word}\n") != 1] == []
    with database.connect(home) as db:
        assert db.execute("SELECT count(*) FROM messages").fetchone()[0] == len(said)
