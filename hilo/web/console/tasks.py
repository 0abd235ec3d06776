"""Operations that the console has started. They take minutes, so each runs in a thread."""

import logging
import threading
from dataclasses import dataclass

from hilo import clock
from hilo.actions.runs.operations import TITLES, Outcome, perform
from hilo.errors import BusyError
from hilo.home.orders import Operation
from hilo.memory.agent import Agent

log = logging.getLogger(__name__)


@dataclass
class Task:
    title: str
    started_at: str
    outcome: Outcome | None = None


class Tasks:
    def __init__(self) -> None:
        self._latest: dict[str, Task] = {}
        self._lock = threading.Lock()

    def of(self, agent: str) -> Task | None:
        return self._latest.get(agent)

    def start(self, agent: Agent, operation: Operation, run: str | None, batch: int | None) -> None:
        """Start the operation. It stops if the console does, and the next start goes on from there."""
        task = Task(TITLES[operation], clock.stamp())

        def work() -> None:
            try:
                task.outcome = perform(agent, operation, run, batch)
            except Exception as error:
                log.exception("%s failed", task.title)
                task.outcome = Outcome(False, f"It ended with {type(error).__name__}. The console's terminal has more.")

        with self._lock:
            if (earlier := self.of(agent.name)) and not earlier.outcome:
                raise BusyError(f"“{earlier.title}” is still at work for {agent.name}.", "Wait until it has finished.")
            self._latest[agent.name] = task
        threading.Thread(target=work, daemon=True).start()
