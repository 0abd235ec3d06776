"""The daemon at rest, `hilo status`, and searches that go through the daemon. Linux only; takes three minutes."""

import os
import subprocess
import sys
import time
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import anyio
import psutil

from hilo.actions.agents.home_setup import init_home
from hilo.actions.health.status import status
from hilo.actions.runs.consolidate import consolidate
from hilo.home.layout import Home
from hilo.node import control
from tests.support.conversations import say
from tests.support.daemons import eventually
from tests.support.homes import make_agent, write_notes
from tests.support.mcp_client import client_of

AGENTS, NOTES, SESSIONS, REPEATS = 50, 20, 10, 11
IDLE_SECONDS, SETTLE_SECONDS = 60, 40
HILO = Path(sys.executable).with_name("hilo")


@contextmanager
def running_fleet():
    """Agents that each have a source, a finished run, notes and a current index."""
    with TemporaryDirectory() as folder:
        os.environ["HILO_HOME"] = f"{folder}/home"
        init_home(home := Home.locate())
        for number in range(AGENTS):
            agent = make_agent(home, f"agent-{number}", connection="extractive")
            notes = {f"topic-{it}.md": f"- Van {number}-{it} is parked in bay {it}.\n" for it in range(NOTES)}
            write_notes(agent.tree, notes)
            say(agent, "My accountant is called Priya.")
            consolidate(agent)
        daemon = psutil.Process(control.start_detached(home).pid)
        try:
            eventually(lambda: all(agent.index.state == "current" for agent in status(home).agents))
            yield daemon
        finally:
            control.stop(home)


def family(process):
    return [process, *process.children(recursive=True)]


def cpu_seconds(daemon):
    return sum(sum(process.cpu_times()[:4]) for process in family(daemon))


def megabytes(processes):
    return sum(process.memory_info().rss for process in processes) / 1e6


def command_seconds(*arguments):
    def once():
        start = time.perf_counter()
        subprocess.run([HILO, *arguments], check=True, capture_output=True)
        return time.perf_counter() - start

    return median(once() for _ in range(REPEATS))


async def open_sessions(daemon):
    async with AsyncExitStack() as stack:
        for _ in range(SESSIONS):
            client = await stack.enter_async_context(client_of("agent-0"))
            found = await client.call_tool("workspace_memory_search", {"query": "who is my accountant?"})
            assert found.structured_content["mode"] == "hybrid"
        servers = [child for child in psutil.Process().children() if "mcp" in child.cmdline()]
        with_model = sum(any("onnxruntime" in part.path for part in it.memory_maps()) for it in servers)
        print(
            f"{len(servers)} MCP sessions: {with_model} load a model, {megabytes(servers) / len(servers):.0f} MB each"
        )
        print(f"The daemon and the indexer, with the shared model: {megabytes(family(daemon)):.0f} MB")


def main():
    with running_fleet() as daemon:
        time.sleep(SETTLE_SECONDS)
        before = cpu_seconds(daemon)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(daemon) - before) / IDLE_SECONDS
        print(f"Idle with {AGENTS} agents: {share:.2%} of a core, {megabytes(family(daemon)):.0f} MB with the indexer")
        print(f"hilo status, {AGENTS} agents: {command_seconds('status'):.2f} s")
        print(f"hilo status, one agent: {command_seconds('status', '-a', 'agent-0'):.2f} s")
        print(f"hilo search through the daemon: {command_seconds('search', 'accountant', '-a', 'agent-0'):.2f} s")
        anyio.run(open_sessions, daemon)
