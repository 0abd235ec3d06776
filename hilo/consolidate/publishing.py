"""Publishing a verified batch: its notes, its handovers and its progress, in one transaction."""

from collections.abc import Sequence

from pydantic import TypeAdapter

from hilo.consolidate import handovers, progress
from hilo.consolidate.findings import Finding
from hilo.consolidate.verify import Proposal
from hilo.home.database import Database, transaction
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.history import Draft

AUTHOR = "consolidation"


def publish(db: Database, agent: Agent, batch_id: str, proposal: Proposal, findings: Sequence[Finding]) -> None:
    def mark_done(revision: int | None) -> None:
        with transaction(db):
            handovers.stage(db, agent.name, batch_id, proposal.handovers)
            progress.mark_verified(db, batch_id, proposal.summary, findings, revision)

    if not proposal.changes:
        mark_done(None)
        return
    try:
        revisions.publish(
            agent.home, db, Draft(AUTHOR, proposal.summary, proposal.changes, proposal.sources), mark_done
        )
    finally:
        progress.requeue_reverted(db, agent.name)


def to_json(proposal: Proposal) -> str:
    return TypeAdapter(Proposal).dump_json(proposal).decode()


def held_proposal(db: Database, batch_id: str) -> Proposal | None:
    """The work of a batch that was stopped only for lost lines."""
    (stored,) = db.execute("SELECT proposal FROM batches WHERE id = ?", (batch_id,)).fetchone()
    return TypeAdapter(Proposal).validate_json(stored) if stored else None
