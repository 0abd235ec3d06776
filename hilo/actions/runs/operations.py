"""What the owner can have done to an agent from afar: in the console, or from the main node."""

from dataclasses import dataclass
from typing import get_args

from hilo.errors import HiloError, UsageError
from hilo.home.orders import Operation
from hilo.memory.agent import Agent
from hilo.text.display import count, outcome_name

TITLES: dict[Operation, str] = {
    "consolidate": "Consolidate now",
    "index": "Index now",
    "rebuild": "Rebuild pending input",
    "skip": "Skip the failed batch",
}


@dataclass(frozen=True)
class Outcome:
    ok: bool
    text: str
    run: str | None = None


def checked(name: str) -> Operation:
    operations: tuple[Operation, ...] = get_args(Operation)
    for operation in operations:
        if operation == name.strip().lower():
            return operation
    raise UsageError(f"There is no operation {name[:40]!r}.", f"Use one of {', '.join(operations)}.")


def perform(agent: Agent, operation: Operation, run: str | None = None, batch: int | None = None) -> Outcome:
    """Carry out an operation. `run` and `batch`, its count of verified batches, must still be what the owner saw."""
    from hilo.actions.notes import index
    from hilo.actions.runs import consolidate, manage

    try:
        if operation == "index":
            indexed = index.refresh_index(agent)
            index.refresh_conversations(agent, seconds=0 if indexed.embedder_error else index.EMBEDDING_SECONDS)
            said = f"Indexed {count(indexed.passages, 'passage')}, {indexed.embedded:,} newly embedded."
            return Outcome(not indexed.embedder_error, " ".join([said, *indexed.warnings[:3]]))
        if operation != "consolidate" and batch not in (None, manage.show_run(agent, run)[0].batches_verified):
            raise HiloError("The run has moved on since you looked at it.", "Nothing was changed; look again.")
        if operation == "rebuild":
            manage.rebuild_run(agent, run, lambda _: None)
        done = manage.skip_batch(agent, run, lambda _: None) if operation == "skip" else consolidate.consolidate(agent)
    except (HiloError, OSError) as error:
        return Outcome(False, agent.tree.masked(str(error)))
    if not done.run:
        return Outcome(True, "Nothing new to consolidate.")
    said = f"{outcome_name(done.outcome)}: {done.batches_verified} of {count(done.batches_total, 'batch')} verified."
    return Outcome(not done.errors, " ".join([said, *done.errors]), done.run)
