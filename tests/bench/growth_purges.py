"""Hooks and search during a purge among many messages, and the CPU time of daily work after many purges.

The larger home needs 1.5 GB of temporary disk space.
"""

import itertools
import os
import random
import resource
import string
import subprocess
import sys
import time
from dataclasses import replace
from statistics import median

from hilo import clock
from hilo.home import database
from hilo.memory.purged import Fingerprint, Purged
from tests.bench.growth_forgettings import new_agent, seconds, sentences
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import write_notes
from tests.support.hooks import hook

MESSAGES = (200_000, 2_000_000)
PURGES = (100, 1_000)
NAME, ONE_IN = "Zorblax Quixley", 100
NEW_MESSAGES, ROUNDS, IDLE_ROUNDS = 200, 3, 30


def store_messages(agent, messages):
    pool, now = list(itertools.islice(sentences("stored"), 5_000)), clock.stamp()
    chance = random.Random(0)

    def row(number):
        text = " ".join(chance.choices(pool, k=3)) + ("" if number % ONE_IN else f" Ask {NAME}.")
        return agent.name, f"{number:032x}", f"m{number:08}", f"c{number // 50:06}", text, now, now

    with database.connect(agent.home) as db, database.transaction(db):
        db.executemany(
            "INSERT INTO messages (agent, harness, identity, id, conversation, role, text, at, captured_at)"
            " VALUES (?, 'jsonl', ?, ?, ?, 'user', ?, ?, ?)",
            map(row, range(messages)),
        )


def answers(agent):
    """How long each took. Each must find the note."""
    asks = {
        "Prompt hook": lambda: hook(agent, "prompt", session_id=str(time.time()), prompt="Which VPN has the office?"),
        "Session start": lambda: hook(agent, "session-start"),
        "Search": lambda: hilo("search", "office VPN").out,
    }
    taken = {}
    for name, ask in asks.items():
        start = time.perf_counter()
        answer = ask()
        taken[name] = time.perf_counter() - start
        assert "office" in str(answer).lower(), (name, answer)
    time.sleep(0.1)
    return taken


def childrens_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def during_a_purge(messages):
    with new_agent() as agent:
        notes = {"MEMORY.md": "# Memory\n\n- [Office](office.md)\n", "office.md": "- The office has the Fernet VPN.\n"}
        write_notes(agent.tree, notes | {"people.md": f"- {NAME} is the landlord.\n"})
        hilo("index")
        store_messages(agent, messages)
        idle, busy = [answers(agent) for _ in range(IDLE_ROUNDS)][1:], []
        start, used = time.perf_counter(), childrens_seconds()
        command = [sys.executable, "-m", "hilo", "purge", "--yes"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as purge:
            purge.stdin.write(NAME)
            purge.stdin.close()
            while purge.poll() is None:
                busy.append(answers(agent))
        wall, cpu = time.perf_counter() - start, childrens_seconds() - used
        assert purge.returncode == 0
        assert NAME.encode() not in agent.home.database_file.read_bytes()
        size = agent.home.database_file.stat().st_size / 1e6
    print(f"\n{messages:,} messages, {size:.0f} MB: {cpu:.1f} s of CPU, {wall:.0f} s, load {os.getloadavg()[0]:.1f}\n")
    print(f"| {len(busy)} rounds | Median before | Median during | Slowest during |\n|---|---|---|---|")
    for name in idle[0]:
        before, during = ([it[name] * 1000 for it in rounds] for rounds in (idle, busy))
        print(f"| {name} | {median(before):.0f} ms | {median(during):.0f} ms | {max(during):.0f} ms |", flush=True)


def daily_work(purges, anchored=True):
    chance = random.Random(purges)
    texts = ("".join(chance.choices(string.ascii_lowercase, k=chance.randint(8, 40))) for _ in range(purges))
    fingerprints = [Fingerprint.of_text(it) for it in texts]
    with new_agent() as agent:
        with database.connect(agent.home) as db, database.transaction(db):
            Purged([it if anchored else replace(it, anchor=None, spellings=None) for it in fingerprints]).store(db)
            db.execute("UPDATE purges SET finished = 1")
        said = sentences("messages")
        for number in range(NEW_MESSAGES):
            say(agent, " ".join(itertools.islice(said, 3)), conversation=f"c{number // 10}")
        return seconds(hilo, "capture"), seconds(hilo, "consolidate"), seconds(hook, agent, "session-start")


def after_many_purges():
    daily_work(1)  # so that no figure includes the imports
    print(f"| Purges | Capture of {NEW_MESSAGES} messages | Their night, with no model | Session start |")
    print("|---|---|---|---|")
    for purges, anchored in ((0, True), *itertools.product(PURGES, (True, False))):
        figures = zip(*(daily_work(purges, anchored) for _ in range(ROUNDS)), strict=True)
        cells = " | ".join(f"{median(it) * 1000:.0f} ms" for it in figures)
        print(f"| {purges:,}{'' if anchored else ' without anchors'} | {cells} |", flush=True)


def main():
    after_many_purges()
    for messages in MESSAGES:
        during_a_purge(messages)
