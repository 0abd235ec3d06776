"""Time and peak memory of whole commands, on input of a large but usual size and on ten times that. Linux only."""

import os
import random
import re
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hilo.actions.agents.home_setup import init_home
from hilo.home.layout import Home
from tests.support.conversations import say
from tests.support.homes import make_agent, write_notes

# The peak is read from /proc because a child's ru_maxrss starts at its parent's size.
COMMAND = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read()))
from hilo.cli.main import main
main(sys.argv[1:])
"""


def prose(chars):
    chance = random.Random(chars)
    words = ["".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(5_000)]
    return "".join(f"- {' '.join(chance.choices(words, k=13))}\n" for _ in range(chars // 80))[:chars]


def note(agent, size):
    write_notes(agent.tree, {"a.md": prose(size)})
    return ["index"]


def nested_note(agent, size):
    write_notes(agent.tree, {"a.md": f"{'> ' * size}word\n"})
    return ["index"]


def message(agent, size):
    say(agent, prose(size))
    return ["capture"]


def query(agent, size):
    write_notes(agent.tree, {"a.md": prose(100_000)})
    return ["search", "--", prose(size)]


CASES = [
    ("Index one note, in bytes", note, (400_000, 4_000_000, 40_000_000)),
    ("Index a nested note, in levels", nested_note, (10, 100, 100_000)),
    ("Capture one message, in characters", message, (90_000, 900_000, 9_000_000)),
    ("Search, in characters of query", query, (1_500, 15_000, 100_000)),
]


def measure(prepare, size):
    with tempfile.TemporaryDirectory() as folder:
        init_home(home := Home.locate(Path(folder, "home")))
        command = [sys.executable, "-c", COMMAND, *prepare(make_agent(home, semantic=False), size)]
        start = time.perf_counter()
        ran = subprocess.run(command, env=os.environ | {"HILO_HOME": str(home.root)}, capture_output=True, text=True)
        seconds, peak = time.perf_counter() - start, int(re.search(r"VmHWM:\s*(\d+)", ran.stdout)[1])
    return f"{size:,}: {seconds:.1f} s, {peak * 1024 / 1e6:.0f} MB"


def main():
    print("| Command | Large | Ten times that | Far past it |\n|---|---|---|---|")
    for name, prepare, sizes in CASES:
        print(f"| {name} | {' | '.join(measure(prepare, size) for size in sizes)} |", flush=True)
