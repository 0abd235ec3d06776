"""Taking in older sessions, or having a better connection redo them."""

import math
from dataclasses import dataclass, replace
from datetime import datetime

from hilo import clock
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import estimate_since, parse_since, widen_since
from hilo.actions.notes.index import Progress, refresh_after_run
from hilo.actions.runs.consolidate import SUCCESSES, Consolidation, sole_runner, start
from hilo.actions.runs.estimate import cost
from hilo.consolidate import runs
from hilo.consolidate.batch import MAX_CONVERSATIONS
from hilo.consolidate.cost import prices
from hilo.consolidate.cost.payer import payer
from hilo.home import database
from hilo.memory.agent import Agent

_TAG_CHARS = 110
# Messages that the present connection and model have not verified. Heartbeats were never in a batch, and stay out.
_REDOABLE = """agent = :agent AND state IN ('covered', 'skipped') AND at >= :since AND pruned IS NULL
    AND EXISTS (SELECT 1 FROM batch_parts WHERE message = seq)
    AND NOT EXISTS (SELECT 1 FROM batch_parts JOIN batches ON batch = batches.id
        WHERE message = seq AND batches.state = 'verified' AND connection = :connection AND model IS :model)"""


@dataclass(frozen=True)
class BackfillEstimate:
    connection: str
    older_messages: int
    pending_messages: int
    redoable_messages: int
    redone_messages: int
    batches_total: int
    estimated_tokens: int
    estimated_dollars: float | None
    payer: str | None


def estimate_backfill(agent: Agent, since: str, redo: bool) -> BackfillEstimate:
    """Stores nothing older than the sources already take."""
    moment = parse_since(since, agent.settings.zone)
    capture(agent)
    older = estimate_since(agent, moment)
    totals = "SELECT count(*), total(length(text)), count(DISTINCT conversation) FROM messages WHERE "
    with database.connect(agent.home) as db:
        pending = db.execute(totals + "agent = ? AND state IN ('pending', 'frozen')", (agent.name,)).fetchone()
        redoable = db.execute(totals + _REDOABLE, _selection(agent, moment)).fetchone()
    groups = [(older.messages, older.chars, older.conversations), pending, *([redoable] if redo else [])]
    messages, chars, conversations = (int(sum(column)) for column in zip(*groups, strict=True))
    chars += messages * _TAG_CHARS
    batches = math.ceil(max(chars / agent.settings.batch_chars, conversations / MAX_CONVERSATIONS))
    tokens, dollars = cost(agent, batches, round(chars / prices.bytes_per_token(agent.settings.model)))
    counts = (older.messages, pending[0], redoable[0], redoable[0] if redo else 0)
    return BackfillEstimate(agent.settings.connection, *counts, batches, tokens, dollars, payer(agent))


def backfill(agent: Agent, since: str, redo: bool, on_batch: Progress = lambda done, total: None) -> Consolidation:
    """Run after run, until nothing is pending or one halts. The result sums them, under the last one's id."""
    moment = parse_since(since, agent.settings.zone)
    with sole_runner(agent) as db:
        widen_since(agent, moment)
        if redo:
            db.execute(
                f"UPDATE messages SET state = 'pending', covered_chars = 0 WHERE {_REDOABLE}", _selection(agent, moment)
            )
    total = start(agent, kind=runs.BACKFILL, on_batch=on_batch)
    while total.outcome in SUCCESSES and total.pending_messages:
        total = _sum(total, start(agent, kind=runs.BACKFILL, on_batch=on_batch))
    return replace(total, warnings=total.warnings + refresh_after_run(agent)) if total.outcome in SUCCESSES else total


def _selection(agent: Agent, since: datetime | None) -> dict[str, str | None]:
    return {
        "agent": agent.name,
        "since": clock.stamp(since) if since else "",
        "connection": agent.settings.connection,
        "model": agent.settings.model_in_use,
    }


def _sum(earlier: Consolidation, later: Consolidation) -> Consolidation:
    if later.run is None:
        return replace(earlier, pending_messages=later.pending_messages)
    return replace(
        later,
        outcome=earlier.outcome if later.outcome == "saved" else later.outcome,
        batches_verified=earlier.batches_verified + later.batches_verified,
        batches_total=earlier.batches_total + later.batches_total,
        warnings=list(dict.fromkeys(earlier.warnings + later.warnings)),
        notes=sorted({*earlier.notes, *later.notes}),
        tokens=earlier.tokens + later.tokens,
        dollars=None if earlier.dollars is None or later.dollars is None else earlier.dollars + later.dollars,
        batches=earlier.batches + later.batches,
    )
