"""CPU time of forgetting in a large note, and of capture and a night in a home with many forgettings."""

import itertools
import os
import random
import string
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from hilo.actions.agents.home_setup import init_home
from hilo.actions.history.forget import forget
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.changes import FORGET, Draft
from hilo.memory.history import ledger
from hilo.memory.view import View
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes

NOTE_BYTES = (263_000, 2_630_000)
FORGETTINGS = (0, 200, 2_000)
MESSAGES = 200


def sentences(seed):
    """From one vocabulary, so that forgotten sentences and messages begin alike and share words."""
    vocabulary, chance = random.Random(0), random.Random(seed)
    words = ["".join(vocabulary.choices(string.ascii_lowercase, k=6)) for _ in range(3_000)]
    while True:
        yield f"We decided to use {' '.join(chance.choices(words, k=6))}."


@contextmanager
def new_agent():
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, HOME=folder, HILO_HOME=f"{folder}/home"):
        init_home(home := Home.locate(Path(folder, "home")))
        yield make_agent(home, semantic=False, connection="extractive", batch_chars=4_000, batch_limit=100)


def seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def forget_in_note(size, target, between):
    with new_agent() as agent:
        said = list(itertools.islice(sentences("note"), size // 62))
        write_notes(agent.tree, {"a.md": f"- {between.join(said)}\n"})
        hilo("log")
        return seconds(forget, View(agent), target or said[len(said) // 2])


def capture_and_night(forgettings):
    with new_agent() as agent:
        # Each leaves the rows of a forget: a sentence, a short line of a note, and a short quote of a message.
        with database.connect(agent.home) as db, database.transaction(db):
            for number, sentence in zip(range(1, forgettings + 1), sentences("forgotten"), strict=False):
                revision = ledger.record(db, Draft(FORGET, "", [], owner=agent.tree.id))
                ledger.mark_applied(db, revision)
                db.execute("INSERT INTO forgettings VALUES (?, ?, ?, 1)", (number, agent.tree.id, revision))
                short = sentence.split()[-1]
                rows = [(sentence, None, None), (short, f"note{number % 50}.md", None), (short, None, 10**6 + number)]
                db.executemany("INSERT INTO forgotten_phrases VALUES (?, ?, ?, ?)", [(number, *it) for it in rows])
        said = sentences("messages")
        for number in range(MESSAGES):
            say(agent, " ".join(itertools.islice(said, 3)), conversation=f"c{number // 10}")
        return seconds(hilo, "capture"), seconds(hilo, "consolidate")


def main():
    capture_and_night(1)  # so that no figure includes the imports
    print(f"| Forget | {' | '.join(f'{size:,} bytes' for size in NOTE_BYTES)} |\n|---|---|---|")
    for name, target, between in (
        ("One sentence", None, "\n- "),
        ("One sentence of a note that is one paragraph", None, " "),
        ("Words that every line holds", "decided to use", "\n- "),
        ("The whole note", "a.md", "\n- "),
    ):
        figures = (f"{forget_in_note(size, target, between):.2f} s" for size in NOTE_BYTES)
        print(f"| {name} | {' | '.join(figures)} |", flush=True)
    print(f"\n| Forgettings | Capture of {MESSAGES} messages | Their night, with no model |\n|---|---|---|")
    for forgettings in FORGETTINGS:
        print("| {:,} | {:.2f} s | {:.2f} s |".format(forgettings, *capture_and_night(forgettings)), flush=True)
