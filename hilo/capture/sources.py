"""Where an agent's transcripts lie, and which of their messages it takes."""

import json
import os
import sqlite3
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from hilo import clock
from hilo.capture import audience, cursors, messages, rewound
from hilo.home.database import Database, transaction
from hilo.host_registry import HOSTS

MAX_PROBLEMS = 10


@dataclass(frozen=True)
class Source:
    id: int
    harness: str
    path: Path
    project: Path | None = None
    exclude: tuple[Path, ...] = ()
    since: datetime | None = None
    paused_at: datetime | None = None
    # The pauses whose messages the owner discarded.
    gaps: tuple[tuple[datetime, datetime], ...] = ()
    last_capture_at: datetime | None = None
    problems: tuple[str, ...] = ()
    # What was said before this is searched, but consolidated only by a backfill.
    hold_before: datetime | None = None

    @property
    def is_export(self) -> bool:
        return self.harness in HOSTS and HOSTS[self.harness].is_export

    @property
    def paused(self) -> bool:
        return self.paused_at is not None


def missing(path: Path) -> str:
    return f"{path} is missing. Put it back, or run `hilo source remove` for it."


def of_agent(db: Database, agent_name: str) -> list[Source]:
    rows = db.execute("SELECT * FROM sources WHERE agent = ? ORDER BY id", (agent_name,)).fetchall()
    return [_source(db, row) for row in rows]


def get(db: Database, source_id: int) -> Source:
    return _source(db, db.execute("SELECT * FROM sources WHERE id = ?", (source_id,)).fetchone())


def with_current_problems(db: Database, agent_name: str) -> list[Source]:
    """The agent's sources. A paused one or a deleted export has no problems; what is missing is checked afresh."""

    def problems(source: Source) -> tuple[str, ...]:
        is_there, gone = os.access(source.path, os.F_OK), missing(source.path)
        if source.paused or (source.is_export and not is_there):
            return ()
        return tuple(it for it in source.problems if it != gone) if is_there else (gone,)

    return [replace(source, problems=problems(source)) for source in of_agent(db, agent_name)]


def create(db: Database, agent_name: str, harness: str, path: Path, project: Path | None) -> int:
    row = (agent_name, harness, str(path), project and str(project))
    return db.execute("INSERT INTO sources (agent, harness, path, project) VALUES (?, ?, ?, ?)", row).lastrowid or 0


def save(db: Database, agent_name: str, wanted: Source) -> tuple[Source, bool]:
    """Store a source, and say whether it is new. A known one keeps its earlier start and all its exclusions."""
    key = (wanted.harness, wanted.path, wanted.project)
    saved = next((it for it in of_agent(db, agent_name) if (it.harness, it.path, it.project) == key), None)
    base = saved or replace(wanted, id=create(db, agent_name, *key))
    since = base.since and wanted.since and min(base.since, wanted.since)
    exclude = tuple(dict.fromkeys(base.exclude + wanted.exclude))
    if not saved or (since, exclude) != (saved.since, saved.exclude):
        set_reach(db, base.id, since, exclude)
    if wanted.hold_before:
        first = "UPDATE sources SET hold_before = coalesce(hold_before, ?) WHERE id = ?"
        db.execute(first, (clock.stamp(wanted.hold_before), base.id))
    return get(db, base.id), saved is None


def set_reach(db: Database, source_id: int, since: datetime | None, exclude: tuple[Path, ...]) -> None:
    """Change what a source takes. Its cursors are reset, since they passed over messages by the old rules."""
    with transaction(db):
        db.execute(
            "UPDATE sources SET since = ?, exclude = ? WHERE id = ?",
            (since and clock.stamp(since), json.dumps(list(map(str, exclude))), source_id),
        )
        cursors.reset(db, source_id)


def pause(db: Database, source: Source) -> None:
    db.execute("UPDATE sources SET paused_at = coalesce(paused_at, ?) WHERE id = ?", (clock.stamp(), source.id))


def resume(db: Database, source: Source, discard: bool) -> None:
    gaps = [*source.gaps, (source.paused_at, clock.now())] if discard and source.paused_at else source.gaps
    stamps = [list(map(clock.stamp, gap)) for gap in gaps]
    db.execute("UPDATE sources SET paused_at = NULL, gaps = ? WHERE id = ?", (json.dumps(stamps), source.id))


def remove(db: Database, source: Source) -> None:
    db.execute("DELETE FROM sources WHERE id = ?", (source.id,))


def is_active(db: Database, source: Source) -> bool:
    return bool(db.execute("SELECT 1 FROM sources WHERE id = ? AND paused_at IS NULL", (source.id,)).fetchone())


def note_capture(db: Database, source: Source, problems: list[str] | None) -> None:
    """Record a capture. `problems` is None if it saw only some files, and so cannot tell that a problem has gone."""
    db.execute(
        "UPDATE sources SET last_capture_at = ?, problems = coalesce(?, problems) WHERE id = ?",
        (clock.stamp(), None if problems is None else json.dumps(problems), source.id),
    )


def forget_agent(db: Database, name: str) -> None:
    """Remove an agent's sources, cursors, messages and audiences."""
    with transaction(db):
        db.execute("DELETE FROM sources WHERE agent = ?", (name,))
        messages.forget_agent(db, name)
        rewound.forget_agent(db, name)
        audience.forget_agent(db, name)


def _source(db: Database, row: sqlite3.Row) -> Source:
    def time(column: str) -> datetime | None:
        return datetime.fromisoformat(row[column]) if row[column] else None

    problems = [*json.loads(row["problems"]), *cursors.problems(db, row["id"])]
    if (unlisted := len(problems) - MAX_PROBLEMS) > 0:
        problems[MAX_PROBLEMS:] = [f"{unlisted:,} more files have problems. `hilo capture --reread` names them all."]
    return Source(
        id=row["id"],
        harness=row["harness"],
        path=Path(row["path"]),
        project=Path(row["project"]) if row["project"] else None,
        exclude=tuple(map(Path, json.loads(row["exclude"]))),
        since=time("since"),
        paused_at=time("paused_at"),
        gaps=tuple((datetime.fromisoformat(a), datetime.fromisoformat(b)) for a, b in json.loads(row["gaps"])),
        last_capture_at=time("last_capture_at"),
        problems=tuple(problems),
        hold_before=time("hold_before"),
    )
