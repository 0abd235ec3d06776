"""1,000 agents on 50 simulated computers, which report through the real API: the fleet page and the report."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from hilo.actions import review
from hilo.actions.fleet.statuses import Sync
from hilo.actions.health import report
from hilo.actions.health.problems import Problem
from hilo.actions.health.status import status
from hilo.actions.notes.search import WarmSearchers
from hilo.home.computers import add_computer
from hilo.home.layout import Home
from hilo.home.main_node import API, MainNode
from hilo.web.fleet_app import fleet_app
from tests.support.cli import hilo
from tests.support.conversations import say
from tests.support.homes import make_agent
from tests.support.web import console_of, served

COMPUTERS, AGENTS_EACH, SILENT = 50, 20, 2
ROUNDS = 7
FAILED = Problem(
    "run", "Run 20260309-abcdef failed at batch 3 of 5: The model sent no receipt.", "hilo consolidate", ""
)


def timed(name, work):
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(f"{name:<34} median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s", flush=True)


def real_status(home):
    say(make_agent(home, connection="extractive", semantic=False), "We decided to use Postgres.", "I prefer tea.")
    hilo("consolidate")
    (standing,) = status(home).agents
    hilo("agent", "remove", "scout", "--yes")
    return standing


def main():
    with tempfile.TemporaryDirectory() as user:
        os.environ["HILO_HOME"] = str(Path(user, ".hilo"))
        hilo("init")
        standing = real_status(home := Home.open())
        with served(lambda _: fleet_app(home, WarmSearchers())) as port:
            for number in range(COMPUTERS):
                names = [f"agent-{number}-{n}" for n in range(AGENTS_EACH)]
                main_node = MainNode(
                    f"http://127.0.0.1:{port}", add_computer(home, f"pc-{number}", names)[1], None, False
                )
                agents = [replace(standing, name=name, problems=[] if n else [FAILED]) for n, name in enumerate(names)]
                body = Sync(agents=agents).model_dump(mode="json")
                if number >= SILENT:
                    main_node.ask(f"{API}/sync", body)
            timed("One computer's status", lambda: main_node.ask(f"{API}/sync", body))
        now = status(home)
        print(f"{len(now.agents):,} agents, {sum(not it.available for it in now.agents)} unavailable")
        with console_of(home) as console:
            timed("The fleet page", lambda: console.text("/"))
        timed(
            "The report, as the daemon makes it",
            lambda: report.body(status(home), review.counts(home, home.agent_names())),
        )
        for command in ("report", "status"):
            whole = [sys.executable, "-m", "hilo", command]
            timed(
                f"Whole `hilo {command}`", lambda whole=whole: subprocess.run(whole, capture_output=True, check=False)
            )
