"""Listing what is forgotten, and restoring it."""

from dataclasses import dataclass

from hilo.actions.history import log
from hilo.actions.history.log import NoteChange
from hilo.errors import HiloError
from hilo.home import database
from hilo.memory import reversal, revisions
from hilo.memory.changes import UNFORGET, Draft
from hilo.memory.forgotten import Forgotten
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
    """In all the trees that the agent sees, newest first."""
    with database.connect(view.home) as db:
        revisions.recover(view.home, db, view.tree_ids)
        active = "SELECT id, revision FROM forgettings WHERE tree = ? AND active"
        rows = [row for tree in view.tree_ids for row in db.execute(active, (tree,)).fetchall()]
        entries = []
        for number, revision in sorted(map(tuple, rows), reverse=True):
            made, said = log.entry(db, revision), [it.text for it in Forgotten.only(db, number).phrases]
            notes = [note.label for note in made.notes]
            entries.append(ForgottenEntry(number, made.at, revision, made.summary, notes, list(dict.fromkeys(said))))
        return entries


def unforget(view: View, number: int | None = None) -> Restoring:
    """That forgetting, or the newest. What another one also covers stays out."""
    view = _within_its_tree(view, number)
    with database.connect(view.home) as db, reversal.up_to_date(db, view) as trees:
        row = db.execute(
            "SELECT id, revision FROM forgettings WHERE tree = ? AND active AND id = coalesce(?, id) ORDER BY id DESC",
            (view.tree.id, number),
        ).fetchall()
        if not row:
            what = "nothing" if number is None else f"nothing under the id {number}"
            raise HiloError(f"{view.agent.name} has forgotten {what}.", "See `hilo forget --list`.")
        found, taken = row[0]
        result = reversal.reverse(db, trees, [taken], aside_from=found, insist=True)
        if result.conflicts:
            raise HiloError(" ".join(result.conflicts), "Nothing was changed.")
        summary = f"Restored what revision {taken} forgot."
        draft = Draft(UNFORGET, summary, result.changes, cells=result.cells, owner=view.tree.id)
        revision = revisions.commit(db, trees, draft)
    handovers = sum(cell.table == "handovers" for cell in result.cells)
    return Restoring(found, revision, [log.described(it) for it in result.changes], handovers, result.warnings)


def forgetting_of(view: View, memory_id: str) -> int:
    try:
        locate(view, memory_id)
    except GoneError as gone:
        if gone.forgetting:
            return gone.forgetting
        raise
    raise HiloError(f"{memory_id} is not forgotten.", f"`hilo read {memory_id}` shows it.")


def _within_its_tree(view: View, number: int | None) -> View:
    """A number is one across the node, so it needs no folder or user to find its tree."""
    trees = view.tree_ids if number is None else [it.id for it in (view.agent.tree, *view.agent.enrolments())]
    with database.connect(view.home) as db:
        active = db.execute(
            "SELECT tree FROM forgettings WHERE active AND id = coalesce(?, id) ORDER BY id DESC", (number,)
        )
        return view.seeing([next((tree for (tree,) in active.fetchall() if tree in trees), view.tree.id)])
