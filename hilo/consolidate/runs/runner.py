"""Working through a run, batch by batch."""

from collections.abc import Callable
from contextlib import closing
from zoneinfo import ZoneInfo

from hilo.capture import audience, future_dates
from hilo.consolidate import runs
from hilo.consolidate.batch import Batch
from hilo.consolidate.connections import connection_for
from hilo.consolidate.cost.meter import Meter
from hilo.consolidate.halts import Halt, HaltError, rejected, too_large
from hilo.consolidate.overlay import Overlay
from hilo.consolidate.runs import BatchRecord, Run, freeze, progress, publish, run_lock, setbacks
from hilo.consolidate.staging import Chore, Staging
from hilo.consolidate.turn import prompt
from hilo.consolidate.turn.protocol import Turn
from hilo.consolidate.turn.toolbox import Toolbox
from hilo.consolidate.verify.findings import warning
from hilo.consolidate.verify.leaks import check_unknown_user
from hilo.consolidate.verify.verdict import Proposal
from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.projects.catalog import Projects
from hilo.search.searcher import Searcher


def work_through(
    db: Database, agent: Agent, run: Run, on_progress: Callable[[Run], None], chore: Chore | None = None
) -> Run:
    """Take the run as far as it goes, under the agent's run lock."""
    while record := run.next_batch:
        if run_lock.is_asked_to_stop(agent):
            # The daemon resumes a run of its own that was cut off, but leaves the owner's until the schedule is due.
            progress.note_starter(db, run, scheduled=False)
            return runs.get(db, run.id)
        on_progress(run)
        try:
            _attempt(db, agent, run, record, chore)
        except (HiloError, OSError) as error:
            if not setbacks.get_past(db, agent, run, record, _as_halt(error)):
                return runs.get(db, run.id)
        run = runs.get(db, run.id)
    progress.complete(db, run, agent.settings.renewal)
    return runs.get(db, run.id)


def _attempt(db: Database, agent: Agent, run: Run, record: BatchRecord, chore: Chore | None) -> None:
    connection, view = connection_for(agent), freeze.reaching(db, agent, record.id)
    batch = freeze.assemble(db, view, record.id, freeze.spans_of(db, record.id), ZoneInfo(run.timezone))
    if (
        run.kind not in runs.WITHOUT_MESSAGES and not batch.conversations
    ):  # splitting a batch can leave a piece with no talk
        publish.publish(db, agent, record.id, Proposal("Only steps, which no model reads alone.", [], [], []), [])
        return
    if _outgrown(batch, run, record):
        raise too_large("Its handovers have outgrown the room left for them.")
    overlays = [
        Overlay(tree, revisions.current_notes(agent.home, db, tree), profile_only=run.kind == runs.UPKEEP)
        for tree in view.trees.values()
    ]
    people = [tree for tree in agent.enrolments() if tree.scope == "user"]
    is_one_persons = len(people) == 1 and audience.seen_from(agent, None, None).person == people[0].id
    serves_others = view.person is not None and not is_one_persons
    staging = Staging(overlays, view.person, serves_others=serves_others, projects=Projects.load(db), chore=chore)
    # Shortening the contents page is left out of retries, which it could fail again, and of frequent formation runs.
    slim = not record.attempts and run.kind != runs.FORMATION
    # Keywords only: a batch's text must not reach an embedder that the owner chose for notes.
    with closing(Searcher(agent.tree, None)) as searcher:
        toolbox = Toolbox(batch, staging, searcher)
        meter = Meter(db, agent, run.id, record.id)
        connection.take(Turn(batch, toolbox, meter, lambda: prompt.first_message(batch, staging, searcher, slim=slim)))
    verdict = toolbox.verdict
    held = publish.to_json(verdict.proposal) if verdict.proposal and verdict.stopped_only_for_loss else None
    progress.note_attempt(db, record.id, agent.settings, verdict.findings, held)
    if verdict.stops or not verdict.proposal:
        raise rejected(" ".join(finding.detail for finding in verdict.stops[:5]))
    misdated = (warning("handovers", it) for it in future_dates.notices(db, (part.seq for part in batch.parts)))
    findings = [*verdict.findings, *check_unknown_user(batch, staging), *misdated]
    publish.publish(db, agent, record.id, verdict.proposal, findings)


def _outgrown(batch: Batch, run: Run, record: BatchRecord) -> bool:
    """Whether handovers staged since the freeze push the batch past its size, so that splitting would help."""
    handovers = [len(conversation.handover) for conversation in batch.conversations]
    fresh = record.position.isdigit() and len(batch.parts) > 1
    return fresh and len(batch.xml()) > run.batch_chars and run.batch_chars // 8 < max(handovers) < run.batch_chars // 2


def _as_halt(error: HiloError | OSError) -> HaltError:
    if isinstance(error, HaltError):
        return error
    if isinstance(error, revisions.ConflictError):
        return rejected(error.cause)
    if isinstance(error, HiloError):
        return HaltError(Halt.OWNER, error.cause, error.next_step)
    cause = f"Cannot write {error.filename or 'the notes'}: {error.strerror}."
    return HaltError(Halt.OWNER, cause, "Check free space and permissions, then run `hilo consolidate`.")
