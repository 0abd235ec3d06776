"""On an agent's owner: carrying out the main node's orders, each at most once."""

from hilo.actions.runs.operations import Outcome, perform
from hilo.errors import HiloError
from hilo.home import database, locks, orders
from hilo.home.layout import Home
from hilo.home.orders import Order
from hilo.memory.agent import Agent


def carry_out(home: Home) -> list[str]:
    """Do the orders that wait, and return a line about each."""
    results = []
    with (
        locks.hold(home.lock_file("orders"), "working on the main node's orders", wait=1),
        database.connect(home) as db,
    ):
        for order in orders.unfinished(db):
            orders.set_state(db, order, "taken")
            outcome = _outcome(home, order)
            orders.set_state(db, order, "done" if outcome.ok else "failed", outcome.text)
            results.append(f"{order.agent}, {order.operation}: {outcome.text}")
    return results


def _outcome(home: Home, order: Order) -> Outcome:
    if order.state == "taken":
        return Outcome(False, "It was cut off, and is not started again.")
    if order.has_expired():
        return Outcome(False, orders.EXPIRED)
    try:
        return perform(Agent.load(home, order.agent), order.operation, order.run, order.batches)
    except HiloError as error:
        return Outcome(False, str(error))
