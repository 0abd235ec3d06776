"""Search and the prompt hook among many projects. EARLIER names the Python of an earlier Hilo to compare with."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

import hilo
from hilo.capture.projects import of_folder
from hilo.home import database
from hilo.home.daemon_state import daemon_state
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from tests.bench import engines, hooks, synthetic
from tests.bench.speed import percentiles
from tests.support.daemons import eventually
from tests.support.homes import write_notes

PROJECTS, PASSAGES, QUERIES, MESSAGES_EACH = 200, 100_000, 100, 10
WORKER = Path(__file__).with_name("projects_worker.py")


def filed(notes):
    """Of each ten notes, eight lie in a project's folder, one is labelled by its front matter and one is general."""
    for number, (path, text) in enumerate(notes.items()):
        project, kind = f"repo-{number // 10 % PROJECTS}", number % 10
        if kind > 1:
            yield f"projects/{project}/{Path(path).name}", text
        else:
            yield path, f"---\nid: m-{number:08x}\nproject: {project}\n---\n{text}" if kind else text


def home_with(notes, python, root):
    for command in (["init"], ["agent", "add", "scout"], ["agent", "set", "scout", "paused=true"]):
        subprocess.run([python, "-I", "-m", "hilo", *command, "--home", root], check=True, capture_output=True)
    write_notes(Agent.load(Home(root), "scout").tree, notes)
    # This records who wrote each line, as the daemon or a run has done in any home that is in use.
    subprocess.run([python, "-I", "-m", "hilo", "log", "--home", root], check=True, capture_output=True)
    return Home(root)


@contextmanager
def timer(python, home, folder):
    """Gives a function that times one search in a warm process."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([python, "-I", WORKER, home.root, folder], **pipes) as worker:
        assert worker.stdout.readline() == "ready\n"

        def seconds(**arguments):
            print(json.dumps(arguments), file=worker.stdin)
            return float(worker.stdout.readline())

        yield seconds


def searches(name, ours, earlier, queries, **arguments):
    """In turns, so that a change in the machine's load weighs on both."""
    pairs = [(ours(query=it, **arguments), earlier(query=it) if earlier else 0) for it in queries]
    now, before = zip(*pairs, strict=True)
    return name, percentiles(now), *((percentiles(before), f"{median(now) / median(before):.2f}") if earlier else "--")


def prompts(home, folders, queries):
    command = [sys.executable, "-m", "hilo", "daemon", "run", "--home", home.root]
    hook = [hooks.HOOK, "prompt", "--agent", "scout", "--home", home.root]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            eventually(lambda: daemon_state(home).running)
            hooks.timed(hook, cwd=str(folders[0]), prompt=queries[0], session_id="first")
            time.sleep(20)  # for the daemon's first backup and index check
            bare, taken, answered = [], [], 0
            for number, (query, folder) in enumerate(zip(queries, folders, strict=False)):
                bare.append(hooks.timed([sys.executable, "-c", "pass"])[0])
                seconds, output = hooks.timed(hook, cwd=str(folder), prompt=query, session_id=str(number))
                taken.append(seconds)
                answered += bool(output)
                time.sleep(hooks.PAUSE_SECONDS)
        finally:
            daemon.terminate()
    name = f"`hilo-hook prompt` against `python -c pass`; {answered} of {len(taken)} got a menu"
    return name, percentiles(taken), percentiles(bare), f"{median(taken) / median(bare):.2f}"


def rows(root):
    notes, queries = synthetic.notes_and_queries(PASSAGES, QUERIES * 4)
    notes, folders = dict(filed(notes)), [root / "code" / f"repo-{number}" for number in range(PROJECTS)]
    home, lines = home_with(notes, sys.executable, root / "now"), iter("".join(notes.values()).split("\n- ")[1:])
    with database.connect(home) as db:
        for folder in folders:
            folder.mkdir(parents=True)
            assert of_folder(db, str(folder)).name == folder.name
    with ExitStack() as stack:
        ours, earlier = stack.enter_context(timer(sys.executable, home, folders[0])), None
        if python := os.environ.get("EARLIER"):
            earlier = stack.enter_context(timer(python, home_with(notes, python, root / "earlier"), folders[0]))
        # Each row has queries of its own, so that none gains from a cache that another has filled.
        yield searches("Search for 10 hits", ours, earlier, queries[0::4], limit=10)
        yield searches("Default search", ours, earlier, queries[3::4])
        yield searches("Narrowed to one project", ours, earlier, queries[1::4], project="repo-7")
        for folder in folders:
            with hilo.open(home.root, workspace=folder) as memory:
                memory.add_messages(folder.name, [hilo.Message("user", next(lines)) for _ in range(MESSAGES_EACH)])
        yield searches(f"Default search, with {MESSAGES_EACH * PROJECTS:,} messages too", ours, earlier, queries[2::4])
    yield prompts(home, folders, queries[:QUERIES])


def main():
    compileall.compile_dir(engines.ROOT / "hilo", quiet=1)  # as an installed package is
    print(
        f"| {PROJECTS} projects, {PASSAGES:,} passages | p50 / p95 | compared with | ratio at p50 |\n|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(Path(folder)):
            print(f"| {' | '.join(row)} |", flush=True)
    print(f"\nLoad {os.getloadavg()[0]:.1f}")
