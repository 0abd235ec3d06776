"""Taking back a revision or a whole run, as one new revision."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from hilo.actions.history import log
from hilo.consolidate import runs
from hilo.consolidate.runs import saved_batches
from hilo.consolidate.runs.run_lock import sole_runner
from hilo.consolidate.runs.saved_batches import SavedBatch
from hilo.errors import HiloError, UsageError
from hilo.home.database import Database
from hilo.memory import reversal, revisions
from hilo.memory.changes import ADOPTION, FORGET, PURGE, TEMPLATE, UNDO, UNFORGET, Cell, Draft
from hilo.memory.history import catalog
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.text.display import count

_BEGINNING = "It is how the agent began. `hilo forget PATH` removes a note."
_NOT_UNDONE = {
    FORGET: "`hilo unforget` restores what was forgotten, and `hilo undo RUN` takes back a run of `hilo run list`.",
    UNFORGET: "`hilo forget` forgets it again, and `hilo undo RUN` takes back a run.",
    PURGE: "Purged text is gone for good. `hilo undo RUN` takes back a run.",
    ADOPTION: _BEGINNING,
    TEMPLATE: _BEGINNING,
}


@dataclass(frozen=True)
class Undoing:
    target: str  # in words
    run: str | None
    undone: list[int]
    notes: list[NoteChange]
    handovers_withdrawn: int
    handovers_restored: int
    messages_requeued: int
    warnings: list[str]
    revision: int | None = None  # None until it is done
    # What a partial undo leaves as it is, and why.
    conflicts: list[str] = field(default_factory=list)

    @property
    def extent(self) -> str:
        return f"{self.target}, except for {count(len(self.conflicts), 'conflict')}" if self.conflicts else self.target


class UndoConflictError(HiloError):
    def __init__(self, target: str, conflicts: list[str], partial_command: str | None = None) -> None:
        more = f" And {len(conflicts) - 5} more." if len(conflicts) > 5 else ""
        first = f"`{partial_command}` takes back all the rest. Or undo" if partial_command else "Undo"
        super().__init__(
            f"Cannot undo {target}. {' '.join(conflicts[:5])}{more}",
            f"Nothing was changed. {first} the later revision first (see `hilo log PATH`), or edit the note by hand.",
        )
        self.conflicts = conflicts


def undo(
    view: View,
    target: str | None = None,
    *,
    requeue: bool = False,
    partial: bool = False,
    dry_run: bool = False,
    approve: Callable[[Undoing], None] = lambda preview: None,
) -> Undoing:
    """Undo a revision or run, by default the newest thing that Hilo did. Refused while a run is at work.

    A conflict with a later edit refuses the whole undo, unless `partial` lets those lines stay.
    """
    with sole_runner(view.agent) as db:
        with reversal.up_to_date(db, view):
            found = log.find(db, view, target) if target else _newest(db, view)
        made = [found] if isinstance(found, int) else [it.revision for it in found.batches if it.revision]
        with reversal.up_to_date(db, view, made) as trees:
            preview, draft = _plan(db, view, trees, found, requeue, partial)
        if dry_run:
            return preview
        approve(preview)
        with reversal.up_to_date(db, view, made) as trees:
            reversal.require_same(draft, _plan(db, view, trees, found, requeue, partial)[1])
            revision = revisions.commit(db, trees, draft)
            for tree in trees.values():
                reversal.drop_empty_folders(tree, draft.changes)
    return replace(preview, revision=revision)


def can_undo(author: str) -> bool:
    return author not in _NOT_UNDONE


def _newest(db: Database, view: View) -> int | runs.Run:
    revision = catalog.newest_by_hilo(db, view.tree.id)
    run = saved_batches.newest_run(db, view.agent.name) if view.tree.scope == "agent" else None
    if run and (not revision or saved_batches.of_revision(db, revision.id) or run.started_at > revision.at):
        return run
    if not revision:
        raise HiloError(f"Hilo has done nothing to {view.agent.name} that could be undone.", "See `hilo log`.")
    return revision.id


def _plan(
    db: Database, view: View, trees: dict[str, Tree], found: int | runs.Run, requeue: bool, partial: bool
) -> tuple[Undoing, Draft]:
    target, taken, batches = _of_revision(db, found) if isinstance(found, int) else _of_run(db, found)
    if view.tree.scope != "agent" and len(trees) > 1:
        raise HiloError(f"{target.capitalize()} changed other trees too.", f"`hilo undo {found}` takes all of it back.")
    fresh = [batch for batch in batches if not batch.undone]
    cells = list(_requeued(db, batches)) if requeue else []
    if not (taken or fresh or cells):
        raise HiloError(f"Nothing is left to undo of {target}.", "`hilo log` shows the undo, which can be undone.")
    result = reversal.reverse(db, trees, taken)
    cells += [*result.cells, *(cell for batch in fresh for cell in saved_batches.withdrawal(db, batch))]
    has_rest = bool(result.changes) or any(cell.table not in ("revisions", "batches") for cell in cells)
    if result.conflicts and not (partial and has_rest):
        command = f"hilo undo {found if isinstance(found, int) else found.id} --partial{' --requeue' * requeue}"
        raise UndoConflictError(target, result.conflicts, command if has_rest else None)
    states = [(cell.table, cell.after) for cell in cells if cell.column == "state" and cell.before != cell.after]
    preview = Undoing(
        target=target,
        run=batches[0].run if batches else None,
        undone=taken,
        notes=[described(change) for change in result.changes],
        handovers_withdrawn=states.count(("handovers", "withdrawn")),
        handovers_restored=states.count(("handovers", "live")) + states.count(("handovers", "staged")),
        messages_requeued=states.count(("messages", "pending")),
        warnings=result.warnings,
        conflicts=result.conflicts,
    )
    return preview, Draft(UNDO, f"Undid {preview.extent}.", result.changes, cells=cells, owner=view.tree.id)


def _of_revision(db: Database, revision: int) -> tuple[str, list[int], list[SavedBatch]]:
    made = catalog.get(db, revision)
    if (author := made.author) in _NOT_UNDONE:
        raise HiloError(f"Revision {revision} ({author}) cannot be undone.", _NOT_UNDONE[author])
    batch = saved_batches.of_revision(db, revision)
    return f"revision {revision} ({author})", [] if made.undone else [revision], [batch] if batch else []


def _of_run(db: Database, run: runs.Run) -> tuple[str, list[int], list[SavedBatch]]:
    if not (batches := saved_batches.of_run(db, run.id)):
        raise HiloError(f"Run {run.id} has saved nothing.", "`hilo run show` says where it stands.")
    taken = [batch.revision for batch in batches if batch.revision and not batch.undone]
    return f"run {run.id}", sorted(taken, reverse=True), batches


def _requeued(db: Database, batches: list[SavedBatch]) -> Iterator[Cell]:
    if not batches:
        raise UsageError("Only a run has messages to requeue.", "Leave out --requeue, or name a run.")
    if runs.get(db, batches[0].run).state == "open":
        raise HiloError("That run is unfinished.", "Undo it without --requeue, then run `hilo run rebuild`.")
    return saved_batches.requeueing(db, batches)
