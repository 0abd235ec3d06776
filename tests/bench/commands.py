"""Whole commands, each in turn with `python -c pass`. With SESSIONS=FOLDER, a second home holds those transcripts."""

import compileall
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from hilo.actions.sessions.handovers import write_handover
from hilo.memory.view import View
from hilo.recall.context import PARTS
from tests.bench import engines, synthetic
from tests.bench.hooks import agent_with, daemon_of, hook
from tests.support.cli import hilo

HILO = Path(sys.executable).with_name("hilo")
PASSAGES, ROUNDS, STARTS = 10_000, 21, 20


def seconds(*command):
    start = time.perf_counter()
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False, cwd="/")
    assert ran.returncode in (0, 1), ran.stderr
    assert b"error:" not in ran.stderr, ran.stderr
    return time.perf_counter() - start


def row(name, lines):
    bare, taken = zip(*((seconds(sys.executable, "-c", "pass"), seconds(HILO, *it)) for it in lines), strict=True)
    cells = f"{median(taken) * 1000:.0f} ms | {median(bare) * 1000:.1f} ms | {median(taken) / median(bare):.1f}"
    print(f"| {name} | {cells} |", flush=True)


def rows(agent, title, queries):
    os.environ["HILO_HOME"] = str(agent.home.root)
    searches = [("search", it) for it in queries[:ROUNDS]]
    print(f"\n| {title}, load {os.getloadavg()[0]:.1f} | median | `python -c pass` | ratio |\n|---|---|---|---|")
    row("`--help`", [["--help"]] * ROUNDS)
    with daemon_of(agent):
        row("`search`, with the daemon", searches)
        row("`status`, with the daemon", [["status"]] * ROUNDS)
        row("A Tab, with the daemon", [["completion", "bash", "--", "search", "--project", ""]] * ROUNDS)
    row("`search`, no daemon", searches)
    row("`status`, no daemon", [["status"]] * ROUNDS)
    hilo("agent", "set", agent.name, "semantic=false")
    hilo("index")
    row("`search` by keywords, no daemon", searches)


def starts(agent, rivals):
    """With every part of the context in use, no daemon, and `rivals` other programs that never rest."""
    busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(rivals)]
    taken, whole = [], 0
    try:
        for number in range(STARTS):

            def start(part, session=f"{rivals}-{number}"):
                return hook(agent, "session-start", "--part", part, session_id=session)

            with ThreadPoolExecutor(len(PARTS)) as pool:
                times, outputs = zip(*pool.map(start, PARTS), strict=True)
            taken.append(max(times))
            whole += all(it and "did not load in time" not in it for it in outputs)
            time.sleep(0.5)
    finally:
        for it in busy:
            it.kill()
            it.wait()
    print(f"Starts beside {rivals} busy programs: {whole} of {STARTS} whole, median {median(taken) * 1000:.0f} ms")


def fill_every_part(agent, notes):
    contents = "".join(f"- [What is known of subject {n} and its uses]({path})\n" for n, path in enumerate(notes))
    (agent.tree.memory / "MEMORY.md").write_text(f"# Memory\n\n{contents[:19_500]}\n")
    agreements = (f"- When asked about subject {n}, answer briefly and name the note.\n" for n in range(180))
    (agent.tree.root / "PROFILE.md").write_text(f"# Profile\n\n{''.join(agreements)}")
    hilo("remember", "--general", "--kind", "lesson", "Migrate before the tests.", "--home", agent.home.root)
    hilo("identity", "edit", "voice", "--home", agent.home.root, stdin="Answer in plain words.")
    write_handover(View(agent, folder="/work"), "## Open\n- Finish the import.", None)


def main():
    compileall.compile_dir(engines.ROOT / "hilo", quiet=1)  # as an installed package is
    notes, queries = synthetic.notes_and_queries(PASSAGES, ROUNDS)
    with agent_with(notes) as agent:
        rows(agent, f"{PASSAGES:,} passages of notes", queries)
        fill_every_part(agent, notes)
        print()
        for rivals in (0, os.cpu_count()):
            starts(agent, rivals)
    if sessions := os.environ.get("SESSIONS"):
        asked = Path(sessions, "questions.jsonl").read_text(encoding="utf-8").splitlines()
        with agent_with({}) as agent:
            os.environ["HILO_HOME"] = str(agent.home.root)
            hilo("agent", "set", agent.name, "connection=extractive")
            hilo("source", "add", "claude-code", Path(sessions, "projects"), "--since", "all")
            for step in ("consolidate", "index"):
                hilo(step)
            rows(agent, "Real sessions", [json.loads(it)["question"] for it in asked])
