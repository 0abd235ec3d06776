"""Publishing a verified batch: its notes, its handovers and its progress, in one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from hilo import clock
from hilo.consolidate import handovers
from hilo.consolidate.batch_spans import Span
from hilo.consolidate.halts import rejected
from hilo.consolidate.runs import freeze, progress
from hilo.consolidate.verify.findings import Finding, warning
from hilo.consolidate.verify.verdict import Proposal
from hilo.errors import HiloError
from hilo.home.database import Database, transaction
from hilo.memory import revisions
from hilo.memory.agent import Agent
from hilo.memory.changes import Change, Draft
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import forgettings, ledger
from hilo.memory.purged import Purged
from hilo.memory.tree import PROFILE, Tree
from hilo.memory.view import View

AUTHOR = "consolidation"


def publish(db: Database, agent: Agent, batch_id: str, proposal: Proposal, findings: Sequence[Finding]) -> None:
    """Save a batch's work. If the model read words that have been forgotten since, leave it pending to be redone."""

    view = freeze.reaching(db, agent, batch_id)
    if lost := {change.tree for change in proposal.changes}.difference(view.tree_ids):
        raise rejected(f"{view.agent.name} may no longer write to {min(lost)}.")
    if purged := Purged.load(db):
        staged = [replace(it, text=purged.scrub(it.text)) for it in proposal.handovers]
        proposal = replace(proposal, summary=purged.scrub(proposal.summary), handovers=staged)
        findings = [replace(it, detail=purged.scrub(it.detail)) for it in findings]

    def mark_done(revision: int | None) -> None:
        with transaction(db):
            handovers.stage(db, view.agent.name, batch_id, proposal.handovers)
            progress.mark_verified(db, batch_id, proposal.summary, findings, revision)

    try:
        # `hilo forget` takes this lock too, so it comes wholly before this batch or wholly after it.
        with revisions.writing(view.home, db, view.tree_ids) as trees:
            if forgotten := Forgotten.load(db, *view.tree_ids):
                if _read_forgotten_words(db, view, batch_id):
                    return
                proposal = _without(db, forgotten, proposal, trees)
                findings = [*findings, *_said_again(db, forgotten, batch_id)]
            if not proposal.changes:
                mark_done(None)
                return
            for tree in trees.values():
                ledger.notice_hand_edits(db, tree)
            _require_same_profile(view.tree, proposal)
            draft = Draft(AUTHOR, proposal.summary, proposal.changes, proposal.sources, owner=view.tree.id)
            revisions.commit(db, trees, draft, mark_done)
    finally:
        progress.requeue_reverted(db, view.agent.name)


def to_json(proposal: Proposal) -> str:
    return TypeAdapter(Proposal).dump_json(proposal).decode()


def held_proposal(db: Database, batch_id: str) -> Proposal | None:
    """The work of a batch that was stopped only for lost lines."""
    (stored,) = db.execute("SELECT proposal FROM batches WHERE id = ?", (batch_id,)).fetchone()
    return TypeAdapter(Proposal).validate_json(stored) if stored else None


def _require_same_profile(tree: Tree, proposal: Proposal) -> None:
    """Refuse to merge a tidied profile with later edits: only the version that was read is proved to lose nothing."""
    for change in proposal.changes:
        is_profile = (change.tree, change.path) == (tree.id, tree.root_note_path(PROFILE))
        if is_profile and ledger.kept_text(tree, change.path) != change.before:
            raise revisions.ConflictError(change.path)


def _read_forgotten_words(db: Database, view: View, batch_id: str) -> bool:
    """Whether the model read words forgotten since. It may have paraphrased them, which no filter would find."""
    seen, held = db.execute("SELECT masked_through, proposal FROM batches WHERE id = ?", (batch_id,)).fetchone()
    newer = Forgotten.load(db, *view.tree_ids, after=seen)
    read = bool(newer) and _holds(newer, freeze.spans_of(db, batch_id))
    if read and held:
        raise HiloError(
            "This work rests on words that have been forgotten since.", "Run `hilo consolidate` to redo it."
        )
    return read


def _without(db: Database, forgotten: Forgotten, proposal: Proposal, trees: dict[str, Tree]) -> Proposal:
    @cache
    def state_of(tree_id: str) -> tuple[Forgotten, str]:
        return Forgotten.load(db, tree_id), "\n".join(ledger.known_notes(db, trees[tree_id]).values())

    def cleared(change: Change) -> Change:
        present, (here, in_tree) = ledger.kept_text(trees[change.tree], change.path), state_of(change.tree)
        # Words forgotten in another tree may not enter this one. If this tree holds them already, they may move within
        # it.
        before, after = (
            text and forgotten.cut(here.cut(text, change.path, present), change.path, f"{in_tree}\n{present or ''}")
            for text in (change.before, change.after)
        )
        return replace(change, before=before, after=after)

    return replace(
        proposal,
        summary=forgotten.masked(proposal.summary),
        changes=[change for change in map(cleared, proposal.changes) if change.before != change.after],
        handovers=[replace(handover, text=forgotten.cut(handover.text)) for handover in proposal.handovers],
    )


def _said_again(db: Database, forgotten: Forgotten, batch_id: str) -> Iterator[Finding]:
    """Warn of forgotten words that were said again, since the owner may expect that to bring them back."""
    last_said = {
        number: clock.stamp(span.message.at)
        for span in sorted(freeze.spans_of(db, batch_id), key=lambda span: span.message.at)
        if span.message.role == "user"
        for number in forgotten.forgettings_in(span.message.text, span.message.seq, span.start, span.stop)
    }
    for number, at in forgettings.made_at(db, last_said).items():
        if last_said[number] > at:
            advice = f"To allow them, run `hilo unforget {number}`; `hilo undo RUN --requeue` then has them read again."
            yield warning("claims", f"Forgotten words were said again, and were not saved. {advice}")


def _holds(forgotten: Forgotten, spans: list[Span]) -> bool:
    return any(freeze.shown_text(span, forgotten) != span.text for span in spans)
