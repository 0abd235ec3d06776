"""On the main node: taking in the statuses that computers send, and ordering operations for their agents."""

from pydantic import BaseModel, TypeAdapter, model_validator

from hilo.actions.health.agent_status import AgentStatus
from hilo.actions.health.other_computers import one_elsewhere, status_adapter
from hilo.actions.health.problems import Problem
from hilo.errors import HiloError
from hilo.home import computers, database, orders
from hilo.home.computers import Computer, NotAllowedError
from hilo.home.database import transaction
from hilo.home.layout import Home
from hilo.home.orders import Operation, Order
from hilo.text.display import count

_MOST_CHARS, _MOST_PROBLEMS = 2_000, 20


class Sync(BaseModel):
    agents: list[AgentStatus]
    problems: list[Problem] = []
    orders: list[Order] = []

    @model_validator(mode="before")
    @classmethod
    def _fit_for_a_report(cls, sent: object) -> object:
        return _in_short_lines(sent)


def _in_short_lines(sent: object, key: str = "") -> object:
    """Cut all text to short single lines, so that a computer can neither flood the report nor forge part of it."""
    if isinstance(sent, dict):
        return {name: _in_short_lines(value, name) for name, value in sent.items()}
    if isinstance(sent, list):
        return [_in_short_lines(it) for it in (sent[:_MOST_PROBLEMS] if key == "problems" else sent)]
    return " ".join(sent[:_MOST_CHARS].splitlines()) if isinstance(sent, str) else sent


def receive(home: Home, computer: Computer, sync: Sync) -> list[Order]:
    """Store a computer's statuses and return its new orders. An agent that it leaves out becomes unavailable."""
    sent = {it.name: status_adapter().dump_json(it).decode() for it in sync.agents}
    if strangers := sent.keys() - set(computer.named("owner")):
        raise NotAllowedError(f"This token does not own {min(strangers)[:80]!r}.", "See `hilo computer list` there.")
    with database.connect(home) as db, transaction(db):
        computers.note_statuses(db, computer, sent, TypeAdapter(list[Problem]).dump_json(sync.problems).decode())
        return orders.exchange(db, computer.name, sync.orders)


def order(home: Home, name: str, operation: Operation) -> Order:
    """Queue an operation for the agent's owner. A rebuild or skip is tied to the run as last reported."""
    with database.connect(home) as db:
        agent = one_elsewhere(db, name)
        if not agent.available:
            raise HiloError(agent.problems[0].text, "Nothing was queued; try again when it reports.")
        run = agent.run if operation in ("rebuild", "skip") else None
        if operation in ("rebuild", "skip") and not (run and run.can_be_rebuilt):
            raise HiloError(f"{name} has no failed or paused run.", "Nothing was queued.")
        at = (run.id, run.batches_verified) if run else (None, None)
        return orders.queue(db, agent.computer or "", name, operation, *at)


def with_orders(home: Home, name: str) -> tuple[AgentStatus, list[Order]]:
    """The last status of an agent that another computer owns, and the orders given for it."""
    with database.connect(home) as db:
        return one_elsewhere(db, name), orders.of_agent(db, name)


def order_in_words(agent: AgentStatus, operation: Operation) -> str:
    paying = {"skip": "Nobody pays for it.", "index": "Its embedder's account pays, if it has one."}.get(operation)
    paying = paying or (f"It is paid by {agent.payer} there." if agent.payer else "No account pays for it.")
    if operation == "rebuild" and agent.run:
        verified = count(agent.run.batches_verified, "verified batch")
        paying = f"A new run reads all that is pending, and the {verified} of run {agent.run.id} again. {paying}"
    if operation in ("consolidate", "rebuild"):
        paying += " The index is then refreshed, which its embedder's account pays for, if it has one."
    return f"{agent.computer} does this for {agent.name}, with the settings saved there. {paying}"
