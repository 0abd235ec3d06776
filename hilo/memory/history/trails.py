"""Where notes have moved to. History shows a move as a revision that deletes a note and creates a similar one."""

import json
from collections.abc import Iterable
from functools import cache

from hilo.home.database import Database
from hilo.memory.changes import Change
from hilo.memory.history import catalog, origins, versions
from hilo.text.lines import plain

# A tree, a note's path in it, and the revision as of which the note had that path.
Start = tuple[str, str, int]
# A line that many notes share says little about where one of them went.
_MOST_CANDIDATES = 10


def trails(db: Database, starts: Iterable[Start]) -> dict[Start, list[str]]:
    """The paths that each note has had since its start. The last is where the note is, or where it ended."""
    starts = set(starts)
    removals = _removals(db, {(tree, path) for tree, path, _ in starts})
    moves_in = cache(lambda revision, tree: _moves([it for it in versions.changes_of(db, revision) if it.tree == tree]))

    def trail(tree: str, path: str, since: int) -> list[str]:
        found = [path]
        while True:
            if (tree, path) not in removals:
                removals.update(_removals(db, {(tree, path)}))
            later = (revision for revision in removals[tree, path] if revision > since)
            moved = ((new, it) for it in later if (new := moves_in(it, tree).get(path)))
            if not (step := next(moved, None)):
                return found
            path, since = step
            found.append(path)

    return {start: trail(*start) for start in starts}


def every_path(db: Database, starts: Iterable[Start]) -> dict[Start, list[str]]:
    """Like `trails`, with the paths that each note had before its start too."""
    if not (later := trails(db, starts)):
        return {}
    trees = {tree for tree, _, _ in later}
    removals = _removals(db, {(tree, path) for tree in trees for path in catalog.paths(db, tree)})
    earlier = trails(db, ((*note, revision - 1) for note, revisions in removals.items() for revision in revisions))
    ending_at: dict[tuple[str, str], list[str]] = {}
    for (tree, _, _), trail in earlier.items():
        ending_at.setdefault((tree, trail[-1]), []).extend(trail)
    return {start: list({*ending_at.get((start[0], trail[-1]), ()), *trail}) for start, trail in later.items()}


def _removals(db: Database, notes: set[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    """The revisions that took each note away, oldest first."""
    found = {note: list[int]() for note in notes}
    for revision, tree, path in db.execute(
        "SELECT revision, tree, revision_files.path FROM json_each(?) AS note CROSS JOIN revision_files"
        " ON tree = json_extract(note.value, '$[0]') AND revision_files.path = json_extract(note.value, '$[1]')"
        " JOIN revisions ON revisions.id = revision WHERE after IS NULL AND state = 'applied' ORDER BY revision",
        (json.dumps(sorted(notes)),),
    ):
        found[tree, path].append(revision)
    return found


def _moves(changes: list[Change]) -> dict[str, str]:
    """Pair each deleted note with a created one that has its file name or half of its lines, best pair first."""
    ended = {it.path: _lines(it.before or "") for it in changes if it.after is None}
    begun = {it.path: _lines(it.after or "") for it in changes if it.before is None}
    holders: dict[str, list[str]] = {}
    for path, lines in begun.items():
        for sign in {_name(path), *lines}:
            holders.setdefault(sign, []).append(path)

    def likeness(old: str, new: str) -> float:
        return len(ended[old] & begun[new]) / len(ended[old] | begun[new]) + (_name(old) == _name(new)) / 2

    pairs = {
        (old, new)
        for old, lines in ended.items()
        for sign in {_name(old), *lines}
        for new in holders.get(sign, [])[:_MOST_CANDIDATES]
    }
    found: dict[str, str] = {}
    taken = set[str]()
    for score, old, new in sorted(((likeness(*pair), *pair) for pair in pairs), reverse=True):
        if score >= 1 / 2 and old not in found and new not in taken:
            found[old] = new
            taken.add(new)
    return found


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _lines(text: str) -> set[str]:
    """The wordings of a note's lines. An empty note gets one blank wording, so that empty notes match."""
    return set(filter(None, map(origins.wording, plain(text).split("\n")))) or {""}
