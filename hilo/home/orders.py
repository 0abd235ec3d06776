"""Operations that the main node asks of an agent's owner, which fetches them and does each at most once."""

import secrets
from dataclasses import dataclass, replace
from datetime import timedelta

from hilo import clock
from hilo.actions.runs.operations import Operation, Outcome, perform
from hilo.errors import HiloError
from hilo.home import database, locks
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.agent import Agent

# A laptop that opens next week must not start spending on an old click.
_GOOD_FOR = timedelta(hours=1)
_KEPT_FOR = timedelta(days=30)
_COLUMNS = "id, agent, kind, run, batches, at, state, result"
_EXPIRED = "Its owner did not take it up within an hour, so it was dropped."


@dataclass(frozen=True)
class Order:
    id: str
    agent: str
    operation: Operation
    # The run that the owner of the fleet was looking at, and how many of its batches were verified.
    run: str | None
    batches: int | None
    at: str
    state: str = "queued"
    result: str | None = None


def queue(db: Database, computer: str, agent: str, operation: Operation, run: str | None, batches: int | None) -> Order:
    with transaction(db):
        db.execute("DELETE FROM orders WHERE at < ?", (clock.stamp(clock.now() - _KEPT_FOR),))
        if any(it.state == "queued" for it in of_agent(db, agent)):
            raise HiloError(f"An operation for {agent} is still waiting for {computer}.", "Wait until it has taken it.")
        _store(db, computer, order := Order(secrets.token_hex(8), agent, operation, run, batches, clock.stamp()))
    return order


def of_agent(db: Database, agent: str) -> list[Order]:
    """The newest few."""
    rows = db.execute(f"SELECT {_COLUMNS} FROM orders WHERE agent = ? ORDER BY at DESC LIMIT 5", (agent,))
    orders = (Order(*row) for row in rows)
    return [
        replace(it, state="failed", result=_EXPIRED) if it.state == "queued" and _is_old(it) else it for it in orders
    ]


def exchange(db: Database, computer: str, known: list[Order]) -> list[Order]:
    """On the main node: note how those that the computer has stand, and give it those that it has not."""
    reported = [(it.state.replace("queued", "taken"), it.result, it.id, computer) for it in known]
    db.executemany("UPDATE orders SET state = ?, result = ? WHERE id = ? AND computer = ?", reported)
    rows = db.execute(f"SELECT {_COLUMNS} FROM orders WHERE computer = ? AND state = 'queued'", (computer,))
    return [order for row in rows if not _is_old(order := Order(*row))]


def held_here(db: Database) -> list[Order]:
    return [Order(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM orders WHERE computer IS NULL ORDER BY at")]


def take(db: Database, reported: list[Order], new: list[Order]) -> None:
    """On the owner, once the main node has heard of `reported`."""
    with transaction(db):
        db.executemany(
            "DELETE FROM orders WHERE id = ?", [(it.id,) for it in reported if it.state in ("done", "failed")]
        )
        for order in new:
            _store(db, None, replace(order, at=clock.stamp(), state="queued"))


def are_waiting(db: Database) -> bool:
    return any(it.state in ("queued", "taken") for it in held_here(db))


def carry_out(home: Home) -> list[str]:
    """Returns each one's result."""
    results = []
    with (
        locks.hold(home.lock_file("orders"), "working on the main node's orders", wait=1),
        database.connect(home) as db,
    ):
        for order in (it for it in held_here(db) if it.state in ("queued", "taken")):
            db.execute("UPDATE orders SET state = 'taken' WHERE id = ?", (order.id,))
            outcome = _outcome(home, order)
            ended = ("done" if outcome.ok else "failed", outcome.text, order.id)
            db.execute("UPDATE orders SET state = ?, result = ? WHERE id = ?", ended)
            results.append(f"{order.agent}, {order.operation}: {outcome.text}")
    return results


def _outcome(home: Home, order: Order) -> Outcome:
    if order.state == "taken" or _is_old(order):
        return Outcome(False, "It was cut off, and is not started again." if order.state == "taken" else _EXPIRED)
    try:
        return perform(Agent.load(home, order.agent), order.operation, order.run, order.batches)
    except HiloError as error:
        return Outcome(False, str(error))


def _store(db: Database, computer: str | None, order: Order) -> None:
    row = (computer, *vars(order).values())
    db.execute(f"INSERT OR IGNORE INTO orders (computer, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _is_old(order: Order) -> bool:
    return order.at < clock.stamp(clock.now() - _GOOD_FOR)
