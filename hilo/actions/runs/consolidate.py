"""One start of consolidation: capture, then continue the open run or freeze a new one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from hilo.actions.conversations.capture import capture
from hilo.actions.conversations.rewinds import follow_rewinds
from hilo.actions.notes.index import Progress, refresh_after_run
from hilo.actions.runs import figures
from hilo.consolidate import growth, runs
from hilo.consolidate.cost import spending
from hilo.consolidate.future_dates import correct_future_dates
from hilo.consolidate.runs import BatchRecord, Run, formation_states, freeze, progress, setbacks
from hilo.consolidate.runs.recovery_advice import next_step_for
from hilo.consolidate.runs.retention import prune
from hilo.consolidate.runs.run_lock import is_asked_to_stop, sole_runner
from hilo.consolidate.runs.runner import work_through
from hilo.consolidate.runs.upkeep import tidy_profile
from hilo.home.database import Database, transaction
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.review.weekly import review_weekly

SUCCESSES = ("saved", "saved_with_warnings", "nothing_new")


@dataclass(frozen=True)
class Consolidation:
    run: str | None
    outcome: str
    connection: str
    pending_messages: int
    batches_verified: int = 0
    batches_total: int = 0
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tokens: int = 0
    dollars: float | None = 0.0
    resume_at: datetime | None = None
    batches: tuple[BatchRecord, ...] = ()
    # The owner asked this start to stop, so nothing was to follow the batch in hand.
    stopped: bool = False


def consolidate(
    agent: Agent,
    *,
    on_batch: Progress = lambda done, total: None,
    on_index: Progress | None = None,
    marked: bool = False,
) -> Consolidation:
    """Consolidate for the owner. Unlike a scheduled start, this retries a batch that is out of attempts."""
    result = (form if marked else start)(agent, on_batch=on_batch)
    if result.outcome not in SUCCESSES or result.stopped:
        return result
    return replace(result, warnings=result.warnings + refresh_after_run(agent, on_index))


def start(
    agent: Agent,
    *,
    kind: str = runs.NIGHTLY,
    since: datetime | None = None,
    scheduled: bool = False,
    on_batch: Progress = lambda done, total: None,
) -> Consolidation:
    with sole_runner(agent) as db:
        warnings = [*capture(agent).warnings, *revisions.note_hand_edits(agent.home, db, agent.tree)]
        warnings += [*correct_future_dates(db, agent.name), *follow_rewinds(db, agent)]
        # An unfinished formation run holds messages that no other run can take.
        formed = _worked(db, agent, runs.open_run(db, agent.name, [runs.FORMATION]), scheduled, on_batch)
        run = runs.open_run(db, agent.name, runs.MAIN_KINDS) or freeze.freeze(db, agent, kind, since)
        run = _worked(db, agent, run, scheduled, on_batch)
        warnings += follow_rewinds(db, agent)  # those that came during the run
        result = describe(db, agent, run or formed)
        if run and formed:
            warnings += [f"Formation run {formed.id} is unfinished: {it}" for it in describe(db, agent, formed).errors]
        if kind == runs.NIGHTLY and result.outcome in SUCCESSES:
            if not run:
                progress.renew_after_formation(db, agent, scheduled)
            for chore in (tidy_profile, review_weekly):
                warnings += [] if is_asked_to_stop(agent) else chore(db, agent, scheduled)
        result = replace(result, stopped=is_asked_to_stop(agent))
        size = figures.measure(db, agent)
        with transaction(db):
            progress.note_start(db, agent.name, result.outcome)
            growth.record(db, agent.name, size)
        prune(db, agent)
    return replace(result, warnings=list(dict.fromkeys([*warnings, *result.warnings])))


def form(agent: Agent, *, scheduled: bool = False, on_batch: Progress = lambda done, total: None) -> Consolidation:
    """Consolidate only the marked conversations. It renews no sessions, and a paused nightly run does not stop it."""
    with sole_runner(agent) as db:
        formation_states.note_start(db, agent.name)
        warnings = [*capture(agent).warnings, *correct_future_dates(db, agent.name), *follow_rewinds(db, agent)]
        run = runs.open_run(db, agent.name, [runs.FORMATION]) or freeze.freeze(db, agent, runs.FORMATION)
        result = describe(db, agent, _worked(db, agent, run, scheduled, on_batch))
        result = replace(result, stopped=is_asked_to_stop(agent))
    return replace(result, warnings=list(dict.fromkeys([*warnings, *result.warnings])))


def describe(db: Database, agent: Agent, run: Run | None, pending: int | None = None) -> Consolidation:
    """`pending` is the count of unread messages, if the caller has it already."""
    connection = agent.settings.connection
    pending = runs.unread_count(db, agent.name) if pending is None else pending
    if run is None:
        return Consolidation(None, "nothing_new", connection, pending)
    spent = spending.of_run(db, run.id)
    return Consolidation(
        run=run.id,
        outcome=run.outcome,
        connection=connection,
        pending_messages=pending,
        batches_verified=run.batches_verified,
        batches_total=len(run.batches),
        warnings=run.warnings,
        errors=_errors(run),
        notes=runs.changed_notes(db, run.id),
        tokens=spent.tokens,
        dollars=spent.dollars,
        resume_at=run.resume_at if run.halt and run.halt.passes_by_itself else None,
        batches=run.batches,
    )


def _errors(run: Run) -> list[str]:
    if run.halt:
        return [f"{run.halt_reason} {next_step_for(run)}".strip()]
    return run.set_aside_notices if run.saved_nothing else []


def _worked(db: Database, agent: Agent, run: Run | None, scheduled: bool, on_batch: Progress) -> Run | None:
    if run is None:
        return None
    if scheduled and run.out_of_attempts and (spent := run.next_batch):
        # The daemon makes no further attempt, as after three crashes, but the batch need not hold up the others.
        if not setbacks.give_up(db, run, spent, run.halt_reason or "It failed at every attempt."):
            return run
        run = runs.get(db, run.id)
    progress.note_starter(db, run, scheduled)
    return work_through(db, agent, run, _reporting(on_batch))


def _reporting(on_batch: Progress) -> Callable[[Run], None]:
    return lambda run: on_batch(sum(batch.state != "pending" for batch in run.batches), len(run.batches))
