"""Reading runs and their batches. Light enough for `hilo status` to import."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from string import ascii_lowercase

from hilo import clock
from hilo.capture.messages import TALK
from hilo.consolidate.halts import MAX_ATTEMPTS, Halt
from hilo.consolidate.runs import set_aside
from hilo.consolidate.runs.set_aside import SetAside
from hilo.consolidate.verify.findings import Finding, Level
from hilo.home.database import Database
from hilo.memory.scopes import labelled, of_tree

NIGHTLY = "nightly"
BACKFILL = "backfill"
FORMATION = "formation"
UPKEEP = "upkeep"
REVIEW = "review"
# Runs of these kinds work on the notes alone, in one batch with no messages.
WITHOUT_MESSAGES = (UPKEEP, REVIEW)
BY_SCHEDULE, BY_OWNER = "schedule", "owner"
# Runs of these kinds take every pending message, so only one is open at a time. Other kinds may run beside it.
MAIN_KINDS = (NIGHTLY, BACKFILL)
_OF_KINDS = "agent = ? AND kind IN (SELECT value FROM json_each(?))"
KINDS = (*MAIN_KINDS, FORMATION, *WITHOUT_MESSAGES)

# The messages of an open run's finished batches are still frozen, but no model will read them again.
_STILL_FROZEN = f"""messages WHERE agent = :agent AND state = 'frozen' AND {TALK} AND seq NOT IN (
    SELECT message FROM runs JOIN batches ON run = runs.id JOIN batch_parts ON batch = batches.id
    WHERE runs.agent = :agent AND runs.state = 'open' GROUP BY message
    HAVING max(stop) >= max(chars) AND NOT max(batches.state = 'pending'))"""
_UNREAD = (f"messages INDEXED BY pending_talk WHERE agent = :agent AND state = 'pending' AND {TALK}", _STILL_FROZEN)


@dataclass(frozen=True)
class BatchRecord:
    id: str
    position: str
    state: str
    attempts: int
    connection: str | None
    summary: str
    findings: tuple[Finding, ...]
    acceptable: bool
    revision: int | None
    workspace_tree: str | None = None
    user_tree: str | None = None
    set_aside_for: str | None = None
    undone: bool = False

    @property
    def number(self) -> str:
        """The position without its letters, which the pieces of a split batch have in common."""
        return self.position.rstrip(ascii_lowercase)

    @property
    def label(self) -> str:
        return self.position.lstrip("0")


@dataclass(frozen=True)
class Run:
    id: str
    agent: str
    kind: str
    state: str
    timezone: str
    batch_chars: int
    started_at: str
    finished_at: str | None
    # Whether its latest start was the daemon's. `started_by` tells of the first.
    scheduled: bool
    started_by: str
    renewed: bool
    halt: Halt | None
    halt_reason: str | None
    halted_at: str | None
    halts: int
    resume_at: datetime | None
    batches: tuple[BatchRecord, ...]
    # The conversations that this run set aside and that still wait for the owner.
    set_aside: tuple[SetAside, ...] = ()

    @property
    def kind_in_words(self) -> str:
        return "manual" if (self.kind, self.started_by) == (NIGHTLY, BY_OWNER) else self.kind

    @property
    def next_batch(self) -> BatchRecord | None:
        return next((batch for batch in self.batches if batch.state == "pending"), None)

    @property
    def batches_verified(self) -> int:
        return sum(batch.state == "verified" for batch in self.batches)

    @property
    def batches_undone(self) -> int:
        return sum(batch.state == "verified" and batch.undone for batch in self.batches)

    @property
    def is_undone(self) -> bool:
        return 0 < self.batches_undone == self.batches_verified

    @property
    def out_of_attempts(self) -> bool:
        return self.next_batch is not None and self.next_batch.attempts >= MAX_ATTEMPTS

    @property
    def retry_at(self) -> datetime | None:
        """When the daemon takes a halted run up again; None if it waits for the owner or the next night."""
        by_itself = self.halt and (
            self.halt.passes_by_itself or (self.halt is Halt.REJECTED and not self.out_of_attempts)
        )
        return self.resume_at if by_itself else None

    @property
    def warnings(self) -> list[str]:
        verified = (batch for batch in self.batches if batch.state == "verified")
        found = dict.fromkeys(finding.detail for batch in verified for finding in batch.findings)
        skipped = (
            f"Batch {batch.label} was skipped by the owner."
            for batch in self.batches
            if batch.state == "skipped" and not batch.set_aside_for
        )
        return [*found, *skipped, *([] if self.saved_nothing else self.set_aside_notices)]

    @property
    def set_aside_notices(self) -> list[str]:
        settled = (f"Batch {batch.label} was set aside." for batch in self.batches if batch.set_aside_for)
        return [f"{it.notice} {it.advice}" for it in self.set_aside] or list(settled)

    @property
    def saved_nothing(self) -> bool:
        """Whether the run ended by setting every batch aside."""
        return self.state == "saved" and bool(self.batches) and all(batch.set_aside_for for batch in self.batches)

    @property
    def outcome(self) -> str:
        if not self.batches:
            return "nothing_new"
        if self.saved_nothing:
            return "failed"
        if self.state == "saved":
            return "saved_with_warnings" if self.warnings else "saved"
        if self.state == "rebuilt":
            return "rebuilt"
        return "unfinished" if self.halt is None else "paused" if self.halt.is_pause else "failed"


@dataclass(frozen=True)
class Start:
    """When a start of consolidation ended, and how. `error` is a failure outside any batch."""

    at: str
    outcome: str
    error: str | None


def get(db: Database, run_id: str) -> Run:
    return _run(db, db.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone())


def find(db: Database, run_id: str) -> Run | None:
    row = db.execute("SELECT * FROM runs WHERE id = ?", (run_id,)).fetchone()
    return _run(db, row) if row else None


def open_run(db: Database, agent: str, kinds: Sequence[str] = (*MAIN_KINDS, FORMATION)) -> Run | None:
    """The agent's open run. If several are open, the one whose kind comes first in `kinds`."""
    rows = db.execute(f"SELECT * FROM runs WHERE {_OF_KINDS} AND state = 'open'", (agent, json.dumps(kinds)))
    row = min(rows.fetchall(), key=lambda row: kinds.index(row["kind"]), default=None)
    return _run(db, row) if row else None


def newest(db: Database, agent: str, limit: int, kinds: Sequence[str] = KINDS, before: str | None = None) -> list[Run]:
    """Newest first. With `before`, only those older than that run."""
    older = "seq < coalesce((SELECT seq FROM runs WHERE id = ?), 1 << 62)"
    rows = db.execute(
        f"SELECT * FROM runs WHERE {_OF_KINDS} AND {older} ORDER BY seq DESC LIMIT ?",
        (agent, json.dumps(kinds), before, limit),
    )
    return [_run(db, row) for row in rows.fetchall()]


def latest(db: Database, agent: str, kinds: Sequence[str] = KINDS) -> Run | None:
    return next(iter(newest(db, agent, 1, kinds)), None)


def generation(db: Database, agent: str) -> int:
    """How many times the agent's sessions have been renewed."""
    return int(db.execute("SELECT count(*) FROM runs WHERE agent = ? AND renewed", (agent,)).fetchone()[0])


def last_start(db: Database, agent: str) -> Start | None:
    row = db.execute("SELECT at, outcome, error FROM last_starts WHERE agent = ?", (agent,)).fetchone()
    return Start(*row) if row else None


def changed_notes(db: Database, run_id: str) -> list[str]:
    rows = db.execute(
        "SELECT DISTINCT tree, path FROM batches JOIN revision_files USING (revision) WHERE run = ? ORDER BY 1, 2",
        (run_id,),
    )
    return list(dict.fromkeys(labelled(of_tree(tree), path) for tree, path in rows))


def unread_count(db: Database, agent: str) -> int:
    """How many messages a model has still to read. Steps do not count: without talk they start no run."""
    return sum(int(db.execute(f"SELECT count(*) FROM {it}", {"agent": agent}).fetchone()[0]) for it in _UNREAD)


def oldest_pending_at(db: Database, agent: str) -> datetime | None:
    firsts = (db.execute(f"SELECT min(at) FROM {it}", {"agent": agent}).fetchone()[0] for it in _UNREAD)
    oldest = min(filter(None, firsts), default=None)
    return datetime.fromisoformat(oldest) if oldest else None


def checkpoint(db: Database, agent: str) -> str | None:
    """The time of the newest message that a successful run has covered."""
    row = db.execute(
        "SELECT max(at) FROM messages WHERE agent = ? AND state = 'covered' AND at < ?", (agent, clock.horizon())
    ).fetchone()
    return str(row[0]) if row[0] else None


def _run(db: Database, row: sqlite3.Row) -> Run:
    batches = db.execute(
        "SELECT * FROM batches LEFT JOIN set_aside ON batch = id WHERE run = ? ORDER BY position", (row["id"],)
    ).fetchall()
    fields = dict(row)
    del fields["seq"], fields["last_halt_at"]
    fields |= {flag: bool(row[flag]) for flag in ("scheduled", "renewed")}
    fields["started_by"] = row["started_by"] or BY_OWNER
    fields["halt"] = row["halt"] and Halt(row["halt"])
    fields["resume_at"] = row["resume_at"] and datetime.fromisoformat(row["resume_at"])
    if row["resume_at"] and (row["last_halt_at"] or "") > clock.stamp():  # the clock has been set back since
        fields["resume_at"] = clock.now()
    aside = set_aside.waiting(db, row["agent"], row["id"]) if any(batch["reason"] for batch in batches) else []
    return Run(**fields, batches=tuple(map(_batch, batches)), set_aside=tuple(aside))


def _batch(row: sqlite3.Row) -> BatchRecord:
    findings = tuple(Finding(it["check"], Level(it["level"]), it["detail"]) for it in json.loads(row["findings"]))
    return BatchRecord(
        id=row["id"],
        position=row["position"],
        state=row["state"],
        attempts=row["attempts"],
        connection=row["connection"],
        summary=row["summary"],
        findings=findings,
        acceptable=row["proposal"] is not None,
        revision=row["revision"],
        workspace_tree=row["workspace_tree"],
        user_tree=row["user_tree"],
        set_aside_for=row["reason"],
        undone=bool(row["undone"]),
    )
