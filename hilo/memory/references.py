"""Finding what a reference means: a path with or without lines, or a memory's id, wherever its text has gone."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memories, paths, revisions, scopes
from hilo.memory.changes import FORGET
from hilo.memory.history import ledger, origins
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.text.same_statement import keeps_all

_PLACE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


@dataclass(frozen=True)
class Located:
    view: View  # within the tree that holds it
    path: str
    start_line: int | None = None
    end_line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.start_line}-{self.end_line}" if self.start_line is not None else self.path


class GoneError(HiloError):
    """A memory that history knows and no note holds."""

    def __init__(self, last_seen: Located, memory_id: str, revision: int, forgetting: int | None) -> None:
        if forgetting:
            super().__init__(f"{memory_id} was forgotten.", f"Its owner can restore it: `hilo unforget {memory_id}`.")
        else:
            super().__init__(f"{memory_id} was removed in revision {revision}.", f"See `hilo diff {revision}`.")
        self.last_seen, self.forgetting = last_seen, forgetting


def parse_place(place: str) -> tuple[str, int | None, int | None]:
    """`PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as search results cite them."""
    match = _PLACE.fullmatch(place)
    return (match[1], int(match[2]), int(match[3] or match[2])) if match else (place, None, None)


def locate(view: View, reference: str, tree: str | None = None) -> Located:
    """With no tree named, the agent's own comes first, then the shared ones that it sees."""
    scope, rest = scopes.unlabelled(reference.strip(), tree)
    named = tree is not None or rest != reference.strip()
    candidates = [view.within(it) for it in ([scope] if named else view.trees)]
    path, first, last = parse_place(rest)
    if not memories.as_id(path):
        for candidate in candidates:
            if paths.is_markdown(path) and any(candidate.tree.file(it).is_file() for it in spellings(path)):
                return Located(candidate, path, first, last)
    # A memory's old path resolves as its id does.
    if memory_id := memories.as_id(PurePosixPath(path).stem):
        for candidate in candidates:
            if found := _by_id(candidate, memory_id):
                return found if first is None or found.start_line else Located(candidate, found.path, first, last)
        if memories.as_id(path):
            raise HiloError(f"There is no memory {memory_id}.", "Search for its subject, or list the recent ones.")
    return Located(candidates[0], path, first, last)


def spellings(path: str) -> tuple[str, str]:
    """A path may start with `memory/`, as the links of a root MEMORY.md do."""
    return (path := paths.checked(path)), path.removeprefix("memory/")


def _by_id(view: View, memory_id: str) -> Located | None:
    tree = view.tree
    with database.connect(view.home) as db:
        revisions.note_hand_edits(view.home, db, tree)
        for path in tree.list().notes:
            if PurePosixPath(path).stem.lower() == memory_id:
                return Located(view, path)
        marked = db.execute(
            "SELECT path, removed_in FROM line_origins WHERE tree = ? AND digest = ?"
            " ORDER BY removed_in DESC NULLS FIRST",
            (tree.id, origins.digest(memories.id_line(memory_id))),
        ).fetchone()
        if not marked or marked["removed_in"] is None:
            return marked and Located(view, marked["path"])
        path, revision = marked
        (was,) = (it.before for it in ledger.changes_of(db, revision) if (it.tree, it.path) == (tree.id, path))
        fates = [_fate(db, tree, line, revision) for line in memories.said_in(was or "").split("\n") if line.strip()]
        if not (living := [fate for fate in fates if not isinstance(fate, int)]):
            ended = max((fate for fate in fates if isinstance(fate, int)), default=revision)
            forgetting = db.execute("SELECT id FROM forgettings WHERE revision = ? AND active", (ended,)).fetchone()
            raise GoneError(Located(view, path), memory_id, ended, forgetting and forgetting[0])
    numbers = {number for note, number in living if note == living[0][0]}
    # Other facts may stand between its lines, and must not be taken for part of it.
    last = next(number for number in sorted(numbers) if number + 1 not in numbers)
    return Located(view, living[0][0], min(numbers), last)


def _fate(db: Database, tree: Tree, line: str, revision: int) -> tuple[str, int] | int:
    """Follow a line that this revision took out, to where it is now or to the revision that ended it."""
    while heir := _heir(db, tree, line, revision):
        path, line = heir
        # A line that has moved on has a row only where it went.
        path, removed_in = db.execute(
            "SELECT path, removed_in FROM line_origins WHERE tree = ? AND digest = ?"
            " ORDER BY path = ? DESC, removed_in DESC NULLS FIRST",
            (tree.id, origins.digest(line), path),
        ).fetchone()
        if removed_in is None:
            return next(((path, number) for number in origins.numbers_of(tree, path, line)), revision)
        revision = removed_in
    return revision


def _heir(db: Database, tree: Tree, line: str, revision: int) -> tuple[str, str] | None:
    if db.execute("SELECT 1 FROM revisions WHERE id = ? AND author = ?", (revision, FORGET)).fetchone():
        return None
    changes = [(it.path, *origins.difference(it)) for it in ledger.changes_of(db, revision) if it.tree == tree.id]
    added = [(path, new) for path, _, its_added in changes for new in its_added]
    keeping = [pair for pair in added if keeps_all(pair[1], line)]
    # One line in place of one other is that line revised, whatever its words.
    swapped = [(path, new[0]) for path, old, new in changes if old == [line] and len(new) == 1]
    return min(keeping, key=lambda pair: len(pair[1]), default=None) or next(iter(swapped), None)
