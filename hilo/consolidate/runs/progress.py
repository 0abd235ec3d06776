"""Every change to a run after it is frozen. Each is one transaction."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import timedelta

from hilo import clock
from hilo.consolidate import handovers
from hilo.consolidate.halts import Halt, HaltError
from hilo.consolidate.runs import NIGHTLY, Run, set_aside
from hilo.consolidate.verify.findings import Finding
from hilo.home.database import Database, transaction
from hilo.home.settings import AgentSettings

_FIRST_PAUSE = timedelta(minutes=2)
_LONGEST_PAUSE = timedelta(hours=1)
_RUN_MESSAGES = "SELECT message FROM batch_parts JOIN batches ON batch = id WHERE run = :run"


def note_starter(db: Database, run: Run, scheduled: bool) -> None:
    db.execute("UPDATE runs SET scheduled = ? WHERE id = ?", (scheduled, run.id))


def note_attempt(
    db: Database, batch: str, settings: AgentSettings, findings: Sequence[Finding], proposal: str | None
) -> None:
    db.execute(
        "UPDATE batches SET connection = ?, model = ?, findings = ?, proposal = ? WHERE id = ?",
        (settings.connection, settings.model_in_use, _as_json(findings), proposal, batch),
    )


def mark_verified(db: Database, batch: str, summary: str, findings: Sequence[Finding], revision: int | None) -> None:
    with transaction(db):
        db.execute(
            "UPDATE batches SET state = 'verified', summary = ?, findings = ?, revision = ?, proposal = NULL"
            " WHERE id = ?",
            (summary, _as_json(findings), revision, batch),
        )
        _clear_halt(db, batch)


def mark_skipped(db: Database, batch: str) -> None:
    with transaction(db):
        db.execute("UPDATE batches SET state = 'skipped', proposal = NULL WHERE id = ?", (batch,))
        _clear_halt(db, batch)


def requeue_reverted(db: Database, agent: str) -> None:
    """A batch whose revision was taken back is not done."""
    reverted = db.execute(
        "SELECT batches.id FROM runs JOIN batches ON run = runs.id JOIN revisions ON revision = revisions.id"
        " WHERE agent = ? AND runs.state = 'open' AND revisions.state = 'reverted'",
        (agent,),
    ).fetchall()
    for (batch,) in reverted:
        with transaction(db):
            db.execute("DELETE FROM handovers WHERE batch = ?", (batch,))
            db.execute("UPDATE batches SET state = 'pending', revision = NULL, summary = '' WHERE id = ?", (batch,))


def mark_halted(db: Database, run: Run, batch: str, error: HaltError, reason: str) -> None:
    again = run.halt is error.halt
    halts = run.halts + 1 if again else 1
    resume_at = error.resume_at or clock.now() + min(_FIRST_PAUSE * 2 ** min(halts - 1, 10), _LONGEST_PAUSE)
    now = clock.stamp()
    since = min(run.halted_at or now, now) if again else now
    with transaction(db):
        db.execute(
            "UPDATE runs SET halt = ?, halt_reason = ?, halted_at = ?, last_halt_at = ?, halts = ?, resume_at = ?"
            " WHERE id = ?",
            (error.halt, reason, since, now, halts, clock.stamp(resume_at), run.id),
        )
        if error.halt is Halt.REJECTED:
            db.execute("UPDATE batches SET attempts = attempts + 1 WHERE id = ?", (batch,))


def complete(db: Database, run: Run, renewal: bool) -> None:
    """Move the checkpoint, put the handovers into effect and renew sessions, all at once."""
    undone = db.execute("SELECT 1 FROM batches WHERE run = ? AND undone", (run.id,)).fetchone()
    renewed = renewal and run.kind == NIGHTLY and run.batches_verified == len(run.batches) and not undone
    with transaction(db):
        db.execute(
            "UPDATE messages SET covered_chars = reached, state = CASE WHEN reached < chars THEN 'pending'"
            "   WHEN read THEN 'covered' ELSE 'skipped' END"
            " FROM (SELECT message, max(stop) AS reached, max(chars) AS chars, max(state = 'verified') AS read"
            "   FROM batch_parts JOIN batches ON batch = id WHERE run = ? GROUP BY message)"
            " WHERE seq = message",
            (run.id,),
        )
        handovers.set_state_of_run(db, run.id, "live")
        db.execute(
            "UPDATE runs SET state = 'saved', finished_at = ?, renewed = ? WHERE id = ?",
            (clock.stamp(), renewed, run.id),
        )


def abandon(db: Database, run: Run) -> None:
    """Go back to the last checkpoint. Notes that the run has published stay."""
    with transaction(db):
        db.execute(f"UPDATE messages SET state = 'pending' WHERE seq IN ({_RUN_MESSAGES})", {"run": run.id})
        db.execute("DELETE FROM batch_parts WHERE batch IN (SELECT id FROM batches WHERE run = ?)", (run.id,))
        db.execute("UPDATE batches SET proposal = NULL WHERE run = ?", (run.id,))
        set_aside.forget_run(db, run.id)
        handovers.set_state_of_run(db, run.id, "withdrawn")
        db.execute("UPDATE runs SET state = 'rebuilt', finished_at = ? WHERE id = ?", (clock.stamp(), run.id))


def requeue_set_aside(db: Database, agent: str, conversations: Iterable[str]) -> int:
    """How many messages are pending again."""
    with transaction(db):
        starts = set_aside.waiting_starts(db, agent, conversations)
        db.executemany(
            "UPDATE messages SET state = 'pending', covered_chars = ? WHERE seq = ?",
            ((start, message) for message, start in starts),
        )
    return len(starts)


def note_start(db: Database, agent: str, outcome: str, error: str | None = None) -> None:
    db.execute("INSERT OR REPLACE INTO last_starts VALUES (?, ?, ?, ?)", (agent, clock.stamp(), outcome, error))


def forget_agent(db: Database, agent: str) -> None:
    """Drop an agent's runs. What it spent stays on record, and under the node's cap."""
    with transaction(db):
        for table in ("handovers", "runs", "wrappers", "last_starts", "marks", "formation_states"):
            db.execute(f"DELETE FROM {table} WHERE agent = ?", (agent,))


def _clear_halt(db: Database, batch: str) -> None:
    db.execute(
        "UPDATE runs SET halt = NULL, halt_reason = NULL, halted_at = NULL, halts = 0, resume_at = NULL"
        " WHERE id = (SELECT run FROM batches WHERE id = ?)",
        (batch,),
    )


def _as_json(findings: Sequence[Finding]) -> str:
    return json.dumps([asdict(finding) for finding in findings])
