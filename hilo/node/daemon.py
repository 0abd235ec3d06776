"""The daemon's loop. It keeps no state that matters: every tick reads the settings and the database afresh."""

import json
import logging
import math
import os
import queue
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from hilo.actions.health import inbox
from hilo.actions.notes.search import WarmSearchers, sent_view
from hilo.actions.notes.search_request import SearchRequest
from hilo.capture import sources
from hilo.errors import BusyError, HiloError
from hilo.home import database, failures, locks
from hilo.home.daemon_link import Answer
from hilo.home.database import Database
from hilo.home.files import write_atomically
from hilo.home.layout import Home
from hilo.home.shares import load_shares
from hilo.memory.agent import Agent
from hilo.memory.scopes import FOLDERS
from hilo.memory.view import View
from hilo.node import children, control, logs, timetable
from hilo.node.capture_worker import CaptureWorker
from hilo.node.file_events import Watcher
from hilo.node.hooks import Hooks
from hilo.node.index_supervisor import IndexSupervisor
from hilo.node.jobs import Jobs
from hilo.node.replaced import Installation
from hilo.node.server import Handlers, serving
from hilo.node.standby import Standby
from hilo.node.sync_worker import SyncWorker

log = logging.getLogger(__name__)

TICK_SECONDS = 8
RESCAN_SECONDS = 300
_ALERT_SECONDS = 60
_EDIT_SETTLE_SECONDS = 1
# A search indexes new words by itself, so only their vectors wait this long.
_TALK_SETTLE_SECONDS = 20


def run(home: Home) -> None:
    """Run the daemon until SIGTERM, SIGINT or SIGHUP."""
    os.umask(0o077)
    # HILO_AGENT was the starting terminal's choice, and must not decide for hooks that name no agent.
    os.environ.pop("HILO_AGENT", None)
    with ExitStack() as stack:
        try:
            stack.enter_context(locks.hold(home.lock_file("daemon"), "the daemon", wait=1))
        except BusyError:
            raise HiloError(f"A daemon already runs for {home.root}.", "`hilo daemon stop` stops it.") from None
        with database.connect(home):
            logs.start_logging(home)
        daemon = stack.enter_context(closing(Daemon(home)))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: daemon.stop())
        handlers: Handlers = {
            "ping": daemon.ping,
            "find": daemon.find,
            "search": daemon.search,
            "index": daemon.index,
            "doctor": daemon.doctor,
        }
        stack.enter_context(serving(home, handlers, daemon.hooks.answer, daemon.standby.take))
        write_atomically(home.pid_file, str(os.getpid()).encode())
        log.info("started, pid %d", os.getpid())
        replaced = daemon.loop()
        home.pid_file.unlink(missing_ok=True)
    log.info("restarting as the newly installed version" if replaced else "stopped")
    if replaced and not daemon.stopping:
        # The pid stays, so a service manager sees no exit.
        os.execv(sys.executable, control.daemon_command(home))


class Daemon:
    def __init__(self, home: Home) -> None:
        self._home = home
        # Unlike an Event, this may be used from a signal handler.
        self._wakings = queue.SimpleQueue[None]()
        self.stopping = False
        self._last_tick = self._next_rescan = self._next_alerts = time.monotonic()
        self._last_failure, self._has_ticked = "", False
        # The first capture and index come first.
        self._standby_due = time.monotonic() + TICK_SECONDS
        self._installation = Installation()
        self._seen: dict[str, object] = {}
        self._readers: dict[Path, set[str]] = {}
        self._members: dict[Path, tuple[str, ...]] = {}
        self._jobs = Jobs(home, on_end=self._wake)
        self._searchers = WarmSearchers()
        self._indexing = IndexSupervisor(home)
        self._capturing = CaptureWorker(home, lambda name: self._indexing.agenda.add(name, _TALK_SETTLE_SECONDS))
        self.hooks = Hooks(home, self._searchers, self._capturing.request)
        self.standby = Standby()
        self._watcher = Watcher(self._file_changed)
        self._capturing.start()
        self._indexing.start()
        self._syncing = SyncWorker(home, self._wake)
        self._syncing.start()

    def loop(self) -> bool:
        """Tick until stopped. Returns True if the loop ended because another version of Hilo was installed."""
        while not self.stopping and self._home.root.is_dir():
            # Once Hilo is replaced, the daemon starts nothing more and lets running jobs finish.
            replaced = self._installation.is_replaced()
            if replaced and not self._jobs.any_at_work() and self._installation.is_ready():
                list(self._jobs.ended())  # for the log; the database may be the new version's by now
                return True
            try:
                if not replaced:
                    self._tick()
                self._last_tick, self._last_failure, self._has_ticked = time.monotonic(), "", True
            except Exception as error:
                if str(error) != self._last_failure:
                    log.error("tick failed: %s", error, exc_info=not isinstance(error, HiloError))
                self._last_failure = str(error)
            with suppress(queue.Empty):
                self._wakings.get(timeout=1 if replaced else TICK_SECONDS)
                while True:
                    self._wakings.get_nowait()
        return False

    def stop(self) -> None:
        self.stopping = True
        self._wake()

    def close(self) -> None:
        self.standby.close()
        for part in (self._syncing, self._watcher, self._jobs, self._indexing, self._capturing, self._searchers):
            part.close()

    def ping(self) -> Answer:
        return {
            "pid": os.getpid(),
            "indexer_pid": self._indexing.pid,
            "seconds_since_tick": time.monotonic() - self._last_tick,
            "has_ticked": self._has_ticked,
            "failure": self._last_failure,
        }

    def find(self, agent: str, asked: Answer, trees: list[str], project: Answer | None, asker: Answer) -> Answer:
        view = sent_view(Agent.load(self._home, agent), trees, project, asker)
        return self._searchers.search(view, SearchRequest(**asked)).as_json()

    def search(self, agent: str, query: str, scope: str, limit: int, trees: Sequence[str] = ()) -> Answer:
        """Serve a process of an earlier release. Its request does not say who asks, so it gets no conversations."""
        asking, request = View(Agent.load(self._home, agent)), SearchRequest(query, scope, limit, notes_only=True)
        return self._searchers.search(asking.seeing(trees) if trees else asking, request).as_json()

    def index(self, agent: str) -> Answer:
        self._indexing.agenda.add(agent)
        return {}

    def doctor(self) -> Answer:
        """Run the doctor's checks in a child, which gets this service's environment just as a night's run does."""
        child = children.spawn(
            "hilo.node.job", self._home.root, "doctor", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert child.stdout
        try:
            return {"checks": json.loads(child.stdout.read())}
        finally:
            children.end(child)

    def _tick(self) -> None:
        if time.monotonic() >= self._standby_due:
            self._standby_due = math.inf  # from now on, a command that finds it gone starts it
            self.standby.start()
        with database.connect(self._home) as db:
            try:
                self._collect_jobs(db)
                self._start_what_is_due(db)
            finally:
                # Even if the rest is broken, since a new release may be what mends it.
                timetable.start_due_update(self._home, db, self._jobs)

    def _collect_jobs(self, db: Database) -> None:
        for ended in self._jobs.ended():
            if ended.kind in ("consolidate", "form"):
                if ended.crash:
                    timetable.record_crash(db, ended.agent, ended.crash, ended.kind == "form")
                self._indexing.agenda.add(ended.agent)
            elif ended.kind == "update" and ended.crash:
                failures.note(db, failures.UPDATING, ended.crash)
            self._next_alerts = 0
            self._syncing.request()

    def _start_what_is_due(self, db: Database) -> None:
        self._follow(db, agents := self._loadable_agents())
        agents = [agent for agent in agents if not agent.settings.on_main_node]
        timetable.follow_fleet(self._home, db, self._jobs)
        runs_busy = timetable.start_due_runs(db, agents, self._jobs)
        timetable.start_due_backup(self._home, db, agents, self._jobs, runs_busy)
        if time.monotonic() >= self._next_alerts:
            self._next_alerts = time.monotonic() + _ALERT_SECONDS
            inbox.post_alerts(self._home, db)
        timetable.start_due_report(self._home, db, self._jobs, runs_busy or self._indexing.busy)
        timetable.start_due_delivery(db, self._jobs)

    def _loadable_agents(self) -> list[Agent]:
        agents = []
        for name in self._home.agent_names():
            # Broken settings stop that agent alone, and have an alert of their own.
            with suppress(HiloError):
                agents.append(Agent.load(self._home, name))
        return agents

    def _follow(self, db: Database, agents: list[Agent]) -> None:
        """Watch the agents' sources. Capture and index in full for an agent that is new, changed or due a rescan."""
        if time.monotonic() >= self._next_rescan:
            self._next_rescan, self._seen = time.monotonic() + RESCAN_SECONDS, {}
        readers, seen = defaultdict[Path, set[str]](set), dict[str, object]()
        shares = load_shares(self._home)
        for agent in agents:
            active = [it for it in sources.of_agent(db, agent.name) if not it.paused]
            seen[agent.name] = (agent, [(it.id, it.since, it.exclude) for it in active], shares.of_agent(agent.name))
            for source in active:
                readers[source.path].add(agent.name)
        self._readers, self._members = readers, {it.root: it.agents for it in (*shares.workspaces, *shares.users)}
        folders = {(path.parent, False) if path.is_file() else (path, True) for path in readers}
        # Watching starts first, so that nothing written during the look is missed.
        self._watcher.watch_only({*folders, *((self._home.root / kind, True) for kind in FOLDERS.values())})
        for name in seen:
            if seen[name] != self._seen.get(name):
                self._capturing.request(name)
                self._indexing.agenda.add(name)
                self._syncing.request()
        self._seen = seen

    def _file_changed(self, path: Path) -> None:
        readers = self._readers
        for folder in {path, Path(str(path).removesuffix("-wal")), *path.parents}:
            for name in readers.get(folder, ()):
                self._capturing.request(name, path)
        for memory in (folder for folder in path.parents if folder.name == "memory"):
            for name in self._members.get(memory.parent, ()):
                self._indexing.agenda.add(name, _EDIT_SETTLE_SECONDS)
        if path.is_relative_to(self._home.agents_folder):
            match path.relative_to(self._home.agents_folder).parts:
                case (_, "agent.yaml"):
                    self._next_alerts = 0
                    self._wake()
                case (name, "memory" | "MEMORY.md" | "PROFILE.md", *_):
                    self._indexing.agenda.add(name, _EDIT_SETTLE_SECONDS)

    def _wake(self) -> None:
        self._wakings.put(None)
