"""What consolidating would take, and who would pay. No model is called."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from datetime import datetime

from hilo.actions.conversations.capture import capture
from hilo.capture import messages
from hilo.consolidate import runs
from hilo.consolidate.batch_spans import Span
from hilo.consolidate.cost import meter
from hilo.consolidate.cost.meter import Tokens
from hilo.consolidate.cost.payer import payer
from hilo.consolidate.cost.prices import bytes_per_token
from hilo.consolidate.runs import early_saves, freeze, progress, upkeep
from hilo.consolidate.turn import prompt, tools
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.agent import Agent
from hilo.review import weekly
from hilo.text.display import money

# Guesses, since the model decides: it reads once and then writes, and sees this much of the notes.
_ROUND_TRIPS = 2
_NOTES_TOKENS = 3_000
_REPLY_TOKENS = 3_000


@dataclass(frozen=True)
class PlannedBatch:
    conversations: int
    messages: int
    chars: int
    first_at: datetime
    last_at: datetime
    estimated_tokens: int


@dataclass(frozen=True)
class Estimate:
    """`run` is the unfinished run that would be continued, if there is one."""

    run: str | None
    connection: str
    batches: list[PlannedBatch]
    batches_total: int
    pending_messages: int
    left_pending: int
    estimated_tokens: int
    estimated_dollars: float | None
    payer: str | None
    warnings: list[str]
    # How long all that is pending takes, if the daily cap cannot cover it.
    nights: int | None = None
    # What a full batch of findings takes, if the weekly review may follow. It is not in `estimated_tokens`.
    review_tokens: int = 0
    # Likewise for tidying the profile.
    upkeep_tokens: int = 0
    # Those of the pending messages that the batches hold.
    messages: int = 0


def estimate(agent: Agent, kind: str = runs.NIGHTLY, rebuilding: runs.Run | None = None) -> Estimate:
    """Estimate the next start's work. This captures first, as that start would, but freezes nothing.

    With `rebuilding`, it is the start that would follow giving up that run.
    """
    warnings = list(capture(agent).warnings)
    with database.connect(agent.home) as db, _given_up(db, rebuilding) if rebuilding else nullcontext():
        pending = runs.unread_count(db, agent.name)
        early_saves.attach(db, agent.name)
        # Every start first finishes an open formation run.
        planned = _left_of(db, formed := runs.open_run(db, agent.name, [runs.FORMATION]))
        if run := formed if kind == runs.FORMATION else runs.open_run(db, agent.name, runs.MAIN_KINDS):
            planned += [] if run is formed else _left_of(db, run)
            left = messages.unfrozen_count(db, agent.name)
        else:
            plan = freeze.plan(db, agent, agent.settings.batch_limit, kind)
            planned += plan.batches
            finished = {span.message.seq for spans in planned for span in spans if span.stop == len(span.message.text)}
            left = max(pending - messages.talk_among(db, finished | plan.unread), 0)
        read = messages.talk_among(db, {span.message.seq for spans in planned for span in spans})
    with database.connect(agent.home) as db:
        reviews = kind == runs.NIGHTLY and weekly.may_follow(db, agent, notes_will_change=bool(planned))
        tidies = kind == runs.NIGHTLY and bool(agent.settings.model_in_use) and upkeep.is_due(db, agent)
    batches = [_planned(agent, spans) for spans in planned]
    tokens, dollars = cost(agent, len(batches), sum(_text_tokens(agent, spans) for spans in planned))
    return Estimate(
        run.id if run else None,
        agent.settings.connection,
        batches,
        len(batches),
        pending,
        left,
        tokens,
        dollars,
        payer(agent),
        warnings,
        _nights_for_all(agent, len(batches), tokens, pending / max(pending - left, 1)),
        cost(agent, 1, round(agent.settings.batch_chars / bytes_per_token(agent.settings.model)))[0] * reviews,
        cost(agent, 1, 0)[0] * tidies,
        read,
    )


@contextmanager
def _given_up(db: Database, run: runs.Run) -> Iterator[None]:
    """Inside the block, and for no other connection, the run's messages are pending again."""
    db.execute("BEGIN IMMEDIATE")
    try:
        progress.abandon(db, run)
        yield
    finally:
        db.rollback()


def _left_of(db: Database, run: runs.Run | None) -> list[list[Span]]:
    return [freeze.spans_of(db, batch.id) for batch in run.batches if batch.state == "pending"] if run else []


def review_in_words(tokens: int) -> str:
    return f" The weekly review is due, and may take up to about {tokens:,} tokens more." if tokens else ""


def upkeep_in_words(tokens: int) -> str:
    return f" The profile is due to be tidied, which takes about {tokens:,} tokens more." if tokens else ""


def nights(agent: Agent, tokens: float) -> int | None:
    """How many days' caps this many tokens take; None if one covers them, or if no wait would help."""
    cap = min(agent.settings.daily_tokens, agent.node.daily_tokens)
    return math.ceil(tokens / cap) if agent.settings.connection != "extractive" and 0 < cap < tokens else None


def nights_in_words(nights: int | None) -> str:
    advice = "Raising `daily_tokens` shortens that."
    return f" The daily cap cannot cover the backlog: it will take about {nights:,} nights. {advice}" if nights else ""


def _nights_for_all(agent: Agent, batches: int, tokens: int, scale: float) -> int | None:
    """The messages beyond this run are taken to cost what its own do. A night also ends at `batch_limit`."""
    by_cap = nights(agent, tokens * scale)
    return by_cap and max(by_cap, math.ceil(batches * scale / agent.settings.batch_limit))


def cost(agent: Agent, batches: int, text_tokens: int) -> tuple[int, float | None]:
    """The tokens that a model would use on this much text, and what the agent's connection would charge."""
    instructions = prompt.system_prompt() + json.dumps(tools.definitions())
    each_batch = meter.estimate_tokens(instructions, agent.settings.model) + _NOTES_TOKENS
    read = text_tokens + batches * each_batch
    tokens = Tokens(output=batches * _REPLY_TOKENS, cache_write=read, cache_read=read * (_ROUND_TRIPS - 1))
    return tokens.total, meter.dollars(agent.settings, tokens) if payer(agent) else 0.0


def cost_in_words(connection: str, tokens: int, dollars: float | None, payer: str | None) -> str:
    if connection == "extractive":
        return f"The extractive connection costs nothing; a model would use about {tokens:,} tokens."
    if not payer:
        return f"About {tokens:,} tokens, which no account pays for."
    price = "at a price that Hilo does not know" if dollars is None else f"roughly {money(dollars)}"
    return f"About {tokens:,} tokens, {price}, paid by {payer}."


def _planned(agent: Agent, spans: list[Span]) -> PlannedBatch:
    times = [span.message.at.astimezone(agent.settings.zone) for span in spans]
    return PlannedBatch(
        conversations=len({span.message.conversation for span in spans}),
        messages=len({span.message.seq for span in spans}),
        chars=sum(span.size for span in spans),
        first_at=min(times),
        last_at=max(times),
        estimated_tokens=cost(agent, 1, _text_tokens(agent, spans))[0],
    )


def _text_tokens(agent: Agent, spans: list[Span]) -> int:
    return sum(meter.estimate_tokens(span.xml, agent.settings.model) for span in spans)
