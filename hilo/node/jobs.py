"""Starting jobs and collecting how they ended."""

import logging
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

from hilo.home.layout import Home
from hilo.node import children

log = logging.getLogger(__name__)

# Fifty agents share one schedule. A few start at a time, and one that takes long stops counting.
_STARTING_AT_ONCE = 4
_STARTING_SECONDS = 10
_REST_AFTER_CRASH_SECONDS = 60
_LOGGED_BYTES = 4_000

Job = tuple[str, str]


@dataclass(frozen=True)
class _Running:
    child: children.Child
    output: IO[bytes]
    since: float


@dataclass(frozen=True)
class Ended:
    kind: str
    agent: str
    # Why the job could not even record its own outcome.
    crash: str | None


class Jobs:
    def __init__(self, home: Home, on_end: Callable[[], None]) -> None:
        self._home, self._on_end = home, on_end
        self._running: dict[Job, _Running] = {}
        self._resting_until: dict[Job, float] = {}

    def any_running(self, kind: str) -> bool:
        return any(its_kind == kind for its_kind, _ in self._running)

    def any_at_work(self) -> bool:
        """Whether any job still runs. The server does not count, since it never ends by itself."""
        return any(kind != "serve" and it.child.returncode is None for (kind, _), it in self._running.items())

    def end_all_but(self, kind: str, agent: str | None) -> None:
        for job, running in self._running.items():
            if job[0] == kind and job[1] != agent:
                children.ask_to_end(running.child)

    def start(self, kind: str, agent: str = "", module: str = "hilo.node.job") -> None:
        """Start a job, unless it is running or has to wait. The next tick asks again."""
        job, now = (kind, agent), time.monotonic()
        starting = sum(now - running.since < _STARTING_SECONDS for running in self._running.values())
        if job in self._running or starting >= _STARTING_AT_ONCE or now < self._resting_until.get(job, now):
            return
        output = tempfile.TemporaryFile(dir=self._home.log_file.parent)  # noqa: SIM115 (closed by `ended`)
        child = children.spawn(module, self._home.root, *job, stdout=output, stderr=subprocess.STDOUT)
        self._running[job] = _Running(child, output, now)
        threading.Thread(target=self._await, args=(child,), daemon=True).start()
        log.info("%s: started", _name(job))

    def ended(self) -> Iterator[Ended]:
        for job, running in list(self._running.items()):
            if running.child.returncode is None:
                continue
            del self._running[job]
            children.end(running.child)
            with running.output as output:
                output.seek(max(0, output.tell() - _LOGGED_BYTES))
                said = output.read().decode(errors="replace").strip()
            crash = None
            if running.child.returncode:
                crash = (
                    said.rpartition("\n")[2] or f"Its process ended unexpectedly ({children.ending_of(running.child)})."
                )
                self._resting_until[job] = time.monotonic() + _REST_AFTER_CRASH_SECONDS
            log.log(logging.ERROR if crash else logging.INFO, "%s: %s", _name(job), said or crash)
            yield Ended(*job, crash)

    def close(self) -> None:
        for running in self._running.values():
            children.ask_to_end(running.child)
        for job, running in self._running.items():
            children.end(running.child)
            running.output.close()
            log.info("%s: stopped; it goes on at the next start", _name(job))

    def _await(self, child: children.Child) -> None:
        child.wait()
        self._on_end()


def _name(job: Job) -> str:
    return " ".join(job).strip()
