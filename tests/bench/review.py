"""`hilo review` over 5,000 notes of ten bullets in 20 repositories, and the prompt hook's look for a gone file."""

import os
import random
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from hilo.actions.review import review
from hilo.capture import projects
from hilo.home import database
from hilo.home.layout import Home
from hilo.memory.projects.catalog import Projects
from hilo.memory.view import View
from hilo.review.checkouts import gone_files
from tests.support.cli import hilo
from tests.support.homes import make_agent, write_notes
from tests.support.repositories import repository

PROJECTS, NOTES, BULLETS = 20, 5_000, 10


def notes(count):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=7)) for _ in range(5_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    for number in range(count):
        said = chance.choices(words, weights, k=10 * BULLETS)
        lines = [
            f"- 2026-03-09: The {' '.join(said[n::BULLETS][:2])} uses {' '.join(said[n::BULLETS][2:])}.\n"
            for n in range(BULLETS)
        ]
        planted = f"- The entry point is src/main{number}.py.\n" * (number % 101 == 0)
        yield f"projects/app{number % PROJECTS}/note{number}.md", f"# Note\n\n{''.join(lines)}{planted}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, HILO_HOME=f"{folder}/.hilo")
        hilo("init")
        agent = make_agent(home := Home.open(Path(folder, ".hilo")), semantic=False)
        with database.connect(home) as db:
            for number in range(PROJECTS):
                project = projects.of_folder(db, str(repository(f"work/app{number}")))
            for count in (NOTES // 10, NOTES):
                write_notes(agent.tree, dict(notes(count)))
                started, cpu = time.perf_counter(), time.process_time()
                kinds = Counter(it.kind for it in review(View(agent)).findings)
                print(f"{count} notes: {time.perf_counter() - started:.1f} s, {time.process_time() - cpu:.1f} s of CPU")
                print(f"  {dict(kinds)}")
            known, times = Projects.load(db), []
            for _ in range(50):
                started = time.perf_counter()
                assert gone_files(db, known, project, "The entry point is src/main.py.")
                times.append((time.perf_counter() - started) * 1000)
            print(f"A recalled line with a path: {statistics.median(times):.1f} ms, the first {times[0]:.1f} ms")


if __name__ == "__main__":
    main()
