"""Freezing pending messages into a run, and loading its batches again."""

import secrets
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from zoneinfo import ZoneInfo

from hilo import clock
from hilo.capture.messages import Message
from hilo.consolidate import cutting, handovers, routine, runs
from hilo.consolidate.batch import Batch, Conversation, Part
from hilo.consolidate.cutting import Span
from hilo.consolidate.forgotten import Forgotten
from hilo.consolidate.runs import BatchRecord, Run
from hilo.home.database import Database, transaction
from hilo.memory import purged
from hilo.memory.agent import Agent


@dataclass(frozen=True)
class Plan:
    batches: list[list[Span]]
    heartbeats: set[int]
    wrappers: routine.Wrappers


def plan(db: Database, agent: Agent, limit: int | None) -> Plan:
    """What a run would hold. Changes nothing."""
    heartbeats, wrappers = routine.heartbeats(db, agent.name), routine.Wrappers(db, agent.name)
    rows = db.execute("SELECT * FROM messages WHERE agent = ? AND state = 'pending' ORDER BY at, seq", (agent.name,))
    spans = (wrappers.span_of(Message.from_row(row)) for row in rows if row["seq"] not in heartbeats)
    batches = cutting.cut(spans, agent.settings.batch_chars, lambda it: handovers.latest_text(db, agent.name, it))
    planned = list(islice(batches, limit))
    rows.close()
    return Plan(planned, heartbeats, wrappers)


def freeze(db: Database, agent: Agent, kind: str = runs.NIGHTLY) -> Run | None:
    """Start a run of the oldest pending messages; None if there is nothing for a model to read."""
    settings = agent.settings
    run_id = f"{clock.now().astimezone(settings.zone):%Y%m%d}-{secrets.token_hex(3)}"
    with transaction(db):
        planned = plan(db, agent, settings.batch_limit)
        db.executemany("UPDATE messages SET state = 'skipped' WHERE seq = ?", zip(planned.heartbeats))
        if not planned.batches:
            return None
        db.execute(
            "INSERT INTO runs (id, agent, kind, state, timezone, batch_chars, started_at)"
            " VALUES (?, ?, ?, 'open', ?, ?, ?)",
            (run_id, agent.name, kind, settings.timezone, settings.batch_chars, clock.stamp()),
        )
        for number, spans in enumerate(planned.batches, 1):
            _store(db, run_id, f"{number:04}", spans)
        frozen = {span.message.seq for spans in planned.batches for span in spans}
        db.executemany("UPDATE messages SET state = 'frozen' WHERE seq = ?", zip(frozen))
        planned.wrappers.remember(frozen)
    return runs.get(db, run_id)


def split(db: Database, run: Run, record: BatchRecord) -> bool:
    """Replace a batch by its two halves, if it has any."""
    if not (halves := cutting.halves(spans_of(db, record.id))):
        return False
    with transaction(db):
        db.execute("DELETE FROM batches WHERE id = ?", (record.id,))
        for letter, spans in zip("ab", halves, strict=True):
            _store(db, run.id, record.position + letter, spans, record.attempts)
    return True


def spans_of(db: Database, batch_id: str) -> list[Span]:
    rows = db.execute(
        "SELECT message, start, stop, reference FROM batch_parts WHERE batch = ? ORDER BY rowid", (batch_id,)
    ).fetchall()
    return [
        Span(Message.from_row(db.execute("SELECT * FROM messages WHERE seq = ?", (seq,)).fetchone()), *rest)
        for seq, *rest in rows
    ]


def assemble(db: Database, agent: str, batch_id: str, spans: list[Span], zone: ZoneInfo) -> Batch:
    """The batch as a connection gets it, with each conversation's latest handover and forgotten words masked."""
    purged.require_finished(db)  # until then the notes, which a model reads too, may hold the text
    if forgotten := Forgotten.load(db, f"agents/{agent}"):
        db.execute("UPDATE batches SET masked_through = ? WHERE id = ?", (forgotten.newest, batch_id))
    uses = Counter(message_id for message_id, _ in {(span.message.id, span.message.seq) for span in spans})
    parts: dict[str, list[Part]] = {}
    workspaces: dict[str, str | None] = {}
    for span in spans:
        message = span.message
        # Some hosts number each conversation from 1, and a claim must cite exactly one message.
        shown_id = message.id if uses[message.id] == 1 else f"{message.id}~{message.seq}"
        at = message.at.astimezone(zone)
        part = Part(message.seq, shown_id, message.role, at, shown_text(span, forgotten), _part_number(db, span))
        parts.setdefault(message.conversation, []).append(part)
        workspaces.setdefault(message.conversation, message.workspace)
    conversations = (
        Conversation(name, workspaces[name], handovers.latest_text(db, agent, name), tuple(its_parts))
        for name, its_parts in parts.items()
    )
    return Batch(batch_id, tuple(conversations))


def shown_text(span: Span, forgotten: Forgotten) -> str:
    message = span.message
    return forgotten.masked(span.reference) + forgotten.masked(message.text, message.seq, span.start, span.stop)


def _part_number(db: Database, span: Span) -> int | None:
    if (span.start == 0 or span.reference) and span.stop == len(span.message.text):
        return None
    earlier = db.execute(
        "SELECT count(DISTINCT start) FROM batch_parts WHERE message = ? AND start < ?", (span.message.seq, span.start)
    )
    return int(earlier.fetchone()[0]) + 1


def _store(db: Database, run_id: str, position: str, spans: list[Span], attempts: int = 0) -> None:
    batch_id = f"{run_id}-b{position.lstrip('0')}"
    db.execute(
        "INSERT INTO batches (id, run, position, attempts) VALUES (?, ?, ?, ?)", (batch_id, run_id, position, attempts)
    )
    db.executemany(
        "INSERT INTO batch_parts VALUES (?, ?, ?, ?, ?, ?)",
        ((batch_id, it.message.seq, it.start, it.stop, len(it.message.text), it.reference) for it in spans),
    )
