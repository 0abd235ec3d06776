"""Checking every link from transcript to search hit, without spending tokens."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from hilo import fast_libraries
from hilo.actions.connect.check import check_hosts
from hilo.actions.doctor import overlaps
from hilo.actions.doctor.service_variables import missing_from_service
from hilo.actions.health import delivery
from hilo.actions.health.problems import agent_problems, node_problems
from hilo.actions.notes.scan import scan
from hilo.actions.sources import list_sources
from hilo.capture.messages import pending_count
from hilo.conversations import index, store
from hilo.errors import HiloError
from hilo.home import daemon_link, database
from hilo.home.daemon_state import daemon_state
from hilo.home.layout import Home
from hilo.home.main_node import API, MainNode
from hilo.home.settings import node_settings
from hilo.index.embedders import embedder_for
from hilo.index.indexer import freshness
from hilo.memory.agent import Agent
from hilo.memory.view import View
from hilo.text.display import ago, count

_NODE = "node"
_LEAST_FREE_BYTES = 200_000_000
_DAEMON_WAIT = 180

T = TypeVar("T")
Results = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Check:
    subject: str
    name: str
    result: str  # ok, warning or failed
    detail: str


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    inside_daemon: bool
    checks: list[Check]


def doctor(home: Home) -> Diagnosis:
    """Check inside the daemon if it runs: a service has its own PATH, keys and login, and nightly runs use those."""
    running = daemon_state(home).running
    answer = daemon_link.ask(home, "doctor", _DAEMON_WAIT) if running else None
    checks = [Check(**check) for check in answer["checks"]] if answer else examine(home)
    if running and not answer:
        checks.insert(0, Check(_NODE, "daemon", "failed", f"It could not make these checks. See {home.log_file}."))
    # Only this process has the terminal's variables to compare.
    checks = _run(_NODE, home, {"service": _service}) + checks
    return Diagnosis(all(check.result != "failed" for check in checks), answer is not None, checks)


def examine(home: Home) -> list[Check]:
    chain = {"home": _home, "daemon": _daemon, "alerts": _alerts, "fleet": _fleet, "overlap": _overlap}
    checks = _run(_NODE, home, chain | {"speed": _speed})
    # Side by side, so that a few connections that hang cost one wait.
    with ThreadPoolExecutor(8) as pool:
        return checks + [check for found in pool.map(partial(_of_agent, home), home.agent_names()) for check in found]


def _of_agent(home: Home, name: str) -> list[Check]:
    try:
        agent = Agent.load(home, name)
    except HiloError as error:
        return [Check(name, "settings", "failed", str(error))]
    if agent.settings.on_main_node:
        return _run(name, agent, {"sources": _sources, "main node": _client, "hosts": check_hosts})
    chain = {"sources": _sources, "connection": _connection, "runs": _runs, "notes": _notes, "search": _search}
    return _run(name, agent, chain | {"conversations": _conversations, "hosts": check_hosts})


def _run(subject: str, thing: T, checkers: dict[str, Callable[[T], Results]]) -> list[Check]:
    checks = []
    for name, checker in checkers.items():
        try:
            for result, detail in checker(thing):
                checks.append(Check(subject, name, result, detail))
        except (HiloError, OSError) as error:
            checks.append(Check(subject, name, "failed", str(error)))
    return checks


def _home(home: Home) -> Results:
    node_settings(home)
    if home.root.stat().st_mode & 0o077:
        yield "failed", f"Other users can open {home.root}. Run `hilo init` to close it."
    if (free := shutil.disk_usage(home.root).free) < _LEAST_FREE_BYTES:
        yield "failed", f"Its disk has only {free // 1_000_000} MB free. Make room."
    with database.connect(home) as db:
        if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise HiloError(f"{home.database_file} is damaged: {verdict}.", "Put back a backup.")
    yield "ok", f"The settings and the database in {home.root} are sound."
    if not home.agent_names():
        yield "warning", "There are no agents yet. Add one with `hilo agent add NAME`."


def _daemon(home: Home) -> Results:
    state = daemon_state(home)
    with database.connect(home) as db:
        problems = list(node_problems(home, db, state))
    yield from (("failed", f"{problem.text} Next: {problem.command}") for problem in problems)
    if state.running and state.installed:
        yield "ok", f"Running (pid {state.pid}), and installed as a service."
    elif state.running:
        yield "warning", "Running, but it will not outlast a reboot. Run `hilo daemon install`."
    elif not any(problem.kind == "daemon" for problem in problems):
        yield "warning", "Not running, so nothing happens on schedule. Run `hilo daemon install`."


def _service(home: Home) -> Results:
    if names := missing_from_service(home):
        yield "warning", f"It lacks this terminal's {', '.join(names)}. `hilo daemon install` passes that on."


def _alerts(home: Home) -> Results:
    targets = node_settings(home).notify
    if problems := [found for pair in enumerate(targets, 1) if (found := delivery.target_problem(home, *pair))]:
        yield from (("failed", problem) for problem in problems)
    elif targets:
        yield "ok", f"{count(len(targets), 'target')} set. Nothing was sent; `hilo report --send` tries them."
    else:
        yield "ok", "They go only to the inbox. `hilo config set notify=URL` sends them to you."


def _fleet(home: Home) -> Results:
    if url := node_settings(home).main_node:
        yield (
            "ok",
            f"The main node at {url} knows this computer as {MainNode.of(home).ask(f'{API}/me').get('computer')}.",
        )


def _client(agent: Agent) -> Results:
    MainNode.of(agent.home).ask(f"{API}/agents/{agent.name}/context", {"sections": ["instructions"]})
    with database.connect(agent.home) as db:
        yield "ok", f"It answers for this agent. Waiting to be sent: {count(pending_count(db, agent.name), 'message')}."


def _overlap(home: Home) -> Results:
    found = overlaps.find(home)
    yield from (("warning", overlap) for overlap in found)
    if not found:
        yield "ok", "No other memory job is in sight."


def _speed(home: Home) -> Results:
    if not (missing := fast_libraries.missing()):
        return
    slower = f"Search works without {', '.join(missing)}, but is slower at {', '.join(missing.values())}."
    if fast_libraries.extra_would_help():
        install = "uv tool install --force --python 3.14 '.[fast]'"
        yield "warning", f"{slower} The extra `fast` adds it. In Hilo's clone, run `{install}`."
    else:
        yield "ok", f"{slower} Installed with Python 3.13, Hilo has all its fast libraries."


def _sources(agent: Agent) -> Results:
    if not (every := list_sources(agent)):
        yield "warning", f"There are none. Add one with `hilo source add HOST PATH -a {agent.name}`."
    for source in every:
        yield from (("failed", problem) for problem in source.problems)
        if source.paused:
            yield "warning", f"{source.path} is paused. `hilo source resume` goes on."
        elif source.harness == "notes" and not source.problems:
            yield "ok", f"{source.path} is there, and is searched where it lies."
        elif not source.problems:
            state = "was imported" if source.is_export else f"is there; last captured {ago(source.last_capture_at)}"
            yield "ok", f"{source.path} {state}."


def _connection(agent: Agent) -> Results:
    from hilo.consolidate.connections.checks import check_connection

    yield "ok", check_connection(agent)


def _runs(agent: Agent) -> Results:
    with database.connect(agent.home) as db:
        problems = [it for it in agent_problems(db, agent, daemon_state(agent.home).running) if it.kind != "capture"]
    yield from (("failed", f"{problem.text} Next: {problem.command}") for problem in problems)
    if agent.settings.paused:
        yield "warning", f"The schedule is paused. `hilo agent set {agent.name} paused=false` resumes it."
    elif not problems:
        yield "ok", f"None is stuck. The schedule is {agent.settings.schedule} {agent.settings.timezone}."


def _notes(agent: Agent) -> Results:
    found = scan(View(agent))
    yield from (("warning", warning) for warning in found.warnings)
    if found.findings:
        yield (
            "warning",
            f"They hold {count(len(found.findings), 'credential')}. `hilo scan -a {agent.name}` says where.",
        )
    elif not found.warnings:
        yield "ok", f"{count(found.notes, 'note')} can be read."


def _search(agent: Agent) -> Results:
    fresh, embedder = freshness(agent.tree, agent.settings), embedder_for(agent.home, agent.settings)
    if not fresh.exists or not fresh.vectors_fit:
        yield "warning", f"The index is missing or lacks vectors, so keywords answer. Run `hilo index -a {agent.name}`."
        return
    if embedder and embedder.is_local:
        embedder.embed_query("a test")
    means = (
        "keywords only"
        if not embedder
        else "the model works"
        if embedder.is_local
        else "the paid embedder was not called"
    )
    yield (
        "ok",
        f"{count(fresh.passages, 'passage')} indexed, {count(fresh.changed_notes, 'note')} changed since; {means}.",
    )


def _conversations(agent: Agent) -> Results:
    if not agent.settings.conversation_search:
        yield "ok", "They are not searched, since conversation_search is false."
    elif not (file := store.index_file(agent)).exists():
        yield "ok", "The first search of them makes their index."
    elif not index.using(agent, store.Store.is_sound):
        yield "failed", f"{file} is damaged. Run `hilo index --rebuild -a {agent.name}`."
    else:
        yield "ok", f"Their index is sound, and takes {file.stat().st_size / 1_000_000:,.1f} MB."
