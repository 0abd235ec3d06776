"""Looking at runs, and the owner's ways out of a failed one."""

from collections.abc import Callable, Sequence

from hilo.actions.runs.consolidate import Consolidation, describe
from hilo.consolidate import runs
from hilo.consolidate.runs import BatchRecord, Run, progress, publish, run_lock, set_aside
from hilo.consolidate.runs.run_lock import sole_runner
from hilo.consolidate.runs.set_aside import SetAside
from hilo.consolidate.verify.findings import Finding, Level
from hilo.consolidate.verify.verdict import Proposal
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.agent import Agent
from hilo.memory.changes import Change


def list_runs(
    agent: Agent, limit: int, before: str | None = None, kinds: Sequence[str] = runs.KINDS
) -> list[tuple[Run, Consolidation]]:
    """Newest first. With `before`, only those older than that run."""
    with database.connect(agent.home) as db:
        pending = runs.unread_count(db, agent.name)
        return [(run, describe(db, agent, run, pending)) for run in runs.newest(db, agent.name, limit, kinds, before)]


def state_of(agent: Agent, run: Run) -> str:
    """The run's outcome, unless that would mislead because it is at work, was undone, or was a chore that failed."""
    if run.state == "open" and (working := working_run(agent)) and working.id == run.id:
        return "working"
    if run.batches_undone:
        undone = "undone" if run.is_undone else "partly_undone"
        return undone if run.state == "saved" else f"{run.outcome}, {undone}"
    return "failed" if run.kind in runs.WITHOUT_MESSAGES and run.state == "rebuilt" else run.outcome


def working_run(agent: Agent) -> Run | None:
    """The run that some process is working on: the daemon, a command or the console."""
    with database.connect(agent.home) as db:
        # A start takes them in this order.
        run = runs.open_run(db, agent.name, (*runs.WITHOUT_MESSAGES, runs.FORMATION, *runs.MAIN_KINDS))
    return run if run and run_lock.is_held(agent) else None


def stop_run(agent: Agent) -> None:
    """Have whichever process is consolidating stop after the batch in hand, which is paid for already."""
    if not run_lock.is_held(agent):
        raise HiloError(f"Nothing is at work for {agent.name}.", "`hilo run list` shows how its runs ended.")
    run_lock.ask_to_stop(agent)


def is_stopping(agent: Agent) -> bool:
    return run_lock.is_asked_to_stop(agent) and run_lock.is_held(agent)


def agent_of_run(home: Home, run_id: str) -> str:
    with database.connect(home) as db:
        return _found(db, run_id).agent


def show_run(agent: Agent, run_id: str | None) -> tuple[Run, Consolidation]:
    """The run with this id, or else the agent's newest."""
    with database.connect(agent.home) as db:
        if not (found := _found(db, run_id) if run_id else runs.latest(db, agent.name)):
            raise HiloError(f"{agent.name} has had no run yet.", "Start one with `hilo consolidate`.")
        return found, describe(db, agent, found)


def stopped_run(agent: Agent, run_id: str | None) -> Run:
    with database.connect(agent.home) as db:
        return _stopped(db, agent, run_id, "rebuilt or skipped")


def rebuild_run(agent: Agent, run_id: str | None, approve: Callable[[Run], None]) -> Run:
    """Give up the unfinished run, so that the next start freezes its messages afresh. Notes and snapshots stay."""
    with sole_runner(agent) as db:
        run = _stopped(db, agent, run_id, "rebuilt")
        approve(run)
        with transaction(db):
            progress.abandon(db, run)
            progress.note_start(db, agent.name, "rebuilt")
        return run


def skip_batch(agent: Agent, run_id: str | None, approve: Callable[[BatchRecord], None]) -> Consolidation:
    """Pass over the batch at which the run stands. Its messages stay stored, marked as skipped."""
    with sole_runner(agent) as db:
        run, batch = _stopped_at(db, agent, run_id, "skipped")
        approve(batch)
        progress.mark_skipped(db, batch.id)
        return _settle(db, agent, run.id)


def accept_batch(agent: Agent, run_id: str | None, approve: Callable[[list[Change]], None]) -> Consolidation:
    """Publish the work of a batch that was stopped only for lost lines."""
    with sole_runner(agent) as db:
        run, batch = _stopped_at(db, agent, run_id, "accepted")
        proposal = _held(db, batch)
        approve(proposal.changes)
        publish.publish(db, agent, batch.id, proposal, [_accepted(finding) for finding in batch.findings])
        return _settle(db, agent, run.id)


def held_changes(agent: Agent, run_id: str | None) -> list[Change]:
    """What `accept_batch` would publish."""
    with database.connect(agent.home) as db:
        return _held(db, _stopped_at(db, agent, run_id, "accepted")[1]).changes


def waiting_set_aside(agent: Agent) -> list[SetAside]:
    with database.connect(agent.home) as db:
        return set_aside.waiting(db, agent.name)


def set_aside_of(agent: Agent, conversation: str | None) -> list[SetAside]:
    """What `requeue_set_aside` and `dismiss_set_aside` would take."""
    with database.connect(agent.home) as db:
        return _set_aside(db, agent, conversation)


def requeue_set_aside(agent: Agent, conversation: str | None) -> list[SetAside]:
    """Make a conversation that was set aside pending again, or all of them."""
    with sole_runner(agent) as db, transaction(db):
        chosen = _set_aside(db, agent, conversation)
        queued = progress.requeue_set_aside(db, agent.name, (it.conversation for it in chosen))
        if queued < sum(it.messages for it in chosen):
            raise HiloError(
                "An unfinished run still holds those messages.",
                "Finish it with `hilo consolidate` first, or have all of it redone with `hilo run rebuild`.",
            )
        return chosen


def dismiss_set_aside(
    agent: Agent, conversation: str | None, approve: Callable[[list[SetAside]], None]
) -> list[SetAside]:
    """Do without a conversation that was set aside, or all of them. Its messages stay stored, as skipped ones do."""
    with sole_runner(agent) as db:
        approve(chosen := _set_aside(db, agent, conversation))
        set_aside.dismiss(db, agent.name, (it.conversation for it in chosen))
        return chosen


def _set_aside(db: Database, agent: Agent, conversation: str | None) -> list[SetAside]:
    if not (waiting := set_aside.waiting(db, agent.name)):
        raise HiloError(f"No conversation of {agent.name} is set aside.", "Nothing was changed.")
    if not (chosen := [it for it in waiting if conversation in (None, it.conversation)]):
        names = ", ".join(it.conversation for it in waiting[:10])
        raise HiloError(f"Conversation {conversation!r:.80} is not set aside.", f"Name one of these, or none: {names}.")
    return chosen


def _held(db: Database, batch: BatchRecord) -> Proposal:
    if not (proposal := publish.held_proposal(db, batch.id)):
        raise HiloError(
            f"Batch {batch.label} was not stopped only for lost lines, so it cannot be accepted.",
            "`hilo run show` says what stopped it.",
        )
    return proposal


def _accepted(finding: Finding) -> Finding:
    stopped = finding.level is Level.STOP
    return Finding(finding.check, Level.WARNING, f"Accepted by the owner: {finding.detail}") if stopped else finding


def _settle(db: Database, agent: Agent, run_id: str) -> Consolidation:
    """Finish the run if no batch is left. Remaining batches wait for the next start, since they cost money."""
    if not (run := runs.get(db, run_id)).next_batch:
        progress.complete(db, run, agent.settings.renewal)
    result = describe(db, agent, runs.get(db, run_id))
    progress.note_start(db, agent.name, result.outcome)
    return result


def _found(db: Database, run_id: str) -> Run:
    if not (run := runs.find(db, run_id)):
        raise HiloError(f"There is no run {run_id[:80]!r}.", "See `hilo run list`.")
    return run


def _stopped(db: Database, agent: Agent, run_id: str | None, verb: str) -> Run:
    run = runs.find(db, run_id) if run_id else runs.open_run(db, agent.name)
    if not run or (run.agent, run.state) != (agent.name, "open"):
        subject = f"Run {run_id} is over" if run_id else f"{agent.name} has no failed or paused run"
        raise HiloError(f"{subject}, so nothing can be {verb}.", "`hilo consolidate` starts a new run.")
    return run


def _stopped_at(db: Database, agent: Agent, run_id: str | None, verb: str) -> tuple[Run, BatchRecord]:
    run = _stopped(db, agent, run_id, verb)
    if not run.next_batch:
        raise HiloError(f"Every batch of run {run.id} is done.", "`hilo consolidate` finishes it.")
    return run, run.next_batch
