"""Supervising the indexer process, and deciding when it works."""

import json
import logging
import select
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import Any

from hilo.consolidate import runs
from hilo.conversations import vectors
from hilo.errors import HiloError
from hilo.home import database, failures
from hilo.home.layout import Home
from hilo.index.indexer import freshness
from hilo.memory.agent import Agent
from hilo.memory.folders import NotesUnavailableError
from hilo.node import children
from hilo.node.agenda import Agenda

log = logging.getLogger(__name__)

_LOOK_AGAIN_SECONDS = 5
_REST_SECONDS = 2
_SILENCE_SECONDS = 900
_IDLE_SECONDS = 30
_LONGEST_RESTART_WAIT = 60
_LONGEST_RETRY_WAIT = 3_600
_DEATHS_BEFORE_TELLING = 3
_HEALTHY_SECONDS = 300


class IndexSupervisor(threading.Thread):
    def __init__(self, home: Home) -> None:
        super().__init__(name="indexing", daemon=True)
        self.agenda = Agenda()
        self._home = home
        self._child: children.Child | None = None
        self._born = 0.0
        self._deaths = 0
        self._working = False
        self._last_work: float | None = None
        self._failures = Counter[str]()
        self._closing = threading.Event()

    @property
    def pid(self) -> int | None:
        return child.pid if (child := self._child) else None

    @property
    def busy(self) -> bool:
        return self._working or self.agenda.has_due(within=1)

    def run(self) -> None:
        while not self._closing.is_set():
            try:
                self._step()
            except Exception:
                log.exception("indexing: failed")
                self._closing.wait(_LOOK_AGAIN_SECONDS)
            self._working = False
        if self._child:
            children.end(self._child)

    def close(self) -> None:
        self._closing.set()
        self.agenda.close()
        if child := self._child:
            child.terminate()
        self.join(children.GRACE_SECONDS)

    def _step(self) -> None:
        child = self._living_child()
        if name := self.agenda.take(wait=1):
            self._working = True
            if self._is_worth_refreshing(name):
                self._refresh(child, name)
        elif self._last_work and time.monotonic() - self._last_work > _IDLE_SECONDS:
            # Only a new process gives the model's memory back.
            children.end(child)
            self._child = None

    def _living_child(self) -> children.Child:
        if self._child and self._child.poll() is not None:
            self._bury(self._child)
        if not self._child:
            self._child = children.spawn(
                "hilo.node.indexer", self._home.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            self._born, self._last_work = time.monotonic(), None
        return self._child

    def _bury(self, child: children.Child) -> None:
        children.end(child)
        self._child = None
        self._deaths = 1 if time.monotonic() - self._born > _HEALTHY_SECONDS else self._deaths + 1
        wait = min(2 ** (self._deaths - 2), _LONGEST_RESTART_WAIT)
        if not self._closing.is_set():
            log.error("indexer: ended (%s); restarting in %g s", children.ending_of(child), wait)
        self._closing.wait(wait)

    def _is_worth_refreshing(self, name: str) -> bool:
        try:
            agent = Agent.load(self._home, name)
        except HiloError:
            return False  # removed, or with broken settings, which have an alert of their own
        if agent.settings.on_main_node:
            return False
        with database.connect(self._home) as db:
            if runs.open_run(db, name, runs.MAIN_KINDS):
                self.agenda.add(name, _LOOK_AGAIN_SECONDS)
                return False
            current = (freshness(tree, agent.settings).is_current for tree in (agent.tree, *agent.enrolments()))
            has_failed = failures.current(db, failures.indexing(name)) is not None
            return has_failed or not all(current) or vectors.has_work(db, agent) or _has_stale_folder(agent)

    def _refresh(self, child: children.Child, name: str) -> None:
        answer = _ask(child, name)
        self._last_work = time.monotonic()
        if answer and not answer["error"]:
            log.info("index %s: %d passages, %d embedded", name, answer["passages"], answer["embedded"])
            self._deaths = self._failures[name] = 0
            if answer.get("more"):
                self.agenda.add(name, _REST_SECONDS)
            return
        if self._closing.is_set():
            return
        self._failures[name] += 1
        if answer is None:
            child.kill()
            self._bury(child)
        if answer or self._failures[name] >= _DEATHS_BEFORE_TELLING:
            error = answer["error"] if answer else "The indexer process keeps dying. See logs/daemon.log."
            log.error("index %s: %s", name, error)
            with database.connect(self._home) as db:
                failures.note(db, failures.indexing(name), Agent.load(self._home, name).tree.masked(error))
        self.agenda.add(name, min((30 if answer else 0.5) * 2 ** min(self._failures[name], 13), _LONGEST_RETRY_WAIT))


def _has_stale_folder(agent: Agent) -> bool:
    """Notes folders are looked at with each rescan and not watched, since an editor saves every few seconds."""
    for folder in agent.notes_folders():
        with suppress(NotesUnavailableError):
            if not freshness(folder, agent.settings).is_current:
                return True
    return False


def _ask(child: children.Child, name: str) -> dict[str, Any] | None:
    """Have the indexer refresh an agent, and return its answer. None means that it died or fell silent."""
    assert child.stdin and child.stdout
    try:
        child.stdin.write(f"{name}\n".encode())
    except BrokenPipeError:
        return None
    while select.select([child.stdout], [], [], _SILENCE_SECONDS)[0] and (line := child.stdout.readline()).endswith(
        b"\n"
    ):
        if line.strip():
            answer: dict[str, Any] = json.loads(line)
            return answer
    return None
