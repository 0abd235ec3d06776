"""Reading history: what each revision really changed, who made it, and what it cost."""

from dataclasses import dataclass, field, replace

from hilo.consolidate import runs
from hilo.consolidate.cost import spending
from hilo.consolidate.runs import saved_batches
from hilo.consolidate.runs.publish import AUTHOR
from hilo.consolidate.runs.saved_batches import SavedBatch
from hilo.consolidate.verify.findings import CHECKS
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory import paths, revisions
from hilo.memory.history import catalog, versions
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.references import spellings
from hilo.memory.scopes import of_tree
from hilo.memory.view import View


@dataclass(frozen=True)
class Entry:
    """A revision. In a run's diff it may also be a batch that changed no note, and then has no number."""

    revision: int | None
    at: str
    author: str
    summary: str
    undone: bool
    notes: list[NoteChange]
    run: str | None = None
    batch: str | None = None
    connection: str | None = None
    model: str | None = None
    checks: dict[str, str] = field(default_factory=dict)  # passed or warning
    warnings: list[str] = field(default_factory=list)
    tokens: int = 0
    dollars: float | None = 0.0


@dataclass(frozen=True)
class Log:
    revisions: list[Entry]
    warnings: list[str]


def log(view: View, path: str | None = None, limit: int = 20) -> Log:
    """A tree's revisions, newest first. `path` limits them to a folder or a note, even a deleted one."""
    with database.connect(view.home) as db:
        warnings = revisions.note_hand_edits(view.home, db, view.tree)
        wanted = _paths_under(db, view, path) if path else None
        found = catalog.newest(db, view.tree.id, limit, wanted)
        # An agent's own log shows all that its revisions did.
        tree = view.tree.id if path or view.tree.scope != "agent" else None
        return Log([entry(db, revision, only=wanted, tree=tree) for revision in found], warnings)


def diff(view: View, target: str | None = None) -> Log:
    """A revision, or a run's batches in order. With no target, the newest change, and its whole run if it has one."""
    with database.connect(view.home) as db:
        warnings = revisions.note_hand_edits(view.home, db, view.tree)
        if target is None:
            if not (newest := next(iter(catalog.newest(db, view.tree.id, 1)), None)):
                raise HiloError(f"{view.agent.name} has no history yet.", "`hilo consolidate` writes the first notes.")
            batch = saved_batches.of_revision(db, newest) if view.tree.scope == "agent" else None
            target = batch.run if batch else str(newest)
        if isinstance(found := find(db, view, target), int):
            return Log(
                [entry(db, found, diffs=True, tree=None if view.tree.scope == "agent" else view.tree.id)], warnings
            )
        return Log([_of_batch(db, found, batch) for batch in saved_batches.of_run(db, found.id)], warnings)


def find(db: Database, view: View, target: str) -> int | runs.Run:
    """One of the agent's revisions, by its number, or one of its runs."""
    if (number := _number(target)) is not None:
        if catalog.is_in_log(db, view.tree.id, number):
            return number
    elif (run := _run(db, target)) and run.agent == view.agent.name:
        return run
    raise HiloError(f"{view.agent.name} has no revision or run {target[:80]!r}.", "See `hilo log`.")


def agent_of(home: Home, target: str) -> str | None:
    """The agent that a revision or run belongs to, if any. Their numbers are unique across the node."""
    trees = trees_of(home, target)
    return next((tree.removeprefix("agents/") for tree in trees if of_tree(tree) == "agent"), None)


def trees_of(home: Home, target: str) -> list[str]:
    """The trees whose log shows a revision or run."""
    with database.connect(home) as db:
        if (number := _number(target)) is not None:
            return catalog.trees_of(db, number)
        run = _run(db, target)
        return [f"agents/{run.agent}"] if run else []


def entry(
    db: Database, revision: int, *, diffs: bool = False, only: list[str] | None = None, tree: str | None = None
) -> Entry:
    made = catalog.get(db, revision)

    def is_wanted(its_tree: str, path: str) -> bool:
        return tree in (None, its_tree) and (only is None or path in only)

    # An adoption has a row for every note, which `why` has no use for.
    notes = [] if only == [] else [described(it, diffs) for it in versions.changes_of(db, revision, is_wanted)]
    bare = Entry(revision, made.at, made.author, made.summary, made.undone, notes)
    if tree and of_tree(tree) != "agent" and len(versions.changed_notes(db, revision)) > len(notes):
        bare = replace(bare, summary="")  # the summary would disclose the other trees' changes
    return _with_batch(db, bare, batch) if (batch := saved_batches.of_revision(db, revision)) else bare


def _of_batch(db: Database, run: runs.Run, batch: SavedBatch) -> Entry:
    if batch.revision:
        return entry(db, batch.revision, diffs=True)
    return _with_batch(db, Entry(None, run.started_at, AUTHOR, batch.summary, batch.undone, []), batch)


def _with_batch(db: Database, bare: Entry, batch: SavedBatch) -> Entry:
    spent = spending.of_batch(db, batch.run, batch.id)
    return replace(
        bare,
        run=batch.run,
        batch=batch.position.lstrip("0"),
        connection=batch.connection,
        model=batch.model,
        checks=dict.fromkeys(CHECKS, "passed") | {check: "warning" for check, _ in batch.warnings},
        warnings=[detail for _, detail in batch.warnings],
        tokens=spent.tokens,
        dollars=spent.dollars,
    )


def _paths_under(db: Database, view: View, path: str) -> list[str]:
    known = catalog.paths(db, view.tree.id)
    path = paths.checked(path)
    for spelling in map(paths.folded, spellings(path)):
        if found := [note for note in known if f"{paths.folded(note)}/".startswith(f"{spelling}/")]:
            return found
    raise HiloError(f"History knows no note or folder {path}.", "`hilo log` shows every change.")


def _run(db: Database, target: str) -> runs.Run | None:
    return runs.find(db, target.strip().lower()) if target.isascii() else None


def _number(target: str) -> int | None:
    digits = target.strip().lstrip("rR#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 18 else None
