"""Revisions as the organization database keeps them, and hand edits joining them."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from hilo import clock
from hilo.home.database import Database, transaction
from hilo.memory.tree import Tree, UnreadableNoteError

HAND_EDIT = "hand"


@dataclass(frozen=True)
class Change:
    """One note before and after, as `kept_text` gives it. None means no file."""

    tree: str
    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Source:
    """The verified evidence for one added line."""

    tree: str
    path: str
    line: str
    message: int
    role: str
    quote: str


@dataclass(frozen=True)
class Draft:
    author: str
    summary: str
    changes: Sequence[Change]
    sources: Sequence[Source] = ()


def kept_text(tree: Tree, path: str) -> str | None:
    """A note as history keeps it: exact, except that credentials are masked."""
    exact = tree.read_exact(path)
    return None if exact is None else tree.masked(exact)


def record(db: Database, draft: Draft) -> int:
    with transaction(db):
        revision: int = db.execute(
            "INSERT INTO revisions (at, author, summary, state) VALUES (?, ?, ?, 'recorded') RETURNING id",
            (clock.stamp(), draft.author, draft.summary),
        ).fetchone()[0]
        db.executemany(
            "INSERT INTO revision_files VALUES (?, ?, ?, ?, ?)",
            ((revision, *astuple(change)) for change in draft.changes),
        )
        db.executemany(
            "INSERT INTO line_sources VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((revision, *astuple(source)) for source in draft.sources),
        )
    return revision


def mark_applied(db: Database, revision: int) -> None:
    with transaction(db):
        db.execute("UPDATE revisions SET state = 'applied' WHERE id = ?", (revision,))
        db.execute(
            "INSERT OR REPLACE INTO note_heads SELECT tree, path, revision, '' FROM revision_files WHERE revision = ?",
            (revision,),
        )


def mark_reverted(db: Database, revision: int) -> None:
    db.execute("UPDATE revisions SET state = 'reverted' WHERE id = ?", (revision,))


def changes_of(db: Database, revision: int) -> list[Change]:
    rows = db.execute("SELECT tree, path, before, after FROM revision_files WHERE revision = ?", (revision,))
    return [Change(*row) for row in rows]


def unfinished(db: Database, trees: Iterable[str]) -> list[int]:
    wanted = set(trees)
    rows = db.execute(
        "SELECT id, tree FROM revisions CROSS JOIN revision_files ON revision = id WHERE state = 'recorded'"
    ).fetchall()
    return sorted({revision for revision, tree in rows if tree in wanted})


def known_notes(db: Database, tree: Tree) -> dict[str, str]:
    """The tree as of its last revision."""
    rows = db.execute(
        "SELECT path, after FROM note_heads JOIN revision_files USING (revision, tree, path)"
        " WHERE tree = ? AND after IS NOT NULL",
        (tree.id,),
    )
    return dict(rows.fetchall())


def notice_hand_edits(db: Database, tree: Tree, author: str = HAND_EDIT) -> list[str]:
    """Record how the files differ from history, under the tree's lock. Returns what could not be read."""
    listing = tree.list()
    marks = dict(db.execute("SELECT path, mark FROM note_heads WHERE tree = ?", (tree.id,)).fetchall())
    suspects = sorted(path for path in {*marks, *listing.notes} if marks.get(path) != listing.notes.get(path, "gone"))
    if not suspects:
        return listing.problems
    known, changes, agreed, problems = known_notes(db, tree), [], [], listing.problems
    for path in suspects:
        try:
            text = kept_text(tree, path) if path in listing.notes else None
        except UnreadableNoteError as error:
            problems.append(str(error))
            continue
        agreed.append((listing.notes.get(path, "gone"), tree.id, path))
        if text != known.get(path):
            changes.append(Change(tree.id, path, known.get(path), text))
    with transaction(db):
        if changes:
            mark_applied(db, record(db, Draft(author, "", changes)))
        db.executemany("UPDATE note_heads SET mark = ? WHERE tree = ? AND path = ?", agreed)
    return problems


def forget_tree(db: Database, tree_id: str) -> None:
    with transaction(db):
        for table in ("note_heads", "line_sources", "revision_files"):
            db.execute(f"DELETE FROM {table} WHERE tree = ?", (tree_id,))
        db.execute("DELETE FROM revisions WHERE id NOT IN (SELECT revision FROM revision_files)")
