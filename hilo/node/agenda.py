"""A worker thread's queue of agents, each with the time from which it is due."""

import threading
import time


class Agenda:
    def __init__(self) -> None:
        self.closed = False
        self._due: dict[str, float] = {}
        self._changed = threading.Condition()

    def add(self, name: str, delay: float = 0) -> None:
        """Queue an agent. The earlier time wins, so a burst of events makes one visit and a stream cannot delay it."""
        with self._changed:
            due = time.monotonic() + delay
            self._due[name] = min(self._due.get(name, due), due)
            self._changed.notify()

    def take(self, wait: float) -> str | None:
        """The agent that is due first, or None if the wait ends or the agenda closes before one is."""
        deadline = time.monotonic() + wait
        with self._changed:
            while not self.closed:
                now, first = time.monotonic(), min(self._due, key=self._due.__getitem__, default=None)
                if first is not None and self._due[first] <= now:
                    del self._due[first]
                    return first
                if now >= deadline:
                    break
                self._changed.wait(min([deadline, *self._due.values()]) - now)
        return None

    def has_due(self, within: float) -> bool:
        with self._changed:
            return any(due <= time.monotonic() + within for due in self._due.values())

    def close(self) -> None:
        with self._changed:
            self.closed = True
            self._changed.notify_all()
