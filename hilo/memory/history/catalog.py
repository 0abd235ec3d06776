"""Looking up revisions and their notes, without reading any note's text."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hilo.home.database import Database
from hilo.memory.changes import ADOPTION, HAND_EDIT, TEMPLATE

_IN_LOG = """state = 'applied'
    AND (owner = :tree OR EXISTS (SELECT 1 FROM revision_files WHERE revision = id AND tree = :tree))"""


@dataclass(frozen=True)
class Revision:
    id: int
    at: str
    author: str
    summary: str
    undone: bool


class Head(NamedTuple):
    """A note's last revision, and its file's `change_mark` when the two last agreed."""

    revision: int
    at: str
    author: str
    change_mark: str


def get(db: Database, revision: int) -> Revision:
    at, author, summary, undone = db.execute(
        "SELECT at, author, summary, undone FROM revisions WHERE id = ?", (revision,)
    ).fetchone()
    return Revision(revision, at, author, summary, bool(undone))


def newest(db: Database, tree_id: str, limit: int, paths: Sequence[str] | None = None) -> list[int]:
    """The revisions in a tree's log, newest first. With `paths`, only those that changed one of these notes."""
    rows = db.execute(
        f"SELECT id FROM revisions WHERE {_IN_LOG} AND (:paths = 'null' OR id IN (SELECT revision FROM"
        " revision_files WHERE tree = :tree AND path IN (SELECT value FROM json_each(:paths))))"
        " ORDER BY id DESC LIMIT :limit",
        {"tree": tree_id, "paths": json.dumps(paths), "limit": limit},
    )
    return [revision for (revision,) in rows]


def newest_in(
    db: Database, tree_ids: Sequence[str], limit: int, before: int | None, except_by: tuple[str, str]
) -> list[int]:
    """The revisions in any of these trees' logs, newest first. `except_by` is an author and an owner to leave out."""
    among = "IN (SELECT value FROM json_each(:trees))"
    rows = db.execute(
        "SELECT id FROM revisions WHERE state = 'applied' AND id < coalesce(:before, 1 << 62)"
        " AND NOT (author = :author AND owner IS :owner)"
        f" AND (owner {among} OR EXISTS (SELECT 1 FROM revision_files WHERE revision = id AND tree {among}))"
        " ORDER BY id DESC LIMIT :limit",
        {
            "trees": json.dumps(tree_ids),
            "before": before,
            "author": except_by[0],
            "owner": except_by[1],
            "limit": limit,
        },
    )
    return [revision for (revision,) in rows]


def notes_by_tree(db: Database, revision: int) -> dict[str, int]:
    """How many notes a revision changed in each tree."""
    rows = db.execute("SELECT tree, count(*) FROM revision_files WHERE revision = ? GROUP BY tree", (revision,))
    return dict(map(tuple, rows))


def first_notes(db: Database, revision: int, limit: int) -> list[tuple[str, str]]:
    """The tree and path of the first notes that a revision changed."""
    query = "SELECT tree, path FROM revision_files WHERE revision = ? ORDER BY 1, 2 LIMIT ?"
    return [(tree, path) for tree, path in db.execute(query, (revision, limit))]


def newest_by_hilo(db: Database, tree_id: str) -> Revision | None:
    """The newest revision in a tree's log that is not undone, a hand edit, or the tree's beginning."""
    row = db.execute(
        f"SELECT id FROM revisions WHERE {_IN_LOG} AND NOT undone"
        f" AND author NOT IN ('{HAND_EDIT}', '{ADOPTION}', '{TEMPLATE}') ORDER BY id DESC LIMIT 1",
        {"tree": tree_id},
    ).fetchone()
    return get(db, row[0]) if row else None


def is_in_log(db: Database, tree_id: str, revision: int) -> bool:
    found = db.execute(f"SELECT 1 FROM revisions WHERE id = :id AND {_IN_LOG}", {"id": revision, "tree": tree_id})
    return found.fetchone() is not None


def trees_of(db: Database, revision: int) -> list[str]:
    """The trees whose log shows this revision."""
    rows = db.execute(
        "SELECT owner FROM revisions WHERE id = :id AND owner IS NOT NULL"
        " UNION SELECT tree FROM revision_files WHERE revision = :id",
        {"id": revision},
    )
    return [tree for (tree,) in rows]


def trees(db: Database) -> list[str]:
    """The trees in which any revision changed a note."""
    return [tree for (tree,) in db.execute("SELECT DISTINCT tree FROM revision_files")]


def paths(db: Database, tree_id: str) -> list[str]:
    """Every path that has ever held a note in this tree."""
    return [path for (path,) in db.execute("SELECT path FROM note_heads WHERE tree = ?", (tree_id,))]


def head(db: Database, tree_id: str, path: str) -> Head | None:
    row = db.execute(
        "SELECT id, at, author, mark FROM note_heads JOIN revisions ON id = revision WHERE tree = ? AND path = ?",
        (tree_id, path),
    ).fetchone()
    return Head(*row) if row else None


def of_note(db: Database, tree_id: str, path: str, limit: int) -> tuple[int, ...]:
    """The newest revisions that created or changed a note."""
    rows = db.execute(
        "SELECT revision FROM revision_files JOIN revisions ON id = revision"
        " WHERE tree = ? AND path = ? AND after IS NOT NULL AND state = 'applied' ORDER BY revision DESC LIMIT ?",
        (tree_id, path, limit),
    )
    return tuple(revision for (revision,) in rows)


def as_of(db: Database, tree_id: str, paths: Iterable[str], revision: int) -> tuple[Revision, str] | None:
    """The last change to any of these paths up to a revision, and the path. None if the note did not exist then."""
    row = db.execute(
        "SELECT id, path, after IS NULL AS gone FROM revision_files JOIN revisions ON id = revision"
        " WHERE tree = ? AND path IN (SELECT value FROM json_each(?)) AND state = 'applied' AND id <= ?"
        " ORDER BY id DESC, gone LIMIT 1",
        (tree_id, json.dumps(list(paths)), max(0, min(revision, 10**15))),
    ).fetchone()
    return (get(db, row["id"]), row["path"]) if row and not row["gone"] else None


def unfinished(db: Database, trees: Iterable[str]) -> list[int]:
    """The revisions in these trees that are recorded, but neither applied nor reverted."""
    wanted = set(trees)
    rows = db.execute(
        "SELECT id, tree FROM revisions CROSS JOIN revision_files ON revision = id WHERE state = 'recorded'"
    ).fetchall()
    return sorted({revision for revision, tree in rows if tree in wanted})
