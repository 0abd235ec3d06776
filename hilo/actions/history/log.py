"""Reading history: what each revision really changed, who made it, and what it cost."""

import json
from collections import Counter
from dataclasses import dataclass, field, replace
from sqlite3 import Row

from hilo.consolidate import runs
from hilo.consolidate.cost import spending
from hilo.consolidate.runs.publish import AUTHOR
from hilo.consolidate.verify.findings import CHECKS
from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory import paths, revisions
from hilo.memory.changes import Change
from hilo.memory.history import versions
from hilo.memory.scopes import Scope, labelled, of_tree
from hilo.memory.view import View
from hilo.text import lines

OF_TREE = """state = 'applied'
    AND (owner = :tree OR EXISTS (SELECT 1 FROM revision_files WHERE revision = id AND tree = :tree))"""


@dataclass(frozen=True)
class NoteChange:
    path: str
    change: str  # created, changed or deleted
    added: int
    removed: int
    diff: str | None = None
    tree: Scope = "agent"

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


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
    """Newest first. `path` is a note, also a deleted one, or a folder."""
    with database.connect(view.home) as db:
        warnings = revisions.note_hand_edits(view.home, db, view.tree)
        wanted = _paths_under(db, view, path) if path else None
        rows = db.execute(
            f"SELECT id FROM revisions WHERE {OF_TREE} AND (:paths = 'null' OR id IN (SELECT revision FROM"
            " revision_files WHERE tree = :tree AND path IN (SELECT value FROM json_each(:paths))))"
            " ORDER BY id DESC LIMIT :limit",
            {"tree": view.tree.id, "paths": json.dumps(wanted), "limit": limit},
        ).fetchall()
        # An agent's own log shows all that its revisions did.
        tree = view.tree.id if path or view.tree.scope != "agent" else None
        return Log([entry(db, revision, only=wanted, tree=tree) for (revision,) in rows], warnings)


def diff(view: View, target: str | None = None) -> Log:
    """A revision, or a run's batches in order. With no target, the newest change, and its whole run if it has one."""
    with database.connect(view.home) as db:
        warnings = revisions.note_hand_edits(view.home, db, view.tree)
        if target is None:
            newest = db.execute(f"SELECT max(id) FROM revisions WHERE {OF_TREE}", {"tree": view.tree.id}).fetchone()[0]
            if newest is None:
                raise HiloError(f"{view.agent.name} has no history yet.", "`hilo consolidate` writes the first notes.")
            batch = batch_of(db, newest) if view.tree.scope == "agent" else None
            target = batch["run"] if batch else str(newest)
        if isinstance(found := find(db, view, target), int):
            return Log(
                [entry(db, found, diffs=True, tree=None if view.tree.scope == "agent" else view.tree.id)], warnings
            )
        return Log([_of_batch(db, found, batch) for batch in verified_batches(db, found.id)], warnings)


def find(db: Database, view: View, target: str) -> int | runs.Run:
    """One of the agent's revisions, by its number, or one of its runs."""
    if (number := _number(target)) is not None:
        known = db.execute(
            f"SELECT 1 FROM revisions WHERE id = :id AND {OF_TREE}", {"id": number, "tree": view.tree.id}
        )
        if known.fetchone():
            return number
    elif target.isascii() and (run := runs.find(db, target.strip().lower())) and run.agent == view.agent.name:
        return run
    raise HiloError(f"{view.agent.name} has no revision or run {target[:80]!r}.", "See `hilo log`.")


def agent_of(home: Home, target: str) -> str | None:
    """Revisions and runs are numbered across the node, so most name their agent."""
    trees = trees_of(home, target)
    return next((tree.removeprefix("agents/") for tree in trees if of_tree(tree) == "agent"), None)


def trees_of(home: Home, target: str) -> list[str]:
    """Those whose log shows it."""
    with database.connect(home) as db:
        rows = db.execute(
            "SELECT owner FROM revisions WHERE id = :number AND owner IS NOT NULL"
            " UNION SELECT tree FROM revision_files WHERE revision = :number"
            " UNION SELECT 'agents/' || agent FROM runs WHERE id = :run",
            {"number": _number(target), "run": target.strip().lower() if target.isascii() else None},
        )
        return [tree for (tree,) in rows]


def entry(
    db: Database, revision: int, *, diffs: bool = False, only: list[str] | None = None, tree: str | None = None
) -> Entry:
    row = db.execute("SELECT at, author, summary, undone FROM revisions WHERE id = ?", (revision,)).fetchone()
    changes = versions.changes_of(
        db, revision, lambda its, path: tree in (None, its) and (only is None or path in only)
    )
    notes = [described(it, diffs) for it in changes]
    bare = Entry(revision, row["at"], row["author"], row["summary"], bool(row["undone"]), notes)
    if tree and of_tree(tree) != "agent" and len(versions.changed_notes(db, revision)) > len(notes):
        bare = replace(bare, summary="")  # it tells of the other trees too
    return _with_batch(db, bare, batch) if (batch := batch_of(db, revision)) else bare


def described(change: Change, with_diff: bool = True) -> NoteChange:
    before, after = (Counter(lines.without_ends(text or "")) for text in (change.before, change.after))
    shared = (before & after).total()
    kind = "created" if change.before is None else "deleted" if change.after is None else "changed"
    scope = of_tree(change.tree)
    text = lines.unified_diff(labelled(scope, change.path), change.before, change.after) if with_diff else None
    return NoteChange(change.path, kind, after.total() - shared, before.total() - shared, text, scope)


def batch_of(db: Database, revision: int) -> Row | None:
    row: Row | None = db.execute("SELECT * FROM batches WHERE revision = ?", (revision,)).fetchone()
    return row


def verified_batches(db: Database, run: str) -> list[Row]:
    return db.execute("SELECT * FROM batches WHERE run = ? AND state = 'verified' ORDER BY position", (run,)).fetchall()


def _of_batch(db: Database, run: runs.Run, batch: Row) -> Entry:
    if batch["revision"]:
        return entry(db, batch["revision"], diffs=True)
    return _with_batch(db, Entry(None, run.started_at, AUTHOR, batch["summary"], bool(batch["undone"]), []), batch)


def _with_batch(db: Database, bare: Entry, batch: Row) -> Entry:
    findings, spent = json.loads(batch["findings"]), spending.of_batch(db, batch["run"], batch["id"])
    return replace(
        bare,
        run=batch["run"],
        batch=batch["position"].lstrip("0"),
        connection=batch["connection"],
        model=batch["model"],
        checks=dict.fromkeys(CHECKS, "passed") | {finding["check"]: "warning" for finding in findings},
        warnings=[finding["detail"] for finding in findings],
        tokens=spent.tokens,
        dollars=spent.dollars,
    )


def _paths_under(db: Database, view: View, path: str) -> list[str]:
    known = [path for (path,) in db.execute("SELECT path FROM note_heads WHERE tree = ?", (view.tree.id,))]
    path = paths.checked(path)
    for spelling in map(paths.folded, (path, path.removeprefix("memory/"))):
        if found := [note for note in known if f"{paths.folded(note)}/".startswith(f"{spelling}/")]:
            return found
    raise HiloError(f"History knows no note or folder {path}.", "`hilo log` shows every change.")


def _number(target: str) -> int | None:
    digits = target.strip().lstrip("rR#")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 18 else None
