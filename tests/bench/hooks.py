"""Per-prompt recall: what its menu holds, when it stays quiet, and how long the whole hook process takes.

The developer notes, their prompts and the unrelated prompts are model-written and model-labelled.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean, median

from hilo.actions.agents.home_setup import init_home
from hilo.actions.sessions.handovers import write_handover
from hilo.actions.sessions.recall import searcher_for_prompts
from hilo.home import database
from hilo.home.daemon_state import daemon_state
from hilo.home.layout import Home
from hilo.index.indexer import refresh
from hilo.memory.view import View
from hilo.recall.context import PARTS
from hilo.recall.prompt import recall
from tests.bench import engines, locomo, synthetic
from tests.bench.growth_forgettings import new_agent
from tests.bench.recall import Question, QuestionSet
from tests.bench.speed import percentiles
from tests.support.cli import hilo
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.work_sessions import asked, failed, ran, work_in

LABELLED = Path(__file__).with_name("labelled")
HOOK = Path(sys.executable).with_name("hilo-hook")
PASSAGES, PROMPTS, ALONE, FIXES = 10_000, 200, 20, 1_000
# People do not prompt back to back, and a turn is recorded after its answer.
PAUSE_SECONDS = 0.05


def labelled(name):
    return [json.loads(line) for line in (LABELLED / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def developer_set():
    notes, questions = {}, []
    for row in labelled("developer_notes"):
        lines = notes.setdefault(row["path"], [f"# {Path(row['path']).stem.capitalize()}", ""])
        lines.append(f"- {row['fact']}")
        questions += [Question(prompt, [{(row["path"], len(lines))}]) for prompt in row["prompts"]]
    return QuestionSet("developer", {path: "\n".join(lines) + "\n" for path, lines in notes.items()}, questions)


@contextmanager
def agent_with(notes):
    with tempfile.TemporaryDirectory() as folder:
        init_home(home := Home.locate(Path(folder, "home")))
        agent = make_agent(home, paused=True)
        write_notes(agent.tree, notes)
        refresh(agent.tree, engines.EMBEDDER)
        yield agent


def rates(agent, questions, unrelated, by_meaning):
    """For each question whether its menu holds evidence, and for each unrelated prompt whether it is empty."""
    with database.connect(agent.home) as db, closing(searcher_for_prompts(View(agent), by_meaning)) as searcher:

        def shown(prompt):
            menu = recall(db, View(agent), prompt, lambda _: searcher).menu
            assert menu.mode in (None, "hybrid" if by_meaning else "keyword"), menu.notice
            hits = [entry.hit for entry in menu.entries if entry.shown]
            return {(hit.path, line) for hit in hits for line in range(hit.start_line, hit.end_line + 1)}

        held = [bool(shown(question.query) & set().union(*question.evidence)) for question in questions]
        return held, [not shown(prompt) for prompt in unrelated]


def menus():
    unrelated = [row["text"] for row in labelled("unrelated_prompts")]
    notes, developer = locomo.question_sets("notes"), developer_set()
    rows = {
        "LoCoMo notes, tuning half": [(it, it.questions, unrelated[::2]) for it in notes[: locomo.TUNED_ON]],
        "LoCoMo notes, held-out half": [(it, it.questions, unrelated[1::2]) for it in notes[locomo.TUNED_ON :]],
        "LoCoMo notes, all": [(it, it.questions, unrelated) for it in notes],
        "Developer notes, tuning half": [(developer, developer.questions[::2], unrelated[::2])],
        "Developer notes, held-out half": [(developer, developer.questions[1::2], unrelated[1::2])],
    }
    print("| notes | questions | hybrid: evidence | quiet | keywords: evidence | quiet |\n|---|---|---|---|---|---|")
    for name, cases in rows.items():
        columns = [[], [], [], []]
        for question_set, questions, prompts in cases:
            with agent_with(question_set.notes) as agent:
                found = (*rates(agent, questions, prompts, True), *rates(agent, questions, prompts, False))
            columns = [column + more for column, more in zip(columns, found, strict=True)]
        print(f"| {name} | {len(columns[0]):,} | {' | '.join(f'{mean(it):.3f}' for it in columns)} |", flush=True)


def timed(command, **payload):
    start = time.perf_counter()
    output = subprocess.run(command, input=json.dumps(payload), text=True, capture_output=True, check=True).stdout
    return time.perf_counter() - start, output


def hook(agent, *arguments, **payload):
    return timed([HOOK, *arguments, "--agent", agent.name, "--home", agent.home.root], cwd="/work", **payload)


def prompts(agent, queries):
    """Each in a session of its own, so that none is quiet for being a repeat; in turn with a bare interpreter."""
    bare, taken, answered = [], [], 0
    for query in queries:
        bare.append(timed([sys.executable, "-c", "pass"])[0])
        seconds, output = hook(agent, "prompt", session_id=str(time.time()), prompt=query)
        taken.append(seconds)
        answered += bool(output)
        time.sleep(PAUSE_SECONDS)
    yield "`python -c pass`, p50 / p95", percentiles(bare)
    yield "`hilo-hook prompt`, p50 / p95", percentiles(taken)
    yield "Ratio at p50", f"{median(taken) / median(bare):.1f}"
    yield "Slowest prompt", f"{max(taken) * 1000:.0f} ms"
    yield "Prompts that got a menu", f"{answered} of {len(queries)}"


def failed_commands(agent, times):
    """In turn with a bare interpreter: a failure that was fixed before, and one that was never seen."""
    bare, taken, answered = [], {"fixed before": [], "never seen": []}, 0
    for number in range(times):
        for name, table in zip(taken, (f"table_{number * 37 % FIXES}", "ledger"), strict=True):
            bare.append(timed([sys.executable, "-c", "pass"])[0])
            given = {"tool_input": {"command": "make migrate"}, "error": f"Exit code 2\n{missing(table)}"}
            seconds, output = hook(agent, "tool-failure", session_id=str(time.time()), **given)
            taken[name].append(seconds)
            answered += bool(output)
            time.sleep(PAUSE_SECONDS)
    yield "`python -c pass`, p50 / p95", percentiles(bare)
    for name, its in taken.items():
        yield f"An error {name}, p50 / p95", f"{percentiles(its)}, ratio {median(its) / median(bare):.1f}"
    yield "Fixed errors that got their hint", f"{answered} of {times}"


def missing(table):
    return f"ERROR: relation {table} does not exist"


def starts(agent):
    """All parts at once, as a host runs them."""
    taken, whole = [], 0
    for _ in range(ALONE):
        with ThreadPoolExecutor(len(PARTS)) as pool:
            seconds, outputs = zip(*pool.map(lambda it: hook(agent, "session-start", "--part", it), PARTS), strict=True)
        taken.append(max(seconds))
        whole += not any("did not load in time" in output for output in outputs)
        time.sleep(0.5)
    yield "Session start, all parts at once, p50 / p95", percentiles(taken)
    yield "Starts with every part in time", f"{whole} of {ALONE}"


def timings():
    compileall.compile_dir(engines.ROOT / "hilo", quiet=1)  # as an installed package is
    notes, queries = synthetic.notes_and_queries(PASSAGES, PROMPTS)
    with agent_with(notes | {"MEMORY.md": "# Memory\n\n- [Subject 0](area-0/subject-0.md)\n"}) as agent:
        (agent.tree.root / "PROFILE.md").write_text("# Profile\n\n- Answer briefly.\n")
        write_handover(View(agent, folder="/work"), "## Open\n- Finish the import.", None)
        down = {**dict(prompts(agent, queries[:ALONE])), **dict(starts(agent))}
        with daemon_of(agent):
            up = {**dict(prompts(agent, queries)), **dict(starts(agent))}
    print_sides(f"{PASSAGES:,} passages", up, down)


def failures():
    compileall.compile_dir(engines.ROOT / "hilo", quiet=1)
    with new_agent() as agent:
        fixes = (failed("make migrate", missing(f"table_{n}")) + ran("make load migrate") for n in range(FIXES))
        work_in(agent, "/work", asked("Migrate every table."), *fixes)
        hilo("agent", "set", agent.name, "paused=true")
        down = dict(failed_commands(agent, ALONE))
        with daemon_of(agent):
            up = dict(failed_commands(agent, PROMPTS // 2))
    print_sides(f"`hilo-hook tool-failure`, {FIXES:,} earlier failures", up, down)


@contextmanager
def daemon_of(agent):
    command = [sys.executable, "-m", "hilo", "daemon", "run", "--home", agent.home.root]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as daemon:
        try:
            eventually(lambda: daemon_state(agent.home).running)
            hook(agent, "session-start")
            time.sleep(10)  # for the daemon's first backup and index check
            yield
        finally:
            daemon.terminate()


def print_sides(title, up, down):
    print(f"\n| {title}, load {os.getloadavg()[0]:.1f} | daemon up | daemon down |\n|---|---|---|")
    for row in up:
        print(f"| {row} | {up[row]} | {down[row]} |")


def main():
    """ONLY=menus, ONLY=timings or ONLY=failures runs one part."""
    for part in (menus, timings, failures):
        if os.environ.get("ONLY", part.__name__) == part.__name__:
            part()
