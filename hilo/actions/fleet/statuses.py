"""On the main node: how the agents of other computers stand. Stale or missing status is unavailable."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cache
from sqlite3 import Row

from pydantic import BaseModel, TypeAdapter, ValidationError, model_validator

from hilo import clock
from hilo.actions.fleet import orders
from hilo.actions.fleet.orders import Order
from hilo.actions.health.agent_status import AgentStatus
from hilo.actions.health.problems import Problem
from hilo.actions.runs.operations import Operation
from hilo.consolidate.runs.schedules import is_since
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.computers import Computer, NotAllowedError
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.text.display import age

FRESH_FOR = timedelta(minutes=5)
# Laptops sleep. The report says so at once, and an alert only after this long.
_ALERT_AFTER = timedelta(days=1)
UNAVAILABLE = "unavailable"
_MOST_CHARS, _MOST_PROBLEMS = 2_000, 20
_OWNED = """SELECT name, agent, status, status_at, added_at FROM computer_agents JOIN computers ON name = computer
    WHERE role = 'owner' AND agent = coalesce(?, agent) ORDER BY agent"""


class Sync(BaseModel):
    agents: list[AgentStatus]
    problems: list[Problem] = []
    orders: list[Order] = []

    @model_validator(mode="before")
    @classmethod
    def _fit_for_a_report(cls, sent: object) -> object:
        return _in_short_lines(sent)


def _in_short_lines(sent: object, key: str = "") -> object:
    """So that one computer's words can neither flood the report nor pass for another agent's block."""
    if isinstance(sent, dict):
        return {name: _in_short_lines(value, name) for name, value in sent.items()}
    if isinstance(sent, list):
        return [_in_short_lines(it) for it in (sent[:_MOST_PROBLEMS] if key == "problems" else sent)]
    return " ".join(sent[:_MOST_CHARS].splitlines()) if isinstance(sent, str) else sent


def receive(home: Home, computer: Computer, sync: Sync) -> list[Order]:
    """An agent that it leaves out is unavailable from now on."""
    sent = {it.name: _adapter().dump_json(it).decode() for it in sync.agents}
    if strangers := sent.keys() - set(computer.named("owner")):
        raise NotAllowedError(f"This token does not own {min(strangers)[:80]!r}.", "See `hilo computer list` there.")
    with database.connect(home) as db, transaction(db):
        db.executemany(
            "UPDATE computer_agents SET status = ?, status_at = ? WHERE computer = ? AND agent = ?",
            [(sent.get(agent), clock.stamp(), computer.name, agent) for agent in computer.named("owner")],
        )
        problems = TypeAdapter(list[Problem]).dump_json(sync.problems).decode()
        db.execute("UPDATE computers SET problems = ? WHERE name = ?", (problems, computer.name))
        return orders.exchange(db, computer.name, sync.orders)


def elsewhere(db: Database, agent: str | None = None) -> list[AgentStatus]:
    fresh_since = clock.stamp(clock.now() - FRESH_FOR)
    return [_status(row, fresh_since) for row in db.execute(_OWNED, (agent,))]


def one_elsewhere(db: Database, agent: str) -> AgentStatus:
    if not (found := elsewhere(db, agent)):
        raise HiloError(f"There is no agent named {agent[:80]!r} on another computer.", "See `hilo computer list`.")
    return found[0]


def computer_problems(db: Database) -> Iterator[Problem]:
    rows = db.execute(
        "SELECT name, problems FROM computers WHERE problems <> '[]' AND revoked_at IS NULL AND seen_at >= ?",
        (clock.stamp(clock.now() - FRESH_FOR),),
    )
    for name, problems in rows.fetchall():
        for it in TypeAdapter(list[Problem]).validate_json(problems):
            yield replace(it, kind=f"{it.kind} of {name}", text=f"On {name}: {it.text}")


def deserves_alert(agent: AgentStatus) -> bool:
    return agent.available or not is_since(agent.reported_at or "", clock.stamp(clock.now() - _ALERT_AFTER))


def order(home: Home, name: str, operation: Operation) -> Order:
    """For the run as it was last reported."""
    with database.connect(home) as db:
        agent = one_elsewhere(db, name)
        if not agent.available:
            raise HiloError(agent.problems[0].text, "Nothing was queued; try again when it reports.")
        run = agent.run if operation in ("rebuild", "skip") else None
        if operation in ("rebuild", "skip") and not (run and run.can_be_rebuilt):
            raise HiloError(f"{name} has no failed or paused run.", "Nothing was queued.")
        at = (run.id, run.batches_verified) if run else (None, None)
        return orders.queue(db, agent.computer or "", name, operation, *at)


def order_in_words(agent: AgentStatus, operation: Operation) -> str:
    paying = {"skip": "Nobody pays for it.", "index": "Its embedder's account pays, if it has one."}.get(operation)
    paying = paying or (f"It is paid by {agent.payer} there." if agent.payer else "No account pays for it.")
    return f"{agent.computer} does this for {agent.name}, with the settings saved there. {paying}"


def _status(row: Row, fresh_since: str) -> AgentStatus:
    computer, at = row["name"], row["status_at"]
    if at is None:
        return _unavailable(row, f"{computer} has sent no status yet.", "hilo join")
    if not is_since(at, fresh_since):
        return _unavailable(row, f"{computer} has sent no status for {age(at)}.", "hilo daemon start")
    if row["status"] is None:
        return _unavailable(row, f"{computer} has no agent of this name.", f"hilo agent add {row['agent']}")
    with suppress(ValidationError):
        sent = _adapter().validate_json(row["status"])
        # Only broken settings, which are a problem, leave the index unknown.
        if None not in (sent.pending_messages, sent.generation) and (sent.index or sent.problems):
            return replace(sent, computer=computer, reported_at=at)
    return _unavailable(row, f"The status from {computer} cannot be read.", "hilo computer sync")


def _unavailable(row: Row, why: str, command: str) -> AgentStatus:
    problem = Problem(UNAVAILABLE, f"Its status is unavailable: {why}", command, UNAVAILABLE)
    return AgentStatus(
        name=row["agent"],
        last_outcome=UNAVAILABLE,
        problems=[problem],
        next_command=command,
        computer=row["name"],
        available=False,
        reported_at=row["status_at"] or row["added_at"],
    )


@cache
def _adapter() -> TypeAdapter[AgentStatus]:
    return TypeAdapter(AgentStatus)
