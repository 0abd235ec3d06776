"""Operations that the console has started. They take minutes, so each runs in a thread."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from hilo import clock
from hilo.actions.health.agent_status import AgentStatus
from hilo.actions.health.status import status
from hilo.actions.runs.operations import TITLES, Outcome, perform
from hilo.errors import BusyError, HiloError
from hilo.home.orders import Operation
from hilo.memory.agent import Agent

log = logging.getLogger(__name__)


@dataclass
class Task:
    operation: Operation
    started_at: str
    # Those known before it started.
    warnings: list[str]
    is_stopping: bool = False
    # How many passages or messages are done and due, once it has come to the index.
    indexed: tuple[int, int] | None = None
    outcome: Outcome | None = None
    # How the agent stood when it ended.
    ended_in: object = None

    @property
    def title(self) -> str:
        return TITLES[self.operation]

    def on_index(self, done: int, due: int) -> None:
        self.indexed = (done, due)
        if self.is_stopping:
            raise HiloError("You stopped the indexing.", "What was embedded is kept for the next time.")


class Tasks:
    def __init__(self) -> None:
        self._latest: dict[str, Task] = {}
        self._heard: dict[str, list[str]] = {}
        self._lock = threading.Lock()

    def heard(self, agent: str, warnings: list[str]) -> list[str]:
        """Keep a preview's warnings for the task, whose own capture will not meet them again. Returns all so far."""
        with self._lock:
            kept = self._heard[agent] = list(dict.fromkeys([*self._heard.get(agent, ()), *warnings]))
        return kept

    def at_work(self, agent: str) -> Task | None:
        return task if (task := self._latest.get(agent)) and not task.outcome else None

    def to_show(self, agent: AgentStatus) -> Task | None:
        """The task at work, or one that has ended: once, and only if nothing since has made its outcome untrue."""
        with self._lock:
            if not (task := self._latest.get(agent.name)) or not task.outcome:
                return task
            del self._latest[agent.name]
        return task if task.ended_in in (None, _standing(agent)) else None

    def start(
        self, agent: Agent, operation: Operation, run: str | None, batch: int | None, warnings: list[str]
    ) -> None:
        """Start the operation. It stops if the console does, and the next start goes on from there."""
        task = Task(operation, clock.stamp(), warnings)
        heard = self.heard(agent.name, [])

        def work() -> None:
            try:
                outcome = perform(agent, operation, run, batch, task.on_index)
                with suppress(HiloError, OSError):  # the overview will say what is wrong
                    task.ended_in = _standing(status(agent.home, [agent.name]).agents[0])
            except Exception as error:
                log.exception("%s failed", task.title)
                outcome = Outcome(False, f"It ended with {type(error).__name__}. The console's terminal has more.")
            task.outcome = replace(outcome, warnings=list(dict.fromkeys([*heard, *outcome.warnings])))

        with self._lock:
            if earlier := self.at_work(agent.name):
                raise BusyError(f"“{earlier.title}” is still at work for {agent.name}.", "Wait until it has finished.")
            self._latest[agent.name] = task
            self._heard.pop(agent.name, None)
        threading.Thread(target=work, daemon=True).start()


def _standing(agent: AgentStatus) -> object:
    run = agent.run and (agent.run.id, agent.run.outcome, agent.run.batches_verified, agent.run.undone)
    return run, agent.last_start_at, bool(agent.index and agent.index.state == "failed")
