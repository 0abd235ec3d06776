"""The notes that a command may change."""

from hilo.errors import HiloError
from hilo.home.database import Database
from hilo.memory import history
from hilo.memory.tree import Tree


def readable_notes(db: Database, tree: Tree) -> tuple[dict[str, str], list[str]]:
    """The notes by path, and what could not be read. The caller holds the tree's lock.

    History also keeps a note that can no longer be read, which must not be written to unseen.
    """
    problems, listed = history.notice_hand_edits(db, tree), tree.list().notes
    marks = dict(db.execute("SELECT path, mark FROM note_heads WHERE tree = ?", (tree.id,)).fetchall())
    notes = {path: text for path, text in history.known_notes(db, tree).items() if path in listed}
    for path in [path for path in notes if marks[path] != listed[path]]:
        try:
            notes[path] = history.kept_text(tree, path) or ""
        except HiloError:
            del notes[path]
    return notes, problems
