"""Every change to runs and their batches, from the freeze to the end. Each is one transaction."""

import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import timedelta

from hilo import clock
from hilo.capture import messages
from hilo.consolidate import growth, handovers, runs
from hilo.consolidate.batch_spans import Span
from hilo.consolidate.halts import Halt, HaltError
from hilo.consolidate.runs import (
    NIGHTLY,
    BatchRecord,
    Run,
    early_saves,
    formation_states,
    routine,
    schedules,
    set_aside,
)
from hilo.consolidate.runs.lanes import Reach
from hilo.consolidate.verify.findings import Finding
from hilo.home.database import Database, transaction
from hilo.home.settings import AgentSettings
from hilo.memory.agent import Agent
from hilo.memory.history import cells

_FIRST_PAUSE = timedelta(minutes=2)
_LONGEST_PAUSE = timedelta(hours=1)

CELLS = cells.Rules(
    read="SELECT undone FROM batches WHERE id = ?",
    write={"undone": "UPDATE batches SET undone = ? WHERE id = ?"},
)


def begin(db: Database, agent: Agent, kind: str, batches: Sequence[tuple[list[Span], Reach]]) -> Run:
    settings = agent.settings
    run_id = f"{clock.now().astimezone(settings.zone):%Y%m%d}-{secrets.token_hex(3)}"
    with transaction(db):
        db.execute(
            "INSERT INTO runs (id, agent, kind, state, timezone, batch_chars, started_at)"
            " VALUES (?, ?, ?, 'open', ?, ?, ?)",
            (run_id, agent.name, kind, settings.timezone, settings.batch_chars, clock.stamp()),
        )
        for number, (spans, reach) in enumerate(batches, 1):
            _add_batch(db, run_id, f"{number:04}", spans, reach)
    return runs.get(db, run_id)


def replace_batch(db: Database, run: Run, record: BatchRecord, pieces: dict[str, list[Span]], attempts: int) -> None:
    """Put smaller batches in a batch's place. Each adds its letter to that batch's position."""
    reach = Reach(record.workspace_tree, record.user_tree)
    with transaction(db):
        db.execute("DELETE FROM batches WHERE id = ?", (record.id,))
        for letter, spans in pieces.items():
            _add_batch(db, run.id, record.position + letter, spans, reach, attempts)


def note_masking(db: Database, batch: str, forgetting: int) -> None:
    """Record the newest forgetting that was masked in what the model read, so that publishing can spot a later one."""
    db.execute("UPDATE batches SET masked_through = ? WHERE id = ?", (forgetting, batch))


def note_starter(db: Database, run: Run, scheduled: bool) -> None:
    db.execute(
        "UPDATE runs SET scheduled = ?, started_by = coalesce(started_by, ?) WHERE id = ?",
        (scheduled, runs.BY_SCHEDULE if scheduled else runs.BY_OWNER, run.id),
    )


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
    """Make the open runs' batches pending again if their revision was reverted, as after a crash."""
    reverted = db.execute(
        "SELECT batches.id FROM runs JOIN batches ON run = runs.id JOIN revisions ON revision = revisions.id"
        " WHERE agent = ? AND runs.state = 'open' AND revisions.state = 'reverted'",
        (agent,),
    ).fetchall()
    for (batch,) in reverted:
        with transaction(db):
            handovers.forget_batch(db, batch)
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
        reached = db.execute(
            "SELECT message, max(stop), max(chars), max(state = 'verified')"
            " FROM batch_parts JOIN batches ON batch = id WHERE run = ? GROUP BY message",
            (run.id,),
        )
        for seq, stop, chars, read in reached.fetchall():
            messages.cover(db, seq, stop, whole=stop >= chars, read=read)
        handovers.set_state_of_run(db, run.id, "live")
        db.execute(
            "UPDATE runs SET state = 'saved', finished_at = ?, renewed = ? WHERE id = ?",
            (clock.stamp(), renewed, run.id),
        )


def renew_after_formation(db: Database, agent: Agent, scheduled: bool) -> None:
    """Only a nightly run renews sessions. When formation has left it nothing to read, record one with no batches."""
    since_last_night = db.execute(
        "SELECT count(*), total(batches.state = 'verified' AND NOT undone) FROM runs JOIN batches ON run = runs.id"
        " WHERE agent = :agent AND kind = :formation AND runs.state = 'saved'"
        " AND seq > (SELECT coalesce(max(seq), 0) FROM runs WHERE agent = :agent AND kind = :nightly)",
        {"agent": agent.name, "formation": runs.FORMATION, "nightly": NIGHTLY},
    )
    batches, verified = since_last_night.fetchone()
    if batches:
        with transaction(db):
            note_starter(db, run := begin(db, agent, NIGHTLY, []), scheduled)
            complete(db, run, agent.settings.renewal and verified == batches)


def abandon(db: Database, run: Run) -> None:
    """Give up a run and make its messages pending again. Notes that it has published stay."""
    with transaction(db):
        held = db.execute("SELECT message FROM batch_parts JOIN batches ON batch = id WHERE run = ?", (run.id,))
        messages.thaw(db, {seq for (seq,) in held})
        db.execute("DELETE FROM batch_parts WHERE batch IN (SELECT id FROM batches WHERE run = ?)", (run.id,))
        db.execute("UPDATE batches SET proposal = NULL WHERE run = ?", (run.id,))
        set_aside.forget_run(db, run.id)
        handovers.set_state_of_run(db, run.id, "withdrawn")
        db.execute("UPDATE runs SET state = 'rebuilt', finished_at = ? WHERE id = ?", (clock.stamp(), run.id))


def drop_messages(db: Database, seqs: Sequence[int]) -> list[int]:
    """Take messages out of every batch, with what a model wrote about those batches. Returns the batches' revisions.

    An open run goes on without the messages, so none of its verified batches is paid for again.
    """
    listed, among = (json.dumps(list(seqs)),), "IN (SELECT value FROM json_each(?))"
    with transaction(db):
        held = (
            f"SELECT id, state, revision FROM batches WHERE id IN (SELECT batch FROM batch_parts WHERE message {among})"
        )
        batches = db.execute(held, listed).fetchall()
        db.execute(f"DELETE FROM batch_parts WHERE message {among}", listed)
        for batch, state, _ in batches:
            db.execute("UPDATE batches SET summary = '', findings = '[]', proposal = NULL WHERE id = ?", (batch,))
            talk = "SELECT 1 FROM batch_parts JOIN messages ON seq = message WHERE batch = ? AND role <> 'tool'"
            if db.execute(talk, (batch,)).fetchone():
                continue
            set_aside.forget_batch(db, batch)
            if state == "pending":
                _clear_halt(db, batch)
                steps = [seq for (seq,) in db.execute("SELECT message FROM batch_parts WHERE batch = ?", (batch,))]
                messages.skip(db, steps)
                db.execute("DELETE FROM batches WHERE id = ?", (batch,))
        messages.skip(db, seqs)
        routine.forget_messages(db, seqs)
    return [revision for _, _, revision in batches if revision]


def requeue_set_aside(db: Database, agent: str, conversations: Iterable[str]) -> int:
    """Queue conversations that were set aside, and return how many messages are pending again."""
    with transaction(db):
        starts = set_aside.waiting_starts(db, agent, conversations)
        messages.requeue(db, starts)
    return len(starts)


def note_start(db: Database, agent: str, outcome: str, error: str | None = None) -> None:
    db.execute("INSERT OR REPLACE INTO last_starts VALUES (?, ?, ?, ?)", (agent, clock.stamp(), outcome, error))


def forget_agent(db: Database, agent: str) -> None:
    """Drop an agent's runs, schedule and figures. Its spending stays on record, under the node's cap."""
    with transaction(db):
        handovers.forget_agent(db, agent)
        db.execute("DELETE FROM runs WHERE agent = ?", (agent,))
        db.execute("DELETE FROM last_starts WHERE agent = ?", (agent,))
        routine.forget_agent(db, agent)
        early_saves.forget_agent(db, agent)
        formation_states.forget_agent(db, agent)
        schedules.forget_agent(db, agent)
        growth.forget_agent(db, agent)


def _add_batch(db: Database, run_id: str, position: str, spans: list[Span], reach: Reach, attempts: int = 0) -> None:
    batch_id = f"{run_id}-b{position.lstrip('0')}"
    db.execute(
        "INSERT INTO batches (id, run, position, attempts, workspace_tree, user_tree) VALUES (?, ?, ?, ?, ?, ?)",
        (batch_id, run_id, position, attempts, *reach),
    )
    db.executemany(
        "INSERT INTO batch_parts VALUES (?, ?, ?, ?, ?, ?)",
        ((batch_id, it.message.seq, it.start, it.stop, len(it.message.text), it.reference) for it in spans),
    )


def _clear_halt(db: Database, batch: str) -> None:
    db.execute(
        "UPDATE runs SET halt = NULL, halt_reason = NULL, halted_at = NULL, halts = 0, resume_at = NULL"
        " WHERE id = (SELECT run FROM batches WHERE id = ?)",
        (batch,),
    )


def _as_json(findings: Sequence[Finding]) -> str:
    return json.dumps([asdict(finding) for finding in findings])
