"""The status of every agent. Asking for it changes nothing and calls no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from hilo import clock
from hilo.actions.health import other_computers
from hilo.actions.health.agent_status import MAIN_NODE, AgentStatus, IndexStatus, RunStatus
from hilo.actions.health.problems import Problem, agent_problems, node_problems, settings_problem
from hilo.capture import sources
from hilo.consolidate import runs
from hilo.consolidate.cost import spending
from hilo.consolidate.cost.payer import payer
from hilo.consolidate.runs import Run, schedules
from hilo.errors import HiloError
from hilo.home import computers, database, locks
from hilo.home.daemon_state import DaemonState, daemon_state
from hilo.home.database import Database
from hilo.home.database.loss import LostDatabaseError
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.index.indexer import freshness
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError


@dataclass(frozen=True)
class Status:
    at: datetime
    timezone: str
    daemon: DaemonState
    agents: list[AgentStatus]
    problems: list[Problem]
    needs_owner: bool


def status(home: Home, names: Sequence[str] | None = None) -> Status:
    """The status of the named agents, or of all, including those that other computers own."""
    timezone, daemon = node_settings(home).timezone, daemon_state(home)
    try:
        agents, problems = _agents_and_problems(home, names, daemon)
    except LostDatabaseError as error:
        agents = [AgentStatus(name, available=False) for name in (home.agent_names() if names is None else names)]
        problems = [Problem("database", str(error), error.command, error.cause)]
    return Status(clock.now(), timezone, daemon, agents, problems, bool(problems or any(it.problems for it in agents)))


def _agents_and_problems(
    home: Home, names: Sequence[str] | None, daemon: DaemonState
) -> tuple[list[AgentStatus], list[Problem]]:
    with database.connect(home) as db:
        elsewhere = {it.name: it for it in other_computers.elsewhere(db)}
        for name in set(names or ()) - elsewhere.keys():
            home.agent_folder(name)
        wanted = [*home.agent_names(), *elsewhere] if names is None else names
        agents = [elsewhere.get(name) or _agent_status(home, db, name, daemon.running) for name in wanted]
        return agents, [*node_problems(home, db, daemon), *other_computers.computer_problems(db)]


def _agent_status(home: Home, db: Database, name: str, daemon_running: bool) -> AgentStatus:
    run, last = runs.latest(db, name, runs.MAIN_KINDS), runs.last_start(db, name)
    formed = runs.latest(db, name, [runs.FORMATION])
    outcome = last.outcome if last else None
    its_sources = sources.of_agent(db, name)
    clients = computers.last_segment_times(db, name)
    captures = [*(it.last_capture_at for it in its_sources), *map(datetime.fromisoformat, filter(None, clients))]
    spent = spending.of_agent(db, name, clock.now() - timedelta(days=1))
    recorded = AgentStatus(
        name=name,
        pending_messages=runs.unread_count(db, name),
        oldest_pending_at=runs.oldest_pending_at(db, name),
        last_outcome=run.outcome if run and run.state == "open" and not (last and last.error) else outcome,
        last_start_at=last.at if last else None,
        generation=runs.generation(db, name),
        renewal_queued=bool(run and run.renewed),
        cannot_renew=sorted(
            {it.harness for it in its_sources if not it.is_export and it.project != home.agents_folder / name}
        ),
        checkpoint=runs.checkpoint(db, name),
        sources=sum(not it.is_export for it in its_sources) + len(clients),
        last_capture_at=max(filter(None, captures), default=None),
        run=_run_status(home, db, run, daemon_running) if run else None,
        tokens_24h=spent.tokens,
        dollars_24h=spent.dollars,
        formation=_run_status(home, db, formed, daemon_running) if formed else None,
    )
    try:
        agent = Agent.load(home, name)
    except HiloError as error:
        problem = settings_problem(name, str(error))
        return replace(recorded, problems=[problem], next_command=problem.command)
    settings, problems = agent.settings, agent_problems(db, agent, daemon_running)
    if settings.on_main_node:
        connect = None if recorded.sources else f"hilo connect claude-code -a {name}"
        next_command = problems[0].command if problems else connect
        of_client = replace(recorded, generation=None, tokens_24h=None, dollars_24h=None, checkpoint=None)
        return replace(of_client, computer=MAIN_NODE, problems=problems, next_command=next_command)
    schedule_state = "paused" if settings.paused else "active" if daemon_running else "inactive"
    known = replace(
        recorded,
        connection=settings.connection,
        payer=payer(agent),
        index=_index_status(agent, problems, waiting=run is not None and run.state == "open"),
        schedule=f"{settings.schedule} {settings.timezone}",
        schedule_state=schedule_state,
        next_run_at=schedules.next_time(db, name, settings.zone) if schedule_state == "active" else None,
        problems=problems,
    )
    return replace(known, next_command=_next_command(known, daemon_running))


def _run_status(home: Home, db: Database, run: Run, daemon_running: bool) -> RunStatus:
    working = run.state == "open" and locks.is_held(home.run_lock(run.agent))
    halted = run.state == "open" and not working and run.halt is not None
    return RunStatus(
        id=run.id,
        outcome="working" if working else run.outcome,
        started_at=run.started_at,
        finished_at=run.finished_at,
        batches_verified=run.batches_verified,
        batches_total=len(run.batches),
        notes=runs.changed_notes(db, run.id),
        warnings=run.warnings,
        reason=run.halt_reason if halted else None,
        # A pause ends by itself, but only the daemon retries a failure.
        waiting_until=run.retry_at if halted and (daemon_running or run.outcome != "failed") else None,
        undone=run.is_undone,
    )


def _index_status(agent: Agent, problems: list[Problem], waiting: bool) -> IndexStatus | None:
    try:
        fresh = freshness(agent.tree, agent.settings)
    except NotesUnavailableError:
        return None
    if any(problem.kind == "index" for problem in problems):
        state = "failed"
    else:
        state = "current" if fresh.is_current else "waiting" if waiting else "stale" if fresh.exists else "missing"
    return IndexStatus(state, fresh.built_at, fresh.changed_notes)


def _next_command(agent: AgentStatus, daemon_running: bool) -> str | None:
    flag = f"-a {agent.name}"
    if agent.problems:
        return agent.problems[0].command
    if not agent.sources:
        return f"hilo setup {flag}"
    if agent.run and agent.run.outcome == "working":
        return None
    if agent.schedule_state != "active" and (agent.pending_messages or not agent.last_capture_at):
        return f"hilo consolidate {flag}"
    if agent.run and agent.run.warnings:
        return f"hilo run show {flag}"
    if not daemon_running and agent.index and agent.index.state in ("stale", "missing"):
        return f"hilo index {flag}"
    return None
