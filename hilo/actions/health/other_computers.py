"""On the main node: the statuses that other computers last sent. A stale or missing one is unavailable."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache

from pydantic import TypeAdapter, ValidationError

from hilo import clock
from hilo.actions.health.agent_status import AgentStatus
from hilo.actions.health.problems import Problem
from hilo.consolidate.runs.schedules import is_since
from hilo.errors import HiloError
from hilo.home import computers
from hilo.home.computers import StoredStatus
from hilo.home.database import Database
from hilo.text.display import age

FRESH_FOR = timedelta(minutes=5)
# Laptops sleep. The report shows a silent computer at once, but an alert waits this long.
_ALERT_AFTER = timedelta(days=1)
UNAVAILABLE = "unavailable"


def elsewhere(db: Database, agent: str | None = None) -> list[AgentStatus]:
    fresh_since = clock.stamp(clock.now() - FRESH_FOR)
    return [_status(stored, fresh_since) for stored in computers.stored_statuses(db, agent)]


def one_elsewhere(db: Database, agent: str) -> AgentStatus:
    if not (found := elsewhere(db, agent)):
        raise HiloError(f"There is no agent named {agent[:80]!r} on another computer.", "See `hilo computer list`.")
    return found[0]


def computer_problems(db: Database) -> Iterator[Problem]:
    for name, problems in computers.stored_problems(db, clock.stamp(clock.now() - FRESH_FOR)).items():
        for it in TypeAdapter(list[Problem]).validate_json(problems):
            yield replace(it, kind=f"{it.kind} of {name}", text=f"On {name}: {it.text}")


def deserves_alert(agent: AgentStatus) -> bool:
    return agent.available or not is_since(agent.reported_at or "", clock.stamp(clock.now() - _ALERT_AFTER))


def _status(stored: StoredStatus, fresh_since: str) -> AgentStatus:
    computer, at = stored.computer, stored.at
    if at is None:
        return _unavailable(stored, f"{computer} has sent no status yet.", "hilo join")
    if not is_since(at, fresh_since):
        return _unavailable(stored, f"{computer} has sent no status for {age(at)}.", "hilo daemon start")
    if stored.text is None:
        return _unavailable(stored, f"{computer} has no agent of this name.", f"hilo agent add {stored.agent}")
    with suppress(ValidationError):
        sent = status_adapter().validate_json(stored.text)
        # Only broken settings, which are a problem, leave the index unknown.
        if None not in (sent.pending_messages, sent.generation) and (sent.index or sent.problems):
            return replace(sent, computer=computer, reported_at=at)
    return _unavailable(stored, f"The status from {computer} cannot be read.", "hilo computer sync")


def _unavailable(stored: StoredStatus, why: str, command: str) -> AgentStatus:
    problem = Problem(UNAVAILABLE, f"Its status is unavailable: {why}", command, UNAVAILABLE)
    return AgentStatus(
        name=stored.agent,
        last_outcome=UNAVAILABLE,
        problems=[problem],
        next_command=command,
        computer=stored.computer,
        available=False,
        reported_at=stored.at or stored.added_at,
    )


@cache
def status_adapter() -> TypeAdapter[AgentStatus]:
    return TypeAdapter(AgentStatus)
