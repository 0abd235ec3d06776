"""Each note's text before and after each revision. Other modules reach those texts only through this one."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from posixpath import basename

from hilo.home.database import Database
from hilo.memory.changes import Change
from hilo.memory.history import texts

# These tables hold deltas, which SQL cannot search. A purge uses `changes_to`, `rewrite` and `rename` instead.
TABLES = ("revision_files", "note_texts")
_OF_NOTE = "SELECT before, after FROM revision_files WHERE tree = ? AND path = ? ORDER BY revision"


def add(db: Database, revision: int, changes: Sequence[Change]) -> None:
    befores = [None if it.before is None else texts.store(db, it.tree, it.before, None) for it in changes]
    # A note that appears as another goes has probably been moved, most likely under the same file name.
    gone = [(it, before) for it, before in zip(changes, befores, strict=True) if it.after is None]
    by_name = {(it.tree, basename(it.path)): before for it, before in gone}
    largest = {it.tree: before for it, before in sorted(gone, key=lambda pair: len(pair[0].before or ""))}
    for it, before in zip(changes, befores, strict=True):
        parent = before or by_name.get((it.tree, basename(it.path))) or _last_text(db, it) or largest.get(it.tree)
        after = None if it.after is None else texts.store(db, it.tree, it.after, parent)
        db.execute("INSERT INTO revision_files VALUES (?, ?, ?, ?, ?)", (revision, it.tree, it.path, before, after))


def changed_notes(db: Database, revision: int) -> list[tuple[str, str]]:
    """The tree and path of each note that a revision changed, without reading any text."""
    rows = db.execute("SELECT tree, path FROM revision_files WHERE revision = ? ORDER BY 1, 2", (revision,))
    return [(tree, path) for tree, path in rows]


def changes_of(
    db: Database, revision: int, wanted: Callable[[str, str], bool] = lambda *_: True, skip: int = 0, limit: int = -1
) -> list[Change]:
    """A revision's changes. `wanted` chooses among them by tree and path, after `skip` and `limit`."""
    query = "SELECT tree, path, before, after FROM revision_files WHERE revision = ? ORDER BY 1, 2 LIMIT ? OFFSET ?"
    return [
        Change(tree, path, _text(db, before), _text(db, after))
        for tree, path, before, after in db.execute(query, (revision, limit, skip)).fetchall()
        if wanted(tree, path)
    ]


def edits_of(db: Database, revision: int) -> list[Change]:
    """A revision's changes to notes that were there before it."""
    query = "SELECT tree, path, before, after FROM revision_files WHERE revision = ? AND before IS NOT NULL"
    rows = db.execute(query, (revision,)).fetchall()
    return [Change(tree, path, _text(db, before), _text(db, after)) for tree, path, before, after in rows]


def text_after(db: Database, revision: int, tree_id: str, path: str) -> str | None:
    row = db.execute(
        "SELECT after FROM revision_files WHERE revision = ? AND tree = ? AND path = ?", (revision, tree_id, path)
    ).fetchone()
    return _text(db, row[0]) if row else None


def newest(db: Database, tree_id: str) -> dict[str, str]:
    """Each note's text as of the tree's last revision."""
    rows = db.execute(
        "SELECT path, after, iif(base IS NULL, body, NULL) FROM note_heads"
        " JOIN revision_files USING (revision, tree, path) JOIN note_texts ON id = after WHERE note_heads.tree = ?",
        (tree_id,),
    )
    return {path: whole or texts.read(db, after) for path, after, whole in rows.fetchall()}


def notes(db: Database) -> list[tuple[str, str]]:
    """The tree and path of every note that any revision names, deleted notes and reverted revisions included."""
    return [(tree, path) for tree, path in db.execute("SELECT DISTINCT tree, path FROM revision_files ORDER BY 1, 2")]


def changes_to(db: Database, tree_id: str, path: str) -> Iterator[Change]:
    """A note's changes, oldest first. One is in memory at a time, and the database is unlocked between them."""
    text = lru_cache(maxsize=2)(partial(_text, db))
    for before, after in db.execute(_OF_NOTE, (tree_id, path)).fetchall():
        yield Change(tree_id, path, text(before), text(after))


def rewrite(db: Database, tree_id: str, path: str, edit: Callable[[str], str]) -> bool:
    """Put every version of a note through `edit`, under its tree's lock. Returns whether any changed.

    Notes of one tree share texts, so others may be edited too, and `edit` must leave its own results alone.
    """
    return texts.rewrite(db, [it for row in db.execute(_OF_NOTE, (tree_id, path)) for it in row if it], edit)


def rename(db: Database, tree_id: str, path: str, new_path: str) -> None:
    db.execute("UPDATE OR REPLACE revision_files SET path = ? WHERE tree = ? AND path = ?", (new_path, tree_id, path))


def forget_tree(db: Database, tree_id: str) -> None:
    db.execute("DELETE FROM revision_files WHERE tree = ?", (tree_id,))
    texts.forget_tree(db, tree_id)


def _text(db: Database, text_id: int | None) -> str | None:
    return None if text_id is None else texts.read(db, text_id)


def _last_text(db: Database, change: Change) -> int | None:
    """The id of the last text that stood at the change's path, if any did."""
    row = db.execute(f"{_OF_NOTE} DESC LIMIT 1", (change.tree, change.path)).fetchone()
    return (row["after"] or row["before"]) if row else None
