"""Listing what is forgotten, and restoring it."""

from dataclasses import dataclass

from hilo.actions.history import log
from hilo.errors import HiloError
from hilo.home import database
from hilo.memory import reversal, revisions
from hilo.memory.changes import UNFORGET, Draft
from hilo.memory.history import forgettings
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.references import GoneError, locate
from hilo.memory.view import View


@dataclass(frozen=True)
class ForgottenEntry:
    id: int
    at: str
    revision: int
    summary: str
    notes: list[str]
    phrases: list[str]


@dataclass(frozen=True)
class Restoring:
    id: int
    revision: int
    notes: list[NoteChange]
    handovers: int
    warnings: list[str]


def list_forgotten(view: View) -> list[ForgottenEntry]:
    """The forgettings in force in the view's trees, newest first."""
    with database.connect(view.home) as db:
        revisions.recover(view.home, db, view.tree_ids)
        entries = []
        for it in forgettings.active(db, view.tree_ids):
            made, phrases = log.entry(db, it.revision), forgettings.phrases_of(db, it.id)
            notes = [note.label for note in made.notes]
            entries.append(ForgottenEntry(it.id, made.at, it.revision, made.summary, notes, phrases))
        return entries


def unforget(view: View, number: int | None = None) -> Restoring:
    """Restore one forgetting, by default the newest. Words that another forgetting also covers stay out."""
    view = _within_its_tree(view, number)
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        if not (active := forgettings.active(db, [view.tree.id], number)):
            what = "nothing" if number is None else f"nothing under the id {number}"
            raise HiloError(f"{view.agent.name} has forgotten {what}.", "See `hilo forget --list`.")
        found, taken = active[0].id, active[0].revision
        result = reversal.reverse(db, trees, [taken], aside_from=found, insist=True)
        if result.conflicts:
            raise HiloError(" ".join(result.conflicts), "Nothing was changed.")
        summary = f"Restored what revision {taken} forgot."
        draft = Draft(UNFORGET, summary, result.changes, cells=result.cells, owner=view.tree.id)
        revision = revisions.commit(db, trees, draft)
    handovers = sum(cell.table == "handovers" for cell in result.cells)
    return Restoring(found, revision, [described(it) for it in result.changes], handovers, result.warnings)


def forgetting_of(view: View, memory_id: str) -> int:
    try:
        locate(view, memory_id)
    except GoneError as gone:
        if gone.forgetting:
            return gone.forgetting
        raise
    raise HiloError(f"{memory_id} is not forgotten.", f"`hilo read {memory_id}` shows it.")


def _within_its_tree(view: View, number: int | None) -> View:
    """The view of the forgetting's tree. A number is unique in the node, so it may be in any enrolled tree."""
    trees = view.tree_ids if number is None else [it.id for it in (view.agent.tree, *view.agent.enrolments())]
    with database.connect(view.home) as db:
        return view.seeing([next((it.tree for it in forgettings.active(db, trees, number)), view.tree.id)])
