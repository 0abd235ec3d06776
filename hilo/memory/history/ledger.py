"""Recording revisions in the database, hand edits included. `revisions` writes them to the files."""

import json
from collections.abc import Iterable
from dataclasses import astuple

from hilo import clock
from hilo.errors import HiloError
from hilo.home.database import Database, transaction
from hilo.memory import memos
from hilo.memory.changes import HAND_EDIT, Change, Draft
from hilo.memory.history import catalog, cells, origins, versions
from hilo.memory.history.versions import changes_of
from hilo.memory.tree import Tree, UnreadableNoteError

CELLS = cells.Rules(
    read="SELECT undone FROM revisions WHERE id = ?",
    write={"undone": "UPDATE revisions SET undone = ? WHERE id = ?"},
)

_REMOVED_SUMMARY = "Learnt from conversations, of which one has been removed."


def kept_text(tree: Tree, path: str) -> str | None:
    """A note as history keeps it: exact, except that credentials are masked."""
    exact = tree.read_exact(path)
    return None if exact is None else tree.masked(exact)


def record(db: Database, draft: Draft) -> int:
    with transaction(db):
        revision: int = db.execute(
            "INSERT INTO revisions (at, author, summary, owner, state) VALUES (?, ?, ?, ?, 'recorded') RETURNING id",
            (clock.stamp(), draft.author, draft.summary, draft.owner),
        ).fetchone()[0]
        versions.add(db, revision, draft.changes)
        db.executemany(
            "INSERT INTO line_sources VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((revision, *astuple(source)) for source in draft.evidence),
        )
        cells.add(db, revision, draft.cells)
    return revision


def mark_applied(db: Database, revision: int) -> None:
    with transaction(db):
        db.execute("UPDATE revisions SET state = 'applied' WHERE id = ?", (revision,))
        db.execute(
            "INSERT OR REPLACE INTO note_heads SELECT tree, path, revision, '' FROM revision_files WHERE revision = ?",
            (revision,),
        )
        cells.apply(db, revision)
        _follow(db, revision, changes_of(db, revision))


def retrace(db: Database, tree_id: str) -> None:
    """Work out every line's origin again, after history has been rewritten. The caller holds the tree's lock."""
    applied = "SELECT DISTINCT id FROM revisions JOIN revision_files ON revision = id WHERE state = 'applied'"
    with origins.afresh(db, tree_id):
        for (revision,) in db.execute(f"{applied} AND tree = ? ORDER BY id", (tree_id,)).fetchall():
            _follow(db, revision, changes_of(db, revision, lambda tree, _: tree == tree_id))


def mark_reverted(db: Database, revision: int) -> None:
    db.execute("UPDATE revisions SET state = 'reverted' WHERE id = ?", (revision,))


def known_notes(db: Database, tree: Tree) -> dict[str, str]:
    """Each note's text as of the tree's last revision."""
    return versions.newest(db, tree.id)


def present_paths(db: Database, tree: Tree) -> list[str]:
    """The notes that history takes to exist, without reading their text."""
    rows = db.execute(
        "SELECT path FROM note_heads JOIN revision_files USING (revision, tree, path)"
        " WHERE tree = ? AND after IS NOT NULL",
        (tree.id,),
    )
    return [path for (path,) in rows]


def notice_hand_edits(db: Database, tree: Tree, author: str = HAND_EDIT) -> list[str]:
    """Record how the files differ from history, and return a message for each note that could not be read.

    The caller holds the tree's lock.
    """
    return list(memos.kept(tree, "hand edits", lambda: _notice_hand_edits(db, tree, author)))


def _notice_hand_edits(db: Database, tree: Tree, author: str) -> list[str]:
    listing = tree.take_stock(present_paths(db, tree))
    heads = db.execute("SELECT path, mark, revision FROM note_heads WHERE tree = ?", (tree.id,)).fetchall()
    marks, last_revisions = {path: mark for path, mark, _ in heads}, {path: revision for path, _, revision in heads}
    suspects = sorted(path for path in {*marks, *listing.notes} if marks.get(path) != listing.notes.get(path, "gone"))
    if not suspects:
        return listing.problems
    changes, agreed, problems = [], [], listing.problems
    for path in suspects:
        try:
            text = kept_text(tree, path) if path in listing.notes else None
        except UnreadableNoteError as error:
            problems.append(str(error))
            continue
        agreed.append((listing.notes.get(path, "gone"), tree.id, path))
        known = versions.text_after(db, last_revisions[path], tree.id, path) if path in last_revisions else None
        if text != known:
            changes.append(Change(tree.id, path, known, text))
    with transaction(db):
        if changes:
            mark_applied(db, record(db, Draft(author, "", changes)))
        db.executemany("UPDATE note_heads SET mark = ? WHERE tree = ? AND path = ?", agreed)
    return problems


def rename(db: Database, tree_id: str, path: str, new_path: str) -> None:
    """Give a note another path in all of its history."""
    names = (new_path, tree_id, path)
    with transaction(db):
        versions.rename(db, tree_id, path, new_path)
        db.execute("UPDATE OR REPLACE note_heads SET path = ? WHERE tree = ? AND path = ?", names)
        db.execute("UPDATE OR REPLACE line_sources SET path = ? WHERE tree = ? AND path = ?", names)


def drop_words_of(db: Database, messages: Iterable[int], revisions: Iterable[int]) -> None:
    """Erase the quotes from these messages, and the summaries of the revisions that were made from them."""
    quotes = "UPDATE line_sources SET quote = ? WHERE message IN (SELECT value FROM json_each(?))"
    db.execute(quotes, (origins.REMOVED_QUOTE, json.dumps(list(messages))))
    db.executemany("UPDATE revisions SET summary = ? WHERE id = ?", ((_REMOVED_SUMMARY, it) for it in revisions))


def forget_tree(db: Database, tree_id: str) -> None:
    with transaction(db):
        db.execute("DELETE FROM note_heads WHERE tree = ?", (tree_id,))
        origins.forget_tree(db, tree_id)
        db.execute("DELETE FROM line_sources WHERE tree = ?", (tree_id,))
        versions.forget_tree(db, tree_id)
        db.execute(
            "DELETE FROM revisions WHERE coalesce(owner, :tree) = :tree"
            " AND id NOT IN (SELECT revision FROM revision_files)",
            {"tree": tree_id},
        )
        # The tree's revisions that also changed other trees stay in those trees' history.
        db.execute("UPDATE revisions SET owner = NULL WHERE owner = ?", (tree_id,))


def _follow(db: Database, revision: int, changes: list[Change]) -> None:
    origins.follow(db, revision, catalog.get(db, revision).author, changes, origins.cited_in(db, revision))


def readable_notes(db: Database, tree: Tree) -> tuple[dict[str, str], list[str]]:
    """The notes by path, and what could not be read. The caller holds the tree's lock.

    History also keeps a note that can no longer be read, which must not be written to unseen.
    """
    notes, problems = memos.kept(tree, "readable", lambda: _readable_notes(db, tree))
    return dict(notes), list(problems)


def _readable_notes(db: Database, tree: Tree) -> tuple[dict[str, str], list[str]]:
    problems, listed = notice_hand_edits(db, tree), memos.listing(tree).notes
    marks = dict(db.execute("SELECT path, mark FROM note_heads WHERE tree = ?", (tree.id,)).fetchall())
    notes = {path: text for path, text in known_notes(db, tree).items() if path in listed}
    for path in [path for path in notes if marks[path] != listed[path]]:
        try:
            notes[path] = kept_text(tree, path) or ""
        except HiloError:
            del notes[path]
    return notes, problems
