"""Speed and memory of searching conversations, and the cost of adding a message. MESSAGES lists the sizes.

Messages are generated in LoCoMo's vocabulary, with a rare identifier each, and the queries are its questions. The
passages' vectors are stand-ins; each query is embedded by the real model. Times are CPU time, of all threads.
"""

import os
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from datetime import timedelta
from unittest import mock

import numpy as np

from hilo import clock
from hilo.actions.notes.index import refresh_index
from hilo.capture import messages
from hilo.conversations import index, store, vectors
from hilo.home import database
from hilo.index.local_embedder import LocalEmbedder
from hilo.text.terms import is_function_word
from tests.bench import synthetic
from tests.bench.growth_forgettings import new_agent
from tests.support.homes import make_agent

SIZES = (100_000, 1_000_000)
QUERIES, ADDED, PER_CONVERSATION = 40, 30, 80
# Prints each search's seconds, then its own peak in kB. A child's ru_maxrss would start at its parent's size.
SEARCHING = """
import re, sys, time
from hilo.actions.notes.search import WarmSearchers, search
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.view import View
view, warm = View(Agent.load(Home.open(), "scout")), WarmSearchers()
for query in sys.stdin:
    start = time.process_time()
    assert search(view, query, warm=warm).conversations
    print(time.process_time() - start)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def add_messages(db, agent, sentences, numbers):
    chance, start = random.Random(numbers[0]), clock.now() - timedelta(days=700)
    with database.transaction(db):
        for number in numbers:
            role, most = ("user", 2) if number % 4 == 0 else ("assistant", 8 if number % 4 == 3 else 3)
            text = f"{' '.join(chance.sample(sentences, chance.randint(1, most)))} (job_{chance.randrange(50_000):x})"
            at, conversation = clock.stamp(start + timedelta(minutes=number)), f"c{number // PER_CONVERSATION}"
            entry = messages.Entry(str(number), str(number), conversation, role, text, at, None, None)
            messages.add(db, agent.name, "jsonl", entry, at)


def timed(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def bare_fts5(agent, queries):
    with closing(sqlite3.connect(agent.home.root.parent / "fts5.sqlite3")) as db:
        db.execute("ATTACH ? AS home", (str(agent.home.database_file),))
        with db:
            db.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize=porter)")
            db.execute("INSERT INTO said SELECT text FROM home.messages")

        def search(query):
            terms = " OR ".join(f'"{it}"' for it in re.findall(r"\w+", query.lower()) if not is_function_word(it))
            db.execute("SELECT text FROM said WHERE said MATCH ? ORDER BY rank LIMIT 10", (terms,)).fetchall()

        return [timed(search, query) for query in queries]


def embed_with_stand_ins(agent, queries):
    """Each passage gets some query's vector, blurred, so that every search has close matches to work through."""
    asked, chance = vectors.embedder_of(agent).embed(queries), np.random.default_rng(1)

    def stand_ins(_embedder, texts):
        return chance.choice(asked, len(texts)) + chance.normal(0, 0.07, (len(texts), asked.shape[1]))

    with mock.patch.object(LocalEmbedder, "embed", stand_ins):
        vectors.embed(agent)


def percentiles(seconds):
    return f"{statistics.median(seconds) * 1_000:,.0f} / {statistics.quantiles(seconds, n=20)[-1] * 1_000:,.0f} ms"


def figures(size, sentences, queries):
    with new_agent() as made, database.connect(made.home) as db:
        agent = make_agent(made.home, connection="extractive")
        refresh_index(agent)
        add_messages(db, agent, sentences, range(size))
        yield "Text", f"{db.execute('SELECT sum(length(text)) FROM messages').fetchone()[0] / 1e6:,.0f} MB"
        yield "Indexing all the words", f"{timed(index.refresh, agent):,.0f} s"
        embed_with_stand_ins(agent, queries)
        yield "The index on disk", f"{store.index_file(agent).stat().st_size / 1e6:,.0f} MB"
        child = [sys.executable, "-c", SEARCHING]
        printed = subprocess.run(child, input="\n".join(queries), text=True, stdout=subprocess.PIPE, check=True).stdout
        (cold, *warm, peak), fts5 = map(float, printed.split()), bare_fts5(agent, queries[1:])
        yield "A process's first search", f"{cold:.1f} s"
        yield "Warm search of notes and conversations", percentiles(warm)
        yield "Bare FTS5 query", percentiles(fts5)
        yield "Search ÷ bare FTS5, p50", f"{statistics.median(warm) / statistics.median(fts5):.1f}"
        yield "Peak memory of a searching process", f"{peak * 1024 / 1e6:.0f} MB"

        def add_one(number):
            add_messages(db, agent, sentences, [number])
            index.refresh(agent)

        yield "Storing and indexing one message", percentiles([timed(add_one, size + it) for it in range(ADDED)])
        with database.transaction(db):
            messages.withdraw(db, [size // 2])
        yield "Taking one message out of the index", f"{timed(index.refresh, agent):.1f} s"


def main():
    sizes = [int(it) for it in os.environ.get("MESSAGES", "").split()] or SIZES
    notes, queries = synthetic.notes_and_queries(40_000, QUERIES + 1)
    sentences = [line.partition(": ")[2] for text in notes.values() for line in text.split("\n") if line[:1] == "-"]
    columns = [dict(figures(size, sentences, queries)) for size in sizes]
    print(f"| Messages | {' | '.join(f'{it:,}' for it in sizes)} |\n|---|{'---|' * len(sizes)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")
