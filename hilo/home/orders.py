"""Operations that the main node asks of an agent's owner, which fetches them and does each at most once."""

import secrets
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from hilo import clock
from hilo.errors import HiloError
from hilo.home.database import Database, transaction

Operation = Literal["consolidate", "index", "rebuild", "skip"]

# A laptop that wakes next week must not spend money on an old order.
_GOOD_FOR = timedelta(hours=1)
_KEPT_FOR = timedelta(days=30)
_COLUMNS = "id, agent, kind, run, batches, at, state, result"
EXPIRED = "Its owner did not take it up within an hour, so it was dropped."


@dataclass(frozen=True)
class Order:
    id: str
    agent: str
    operation: Operation
    # The run that was shown when the order was given, and how many of its batches were verified.
    run: str | None
    batches: int | None
    at: str
    state: str = "queued"
    result: str | None = None

    def has_expired(self) -> bool:
        return self.at < clock.stamp(clock.now() - _GOOD_FOR)


def queue(db: Database, computer: str, agent: str, operation: Operation, run: str | None, batches: int | None) -> Order:
    with transaction(db):
        db.execute("DELETE FROM orders WHERE at < ?", (clock.stamp(clock.now() - _KEPT_FOR),))
        if any(it.state == "queued" for it in of_agent(db, agent)):
            raise HiloError(f"An operation for {agent} is still waiting for {computer}.", "Wait until it has taken it.")
        _store(db, computer, order := Order(secrets.token_hex(8), agent, operation, run, batches, clock.stamp()))
    return order


def of_agent(db: Database, agent: str) -> list[Order]:
    """The newest few orders for the agent."""
    rows = db.execute(f"SELECT {_COLUMNS} FROM orders WHERE agent = ? ORDER BY at DESC LIMIT 5", (agent,))
    orders = (Order(*row) for row in rows)
    return [
        replace(it, state="failed", result=EXPIRED) if it.state == "queued" and it.has_expired() else it
        for it in orders
    ]


def exchange(db: Database, computer: str, known: list[Order]) -> list[Order]:
    """On the main node: record the states that the computer reports, and return the orders that it lacks."""
    reported = [(it.state.replace("queued", "taken"), it.result, it.id, computer) for it in known]
    db.executemany("UPDATE orders SET state = ?, result = ? WHERE id = ? AND computer = ?", reported)
    rows = db.execute(f"SELECT {_COLUMNS} FROM orders WHERE computer = ? AND state = 'queued'", (computer,))
    return [order for row in rows if not (order := Order(*row)).has_expired()]


def held_here(db: Database) -> list[Order]:
    return [Order(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM orders WHERE computer IS NULL ORDER BY at")]


def take(db: Database, reported: list[Order], new: list[Order]) -> None:
    """On the owner: drop the finished orders that the main node has now heard of, and store the new ones."""
    with transaction(db):
        db.executemany(
            "DELETE FROM orders WHERE id = ?", [(it.id,) for it in reported if it.state in ("done", "failed")]
        )
        for order in new:
            _store(db, None, replace(order, at=clock.stamp(), state="queued"))


def unfinished(db: Database) -> list[Order]:
    return [it for it in held_here(db) if it.state in ("queued", "taken")]


def set_state(db: Database, order: Order, state: str, result: str | None = None) -> None:
    db.execute("UPDATE orders SET state = ?, result = ? WHERE id = ?", (state, result, order.id))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM orders WHERE agent = ?", (agent,))


def forget_computer(db: Database, computer: str) -> None:
    db.execute("DELETE FROM orders WHERE computer = ?", (computer,))


def _store(db: Database, computer: str | None, order: Order) -> None:
    row = (computer, *vars(order).values())
    db.execute(f"INSERT OR IGNORE INTO orders (computer, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
