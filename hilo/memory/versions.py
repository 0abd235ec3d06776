"""Each note's text before and after each revision. Only this module knows how those texts are stored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple

from hilo.home.database import Database, transaction
from hilo.memory.changes import Change

# SQL cannot search or change the texts in these. `changes_to`, `rewrite` and `rename` reach all that they hold.
TABLES = ("revision_files", "note_texts")


def add(db: Database, revision: int, changes: Iterable[Change]) -> None:
    db.executemany("INSERT INTO revision_files VALUES (?, ?, ?, ?, ?)", ((revision, *astuple(it)) for it in changes))


def changes_of(db: Database, revision: int) -> list[Change]:
    rows = db.execute("SELECT tree, path, before, after FROM revision_files WHERE revision = ?", (revision,))
    return [Change(*row) for row in rows]


def text_after(db: Database, revision: int, tree_id: str, path: str) -> str | None:
    row = db.execute(
        "SELECT after FROM revision_files WHERE revision = ? AND tree = ? AND path = ?", (revision, tree_id, path)
    ).fetchone()
    return row[0] if row else None


def notes(db: Database) -> list[tuple[str, str]]:
    """The tree and path of every note that any revision names, deleted notes and reverted revisions included."""
    return [(tree, path) for tree, path in db.execute("SELECT DISTINCT tree, path FROM revision_files ORDER BY 1, 2")]


def changes_to(db: Database, tree_id: str, path: str) -> Iterator[Change]:
    """Oldest first. One change is in memory at a time, and the database is not locked between two."""
    of_note = "FROM revision_files WHERE tree = ? AND path = ?"
    for (revision,) in db.execute(f"SELECT revision {of_note} ORDER BY revision", (tree_id, path)).fetchall():
        for texts in db.execute(
            f"SELECT before, after {of_note} AND revision = ?", (tree_id, path, revision)
        ).fetchall():
            yield Change(tree_id, path, *texts)


def rewrite(db: Database, tree_id: str, path: str, edit: Callable[[str], str]) -> bool:
    """Put every version of a note through `edit`, under its tree's lock. Returns whether any changed.

    Versions that the note had under other paths may be edited too, so `edit` must leave its own results alone.
    """
    changed = False
    of_note = "WHERE tree = ? AND path = ?"
    for (revision,) in db.execute(f"SELECT revision FROM revision_files {of_note}", (tree_id, path)).fetchall():
        key = (tree_id, path, revision)
        old = tuple(db.execute(f"SELECT before, after FROM revision_files {of_note} AND revision = ?", key).fetchone())
        if (new := tuple(text and edit(text) for text in old)) != old:
            db.execute(f"UPDATE revision_files SET before = ?, after = ? {of_note} AND revision = ?", (*new, *key))
            changed = True
    return changed


def rename(db: Database, tree_id: str, path: str, new_path: str) -> None:
    """Give a note another path in all of its history."""
    with transaction(db):
        for table in ("revision_files", "note_heads", "line_sources"):
            db.execute(f"UPDATE OR REPLACE {table} SET path = ? WHERE tree = ? AND path = ?", (new_path, tree_id, path))
