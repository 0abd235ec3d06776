"""What the owner can have done to an agent from afar: in the console, or from the main node."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
    summary: str
    run: str | None = None
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([self.summary, *self.errors, *self.warnings[:3]])


def checked(name: str) -> Operation:
    operations: tuple[Operation, ...] = get_args(Operation)
    for operation in operations:
        if operation == name.strip().lower():
            return operation
    raise UsageError(f"There is no operation {name[:40]!r}.", f"Use one of {', '.join(operations)}.")


def perform(
    agent: Agent,
    operation: Operation,
    run: str | None = None,
    batch: int | None = None,
    on_index: Callable[[int, int], None] | None = None,
) -> Outcome:
    """Carry out an operation. `run` and `batch`, its count of verified batches, must still be what the owner saw."""
    from hilo.actions.notes import index
    from hilo.actions.runs import consolidate, manage

    try:
        if operation == "index":
            indexed = index.refresh_index(agent, progress=on_index)
            seconds = 0 if indexed.embedder_error else index.EMBEDDING_SECONDS
            index.refresh_conversations(agent, seconds=seconds, progress=on_index)
            said = f"Indexed {count(indexed.passages, 'passage')}, {indexed.embedded:,} newly embedded."
            return Outcome(not indexed.embedder_error, said, warnings=indexed.warnings)
        if operation != "consolidate" and batch not in (None, manage.show_run(agent, run)[0].batches_verified):
            raise HiloError("The run has moved on since you looked at it.", "Nothing was changed; look again.")
        if operation == "rebuild":
            manage.rebuild_run(agent, run, lambda _: None)
        if operation == "skip":
            done = manage.skip_batch(agent, run, lambda _: None)
        else:
            done = consolidate.consolidate(agent, on_index=on_index)
    except (HiloError, OSError) as error:
        return Outcome(False, agent.tree.masked(str(error)))
    if not done.run:
        return Outcome(True, "Nothing new to consolidate.", warnings=done.warnings)
    state = "Stopped" if done.stopped and done.outcome == "unfinished" else outcome_name(done.outcome)
    said = f"{state}: {done.batches_verified} of {count(done.batches_total, 'batch')} verified."
    return Outcome(not done.errors, said, done.run, done.errors, done.warnings)
