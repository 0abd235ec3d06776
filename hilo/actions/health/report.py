"""The fleet report: the status in words, short enough for a phone."""

from collections.abc import Iterator, Mapping
from datetime import tzinfo
from zoneinfo import ZoneInfo

from hilo.actions.health.agent_status import MAIN_NODE, AgentStatus, IndexStatus, RunStatus
from hilo.actions.health.status import Status
from hilo.text.display import age, ago, count, money, outcome_name, zoned_time

_LISTED = 3


def title(status: Status) -> str:
    day = f"{status.at.astimezone(ZoneInfo(status.timezone)):%a %d %b}"
    troubled = [agent.name for agent in status.agents if agent.problems] + ["the node"] * bool(status.problems)
    if not troubled:
        return f"Hilo, {day}: nothing needs you"
    return f"Hilo, {day}: {_some(troubled)} {'needs' if len(troubled) == 1 else 'need'} you"


def body(status: Status, findings: Mapping[str, int]) -> str:
    """`findings` is each agent's count from `hilo review`. They are no problem, so they leave the title alone."""
    zone = ZoneInfo(status.timezone)
    node = [f"{problem.text} Next: {problem.command}" for problem in status.problems]
    agents = sorted(status.agents, key=lambda agent: not agent.problems)
    sections = [
        "\n  ".join([name_and_place(agent), *_lines(agent, zone, findings.get(agent.name, 0))]) for agent in agents
    ]
    return "\n\n".join(node + sections) or "There are no agents yet. Next: hilo agent add NAME"


def name_and_place(agent: AgentStatus) -> str:
    return f"{agent.name}, on {agent.computer}" if agent.computer else agent.name


def run_in_words(run: RunStatus, zone: tzinfo) -> str:
    if run.waiting_until:
        return f"{outcome_name(run.outcome)}, waiting until {zoned_time(run.waiting_until, zone)}"
    return outcome_name(run.outcome) + (", then undone" if run.undone else "")


def index_in_words(index: IndexStatus | None) -> str:
    if index is None:
        return "unknown"
    behind = f"{count(index.changed_notes, 'note')} behind" if index.changed_notes else "vectors missing"
    return {"stale": behind, "missing": "not built", "waiting": "waits for the run"}.get(index.state, index.state)


def schedule_in_words(agent: AgentStatus, zone: tzinfo) -> str:
    if agent.next_run_at:
        return f"next {zoned_time(agent.next_run_at, zone)}"
    return {"active": agent.schedule, "paused": "paused", "inactive": "no daemon"}.get(
        agent.schedule_state or ""
    ) or "unknown"


def _backlog(agent: AgentStatus) -> str:
    if not agent.oldest_pending_at:
        return "none"
    return f"{count(agent.pending_messages or 0, 'message')}, oldest {age(agent.oldest_pending_at)}"


def _lines(agent: AgentStatus, zone: tzinfo, findings: int) -> Iterator[str]:
    yield from (f"Needs you: {problem.text}" for problem in agent.problems)
    if agent.available and agent.computer == MAIN_NODE:
        yield f"Waiting to be sent: {_backlog(agent)}"
    elif agent.available:
        yield from _details(agent, zone)
    if findings:
        yield f"To review: {count(findings, 'finding')} (hilo review -a {agent.name})"
    if agent.next_command:
        there = f", on {agent.computer}" if agent.computer not in (None, MAIN_NODE) else ""
        yield f"Next{there}: {agent.next_command}"


def _details(agent: AgentStatus, zone: tzinfo) -> Iterator[str]:
    if run := agent.run:
        verified = f"{run.batches_verified} of {count(run.batches_total, 'batch')} verified"
        yield f"Last run: {run_in_words(run, zone)}; {verified}, {ago(run.finished_at or run.started_at)}"
        if run.reason and not any(problem.kind == "run" for problem in agent.problems):
            yield f"Stopped by: {run.reason}"
        if run.notes:
            yield f"Notes changed: {_some(run.notes)}"
        yield from (f"Warning: {warning}" for warning in run.warnings[:_LISTED])
        if len(run.warnings) > _LISTED:
            yield f"Warning: and {len(run.warnings) - _LISTED} more"
    else:
        yield "Last run: none yet"
    if agent.last_outcome == "nothing_new":
        yield f"Last start: nothing new, {ago(agent.last_start_at)}"
    if formed := agent.formation:
        yield f"Last formation: {run_in_words(formed, zone)}, {ago(formed.finished_at or formed.started_at)}"
    yield f"Backlog: {_backlog(agent)}"
    yield f"Last capture: {ago(agent.last_capture_at) if agent.last_capture_at or agent.sources else 'no sources'}"
    yield f"Index: {index_in_words(agent.index)}"
    yield f"Renewal: {'queued' if agent.renewal_queued else 'not queued'} (generation {agent.generation})"
    if agent.renewal_queued and agent.cannot_renew:
        yield f"Not renewed: sessions that {_some(agent.cannot_renew)} started; a new one there gets the handover"
    yield f"Schedule: {schedule_in_words(agent, zone)}"
    spent = f"{agent.tokens_24h or 0:,} tokens, {money(agent.dollars_24h)}"
    yield f"Last 24 hours: {spent} ({agent.connection or 'unknown'})"


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
