"""Following a line through the revisions that reworded or moved it."""

from hilo.home.database import Database
from hilo.memory import memories
from hilo.memory.changes import FORGET
from hilo.memory.history import catalog, origins, versions
from hilo.memory.tree import Tree
from hilo.text.same_statement import keeps_all

# The path and line number where a line's words stand now, or else the revision that ended them.
Fate = tuple[str, int] | int


def of_memory(db: Database, tree: Tree, path: str, revision: int) -> list[Fate]:
    """What became of each line of the memory that this revision removed from `path`."""
    (removal,) = versions.changes_of(db, revision, lambda *note: note == (tree.id, path))
    lines = memories.said_in(removal.before or "").split("\n")
    return [_fate(db, tree, line, revision) for line in lines if line.strip()]


def _fate(db: Database, tree: Tree, line: str, revision: int) -> Fate:
    while heir := _heir(db, tree, line, revision):
        path, line = heir
        # A line that was moved later has a row only in the note that it went to.
        path, removed_in = origins.last_place(db, tree.id, line, prefer=path) or (path, None)
        if removed_in is None:
            return next(((path, number) for number in origins.numbers_of(tree, path, line)), revision)
        revision = removed_in
    return revision


def _heir(db: Database, tree: Tree, line: str, revision: int) -> tuple[str, str] | None:
    """The path and text of the line that this revision put in place of `line`."""
    if catalog.get(db, revision).author == FORGET:
        return None
    changes = [(it.path, *origins.difference(it)) for it in versions.changes_of(db, revision) if it.tree == tree.id]
    added = [(path, new) for path, _, its_added in changes for new in its_added]
    keeping = [pair for pair in added if keeps_all(pair[1], line)]
    # One line in place of one other is that line revised, whatever its words.
    swapped = [(path, new[0]) for path, old, new in changes if old == [line] and len(new) == 1]
    return min(keeping, key=lambda pair: len(pair[1]), default=None) or next(iter(swapped), None)
