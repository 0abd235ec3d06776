"""Taking in older sessions and held messages, or having a better connection redo them."""

import math
from dataclasses import astuple, dataclass, field, replace
from datetime import datetime

from hilo import clock
from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.sources import estimate_since, parse_since, widen_since
from hilo.actions.notes.index import Progress, refresh_after_run
from hilo.actions.runs.consolidate import SUCCESSES, Consolidation, start
from hilo.actions.runs.estimate import cost, nights
from hilo.capture.messages import Estimate, any_held, held_size, pending_size, size_of
from hilo.consolidate import runs
from hilo.consolidate.batch import MAX_CONVERSATIONS
from hilo.consolidate.cost import prices
from hilo.consolidate.cost.payer import payer
from hilo.consolidate.runs.redo import redoable, requeue_redoable
from hilo.consolidate.runs.run_lock import sole_runner
from hilo.home import database
from hilo.home.database import Database
from hilo.host_registry import HOSTS
from hilo.memory.agent import Agent

_TAG_CHARS = 50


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
    nights: int | None = None
    # Those of the older messages that are stored already, and that no other run takes.
    held_messages: int = 0
    # Those of the held messages that came from each product's export, by its host's name.
    exported_messages: dict[str, int] = field(default_factory=dict)


def estimate_backfill(agent: Agent, since: str, redo: bool) -> BackfillEstimate:
    """Estimate a backfill. This captures new messages, but stores nothing older than the sources already take."""
    moment = parse_since(since, agent.settings.zone)
    capture(agent)
    older = estimate_since(agent, moment)
    with database.connect(agent.home) as db:
        pending, done = pending_size(db, agent.name), size_of(db, redoable(db, agent, moment))
        held, exported = held_size(db, agent.name, moment), _exported(db, agent, moment)
    batches, tokens, dollars = cost_of(agent, older, held, pending, *([done] if redo else []))
    counts = (older.messages + held.messages, pending.messages, done.messages, done.messages if redo else 0)
    connection, who_pays, wait = agent.settings.connection, payer(agent), nights(agent, tokens)
    return BackfillEstimate(connection, *counts, batches, tokens, dollars, who_pays, wait, held.messages, exported)


def _exported(db: Database, agent: Agent, since: datetime | None) -> dict[str, int]:
    held = db.execute(
        "SELECT harness, count(*) FROM messages INDEXED BY held_messages"
        " WHERE agent = ? AND is_held AND state = 'skipped' AND at >= ? GROUP BY harness",
        (agent.name, clock.stamp(since) if since else ""),
    )
    return {host: number for host, number in held if host in HOSTS and HOSTS[host].is_export}


def cost_of(agent: Agent, *sizes: Estimate) -> tuple[int, int, float | None]:
    """The batches, tokens and dollars that it takes to consolidate so many messages."""
    messages, chars, conversations = map(sum, zip(*map(astuple, (Estimate(), *sizes)), strict=True))
    chars += messages * _TAG_CHARS
    batches = math.ceil(max(chars / agent.settings.batch_chars, conversations / MAX_CONVERSATIONS))
    return batches, *cost(agent, batches, round(chars / prices.bytes_per_token(agent.settings.model)))


def backfill(agent: Agent, since: str, redo: bool, on_batch: Progress = lambda done, total: None) -> Consolidation:
    """Start run after run, until nothing waits or one halts. The result sums them, under the last one's id."""
    moment = parse_since(since, agent.settings.zone)
    with sole_runner(agent) as db:
        widen_since(agent, moment)
        if redo:
            requeue_redoable(db, agent, moment)
    total = start(agent, kind=runs.BACKFILL, since=moment, on_batch=on_batch)
    while total.outcome in SUCCESSES and not total.stopped and (total.pending_messages or _any_held(agent, moment)):
        total = _sum(total, start(agent, kind=runs.BACKFILL, since=moment, on_batch=on_batch))
    return replace(total, warnings=total.warnings + refresh_after_run(agent)) if total.outcome in SUCCESSES else total


def _any_held(agent: Agent, since: datetime | None) -> bool:
    with database.connect(agent.home) as db:
        return any_held(db, agent.name, since)


def _sum(earlier: Consolidation, later: Consolidation) -> Consolidation:
    if later.run is None:
        return replace(earlier, pending_messages=later.pending_messages)
    return replace(
        later,
        outcome=earlier.outcome if earlier.run and later.outcome == "saved" else later.outcome,
        batches_verified=earlier.batches_verified + later.batches_verified,
        batches_total=earlier.batches_total + later.batches_total,
        warnings=list(dict.fromkeys(earlier.warnings + later.warnings)),
        notes=sorted({*earlier.notes, *later.notes}),
        tokens=earlier.tokens + later.tokens,
        dollars=None if earlier.dollars is None or later.dollars is None else earlier.dollars + later.dollars,
        batches=earlier.batches + later.batches,
    )
