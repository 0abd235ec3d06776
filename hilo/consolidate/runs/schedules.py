"""When jobs come due. The stored next time is compared with the wall clock, and never slept towards.

So any number of times missed in sleep or downtime make one start, an hour that the clocks skip is due as soon as
it is past, and an hour that they repeat is not due twice.
"""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.consolidate import runs
from hilo.consolidate.runs import early_saves, formation_states
from hilo.home.database import Database
from hilo.home.schedule import wall_clock_trigger

# The name of the node's own report job. No agent's name starts with @.
REPORT = "@report"


def due_at(db: Database, job: str, schedule: str, zone: ZoneInfo, paused: bool = False) -> str | None:
    """When the job last came due, now included. New or changed settings count from now."""
    settings, wall = f"{schedule} {zone.key} {paused}", clock.now().astimezone(zone).replace(tzinfo=None)
    row = db.execute("SELECT * FROM schedules WHERE job = ?", (job,)).fetchone()
    came_due: str | None = None
    if row and row["settings"] == settings and is_since(row["planned_at"], ""):
        if not row["next_wall"] or wall < datetime.fromisoformat(row["next_wall"]):
            return str(row["due_at"]) if row["due_at"] else None
        came_due = clock.stamp()
    following = None if paused else _following(schedule, wall)
    db.execute(
        "INSERT OR REPLACE INTO schedules VALUES (?, ?, ?, ?, ?)", (job, settings, following, clock.stamp(), came_due)
    )
    return came_due


def is_since(stamp: str, start: str) -> bool:
    """Whether `stamp` is at or after `start`. One far in the future does not count, since a wrong clock wrote it."""
    return start <= stamp < clock.horizon()


def next_time(db: Database, job: str, zone: ZoneInfo) -> datetime | None:
    row = db.execute("SELECT next_wall FROM schedules WHERE job = ?", (job,)).fetchone()
    return datetime.fromisoformat(row[0]).replace(tzinfo=zone) if row and row[0] else None


def last_due_at(db: Database) -> str:
    """When any job last came due."""
    return str(db.execute("SELECT coalesce(max(due_at), '') FROM schedules").fetchone()[0])


def wants_start(db: Database, agent: str, came_due: str | None) -> bool:
    """Whether the daemon owes the agent a start. Worked out from the records, so that a restart changes nothing."""
    run, last = runs.latest(db, agent, runs.MAIN_KINDS), runs.last_start(db, agent)
    if came_due and not (last and is_since(last.at, came_due)):
        return True
    if not run or (last and last.error):
        return False
    if run.state != "open":
        # If the last start only finished an older run, the messages since then still need a run of their own.
        finished_it = last is not None and last.outcome.startswith(("saved", "failed"))
        return came_due is not None and not is_since(run.started_at, came_due) and finished_it
    return _wants_resuming(run)


def wants_formation(db: Database, agent: str, minutes: int) -> bool:
    """Whether formation is due: `minutes` after the oldest waiting mark or the last start, whichever is later."""
    run, oldest = runs.open_run(db, agent, [runs.FORMATION]), early_saves.oldest_waiting(db, agent)
    if run or not oldest:
        return run is not None and _wants_resuming(run)
    rested_since = clock.stamp(clock.now() - timedelta(minutes=minutes))
    return not any(is_since(stamp, rested_since) for stamp in (oldest, formation_states.last_start(db, agent)))


def forget_agent(db: Database, agent: str) -> None:
    db.execute("DELETE FROM schedules WHERE job = ?", (agent,))


def _wants_resuming(run: runs.Run) -> bool:
    if run.halt is None:
        # The run was interrupted. The daemon resumes its own runs; one that the owner stopped waits for the schedule.
        return run.scheduled
    return run.retry_at is not None and run.retry_at <= clock.now()


def _following(schedule: str, wall: datetime) -> str | None:
    moment = wall_clock_trigger(schedule).get_next_fire_time(None, wall.replace(tzinfo=UTC) + timedelta(microseconds=1))
    return moment.replace(tzinfo=None).isoformat() if moment else None
