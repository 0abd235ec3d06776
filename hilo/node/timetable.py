"""What the daemon starts, and when."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from hilo import clock
from hilo.actions.backup.outcomes import last_daily_attempt
from hilo.actions.health import inbox, outbox
from hilo.consolidate import runs
from hilo.consolidate.cost.meter import midnight
from hilo.consolidate.halts import rejected
from hilo.consolidate.runs import progress, schedules
from hilo.home import locks, orders
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.home.settings import node_settings
from hilo.memory.agent import Agent
from hilo.memory.credentials import redact
from hilo.node.jobs import Jobs
from hilo.updates import state

# After a night asleep the runs and the report come due together, and the report should tell of those runs.
_REPORT_PATIENCE = timedelta(minutes=15)
_BACKUP_PATIENCE = timedelta(hours=2)


def start_due_runs(db: Database, agents: Iterable[Agent], jobs: Jobs) -> bool:
    """Start the runs that are due, and say whether any run is under way or still owed."""
    owed = False
    for agent in agents:
        settings = agent.settings
        came_due = schedules.due_at(db, agent.name, settings.schedule, settings.zone, settings.paused)
        wanted = not settings.paused and schedules.wants_start(db, agent.name, came_due)
        if wanted and not locks.is_held(agent.home.run_lock(agent.name)):
            jobs.start("consolidate", agent.name)
        owed |= wanted
        forms = settings.formation and not (wanted or settings.paused)
        due = forms and schedules.wants_formation(db, agent.name, settings.formation_minutes)
        if due and not locks.is_held(agent.home.run_lock(agent.name)):
            jobs.start("form", agent.name)
    return owed or jobs.any_running("consolidate")


def start_due_backup(home: Home, db: Database, agents: Iterable[Agent], jobs: Jobs, runs_busy: bool) -> None:
    """Back up once a day: after the last run before the morning's report, or with no such run at the report's time."""
    node = node_settings(home)
    today = clock.stamp(midnight(node.zone))
    if not node.backups_kept or schedules.is_since(last_daily_attempt(db), today):
        return
    came_due = schedules.last_due_at(db)
    if not schedules.is_since(came_due, today):
        return
    morning = schedules.next_time(db, schedules.REPORT, node.zone)
    if morning and morning < midnight(node.zone, days_on=1):
        coming = (schedules.next_time(db, agent.name, agent.settings.zone) for agent in agents)
        if any(time and time <= morning for time in coming):
            return
    if not runs_busy or came_due < clock.stamp(clock.now() - _BACKUP_PATIENCE):
        jobs.start("backup")


def start_due_report(home: Home, db: Database, jobs: Jobs, busy: bool) -> None:
    """The report is a job, since counting what needs a review reads every note and asks git."""
    node = node_settings(home)
    came_due = schedules.due_at(db, schedules.REPORT, node.report_schedule, node.zone)
    if not came_due or schedules.is_since(inbox.last_report_at(db), came_due):
        return
    if not busy or came_due < clock.stamp(clock.now() - _REPORT_PATIENCE):
        jobs.start("report")


def follow_fleet(home: Home, db: Database, jobs: Jobs) -> None:
    """Run the server and waiting orders. The server's job is named by its settings, so that a change restarts it."""
    node = node_settings(home)
    files = (Path(it).expanduser() for it in (node.tls_cert, node.tls_key) if it)
    basis = (node.listen, node.private_network, [(it, it.exists() and it.stat().st_mtime_ns) for it in files])
    wanted = hashlib.sha256(repr(basis).encode()).hexdigest()[:6] if node.listen else None
    jobs.end_all_but("serve", wanted)
    if wanted and not jobs.any_running("serve"):
        jobs.start("serve", wanted, "hilo.web.job")
    if node.main_node and orders.unfinished(db):
        jobs.start("orders")


def start_due_update(home: Home, db: Database, jobs: Jobs) -> None:
    if node_settings(home).update_channel and not jobs.any_running("consolidate") and state.is_due(db):
        jobs.start("update")


def start_due_delivery(db: Database, jobs: Jobs) -> None:
    if outbox.is_due(db):
        jobs.start("deliver")


def record_crash(db: Database, name: str, crash: str, forming: bool = False) -> None:
    """A crash within a batch uses up an attempt. Otherwise a batch that always crashes would be paid for forever."""
    crash = redact(crash)
    with transaction(db):
        run = runs.open_run(db, name, [runs.FORMATION]) if forming else runs.open_run(db, name)
        in_batch = run.next_batch if run else None
        if run and in_batch:
            error = rejected(crash)
            progress.mark_halted(db, run, in_batch.id, error, str(error))
        if not forming:
            progress.note_start(db, name, "failed", None if in_batch else crash)
