"""Capture's speed and memory: `python -m tests.bench.capture`. Needs 700 MB of temporary disk space.

With SESSIONS, the real sessions in that folder's `projects/` are measured too.
"""

import json
import os
import re
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from hilo.actions.agents.home_setup import init_home
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import add_source
from hilo.home.layout import Home
from tests.capture.records import PROJECTS, append, claude, lines, texts, write
from tests.support.homes import make_agent

ROUNDS = 5
UUID = re.compile(rb"-([0-9a-f]{4})(?=-[0-9a-f]{4}-[0-9a-f]{4}-)")  # its second group
REPLY = (
    "I moved the invoice totals into `billing/totals.py`, because rounding each line gave a different sum from the "
    "payment provider's — see https://example.com/docs/rounding. The tests pass, and the login page is unchanged.\n"
) * 3
OUTPUT = "".join(f'{n:>6}\t    total = round(sum(line["price"] for line in order), 2)\n' for n in range(60))
TESTS = (
    "".join(f"tests/billing/test_totals.py::test_rounding[order-{n}] PASSED\n" for n in range(60)) + "60 passed in 1s"
)
CALLS = [
    *[("Read", {"file_path": "billing/totals.py"}, OUTPUT)] * 3,
    ("Bash", {"command": "git diff billing | head -60"}, OUTPUT),
    ("Edit", {"file_path": "billing/totals.py"}, OUTPUT),
    ("Bash", {"command": "uv run pytest -v tests/billing 2>&1 | tail -70"}, TESTS),
]


def samples(number: int) -> bytes:
    """The four sample sessions, record for record, under new ids."""
    return renamed(b"".join(file.read_bytes() for file in sorted(PROJECTS.glob("*/*.jsonl"))), number)


def renamed(content: bytes, copy: int) -> bytes:
    return UUID.sub(lambda found: b"-%04x" % (int(found[1], 16) ^ copy), content)


def real_sessions() -> list[Path]:
    return sorted(Path(folder, "projects").glob("*/*.jsonl")) if (folder := os.environ.get("SESSIONS")) else []


def coding(number: int, tool_calls: int = 6) -> bytes:
    """25 turns in the samples' own envelopes: a prompt, tool calls with 4 KB results, and a 650-character reply."""
    sample = [json.loads(line) for line in min(PROJECTS.glob("*/*.jsonl")).read_text().splitlines()]
    envelopes = {kind: next(it for it in sample if it["type"] == kind) for kind in ("user", "assistant")}

    def record(kind, content, **extra):
        message = envelopes[kind]["message"] | {"content": content}
        ids = {"uuid": str(uuid.uuid4()), "parentUuid": records[-1]["uuid"] if records else None, "sessionId": session}
        return envelopes[kind] | {"message": message, **ids, **extra}

    session, records = str(uuid.UUID(int=number)), []
    for turn in range(25):
        records.append(record("user", f"Order {number}-{turn} is a cent off. Find out why, and keep the euro format."))
        for tool, arguments, output in CALLS[:tool_calls]:
            name = f"toolu_{len(records)}"
            records.append(record("assistant", [{"type": "tool_use", "id": name, "name": tool, "input": arguments}]))
            result = {"type": "tool_result", "tool_use_id": name, "content": output}
            records.append(record("user", [result], toolUseResult=output))
        records.append(record("assistant", [{"type": "text", "text": f"Order {number}-{turn}: {REPLY}"}]))
    return lines(*records)


@contextmanager
def scratch() -> Iterator[tuple[Home, Path]]:
    with TemporaryDirectory() as name:
        home, folder = Home.locate(Path(name) / "home"), Path(name) / "projects"
        init_home(home)
        folder.mkdir()
        yield home, folder


def new_agent(home, folder, name="scout"):
    agent = make_agent(home, name)
    add_source(agent, "claude-code", folder, since="all")
    return agent


def timed(work, *arguments, clock=time.perf_counter):
    start = clock()
    result = work(*arguments)
    return clock() - start, result


def parse_every_line(folder):
    for file in folder.iterdir():
        with file.open(encoding="utf-8") as stream:
            for line in stream:
                json.loads(line)


def command(home) -> float:
    """Run `hilo capture` and return its peak resident memory in MB."""
    # A child starts with its parent's peak, so a small process stands between this one and the one measured.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = subprocess.check_output([sys.executable, "-S", "-c", measure, *hilo_capture(home)])
    return int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def hilo_capture(home):
    return [Path(sys.executable).with_name("hilo"), "capture", "--home", home.root]


def speed(label, session, files, goal=2):
    with scratch() as (home, folder):
        agents = [new_agent(home, folder, f"round-{number}") for number in range(ROUNDS)]
        for number in range(files):
            write(folder / f"{number}.jsonl", session(number))
        os.sync()
        spent = partial(timed, clock=time.process_time)
        rounds = [(spent(parse_every_line, folder)[0], *spent(capture, agent)) for agent in agents]
        parsing, capturing = (median(it[column] for it in rounds) for column in (0, 1))
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        print(
            f"{label}: {size:.0f} MB, {rounds[0][2].messages:,} messages, capture {capturing:.2f} s, "
            f"json.loads {parsing:.2f} s, ratio {capturing / parsing:.2f} (goal: at most {goal})"
        )


def memory(label, content):
    with scratch() as (home, folder):
        agent, file = new_agent(home, folder), folder / "long.jsonl"
        write(file, claude(1, "We chose Postgres."))
        append(file, claude(2, content))
        while (size := file.stat().st_size) < 600e6:
            append(file, coding(size))
        last = lines(claude(4, "Half written."))
        append(file, claude(3, "We deploy on Tuesdays."), last[:50])
        seconds, peak = timed(command, home)
        append(file, last[50:])
        assert capture(agent).messages == 1
        said = texts(agent)
        assert [said[0], *said[-2:]] == ["We chose Postgres.", "We deploy on Tuesdays.", "Half written."]
        print(f"600 MB file with a 20 MB {label}: peak {peak:.0f} MB (goal: under 200), {seconds:.1f} s")


def nothing_new():
    with scratch() as (home, folder):
        agent = new_agent(home, folder)
        for number in range(5_000):
            write(folder / f"project-{number % 50}" / f"{number}.jsonl", claude(number))
        assert capture(agent).messages == 5_000
        inside = median(timed(capture, agent)[0] for _ in range(ROUNDS))
        whole = median(timed(subprocess.check_output, hilo_capture(home))[0] for _ in range(ROUNDS))
        print(f"nothing new among 5,000 files: {inside:.3f} s, whole command {whole:.2f} s (goal: under 0.5)")


def main():
    speed("sample sessions", samples, 600)
    speed("coding sessions", coding, 60)
    speed("talk only", lambda number: coding(number, tool_calls=0), 400, goal=4)
    if real := real_sessions():
        speed("real sessions", lambda number: renamed(real[number // 4].read_bytes(), number % 4), 4 * len(real))
    # One emoji makes Python hold the whole string at four bytes a character.
    huge = "🙂" + "a log line\n" * 1_666_667
    memory("tool result", [{"type": "tool_result", "content": huge}])
    memory("pasted message", huge)
    nothing_new()


if __name__ == "__main__":
    main()
