"""Where each line came from. A line is known by its wording: moved, it keeps its origin; reworded, it does not."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from hilo.errors import HiloError
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.changes import (
    ADOPTION,
    AGENT,
    CLASSIFY,
    FORGET,
    HAND_EDIT,
    OWNER,
    PROJECT,
    PURGE,
    TEMPLATE,
    UNDO,
    UNFORGET,
    Change,
    LineEvidence,
)
from hilo.memory.memories import id_line
from hilo.memory.tree import Tree
from hilo.text.lines import plain
from hilo.text.link_syntax import links_in, rewritten
from hilo.text.patterns import regex
from hilo.text.reworded_lines import WordIndex

UNKNOWN, UNVERIFIED, HAND = "unknown", "unverified", "hand"
# From the least attested to the most.
SOURCES = (UNKNOWN, UNVERIFIED, "agent", "template", "adopted", HAND, "owner")
# Stands for a quote from a conversation that the owner has removed.
REMOVED_QUOTE = "[removed]"
_BY_AUTHOR = {HAND_EDIT: HAND, ADOPTION: "adopted", TEMPLATE: "template", OWNER: "owner", AGENT: "agent"}
_BY_ROLE = {"user": "owner", "assistant": "agent", "tool": "agent"}
_MARKER = regex(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
_COLUMNS = "revision, source, first_path, first_digest"
# `_only_in` looks for up to this many lines one by one. More would make the work quadratic.
_FEW_LINES = 50


class Origin(NamedTuple):
    """The revision that wrote a line, who the line comes from, and its note and digest at that time."""

    revision: int
    source: str
    first_path: str
    first_digest: int


@dataclass(frozen=True, order=True)
class RestingLine:
    """A line of a note that quotes a message."""

    tree: str
    path: str
    line: int
    text: str


def wording(line: str) -> str:
    """A line without its indentation, spacing and list marker."""
    marker = _MARKER.match(line)
    return " ".join(line[marker.end() if marker else 0 :].split())


def digest(line: str) -> int:
    return int.from_bytes(hashlib.blake2b(wording(line).encode(), digest_size=8).digest(), signed=True)


def source_by(author_or_role: str) -> str:
    """Who a line comes from, given the role of its quote's speaker, or else its revision's author."""
    return (_BY_AUTHOR | _BY_ROLE).get(author_or_role, UNVERIFIED)


def recorded(db: Database, tree_id: str, path: str, line: str) -> Origin | None:
    row = db.execute(
        f"SELECT {_COLUMNS} FROM line_origins WHERE tree = ? AND digest = ? AND path = ? AND removed_in IS NULL",
        (tree_id, digest(line), path),
    ).fetchone()
    return Origin(*row) if row else None


def recorded_sources(db: Database, tree_id: str, lines: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The sources of those lines that have a recorded origin. Each line is given as its note's path and its text."""
    wanted = {(path, line): digest(line) for path, line in lines}
    rows = db.execute(
        "SELECT path, digest, source FROM line_origins"
        " WHERE tree = ? AND digest IN (SELECT value FROM json_each(?)) AND removed_in IS NULL",
        (tree_id, json.dumps(list(wanted.values()))),
    )
    found = {(path, key): source for path, key, source in rows}
    return {(path, line): found[path, key] for (path, line), key in wanted.items() if (path, key) in found}


def of_line(db: Database, tree: Tree, path: str, line: str) -> Origin | None:
    """The origin of a line that is in that note now; None if a person wrote it since the last revision. Only reads."""
    if here := recorded(db, tree.id, path, line):
        return here
    key = digest(line)
    # Predict what `follow` will record once the hand edit is noticed: the line was moved here, or is new.
    others = db.execute(
        f"SELECT path, {_COLUMNS} FROM line_origins WHERE tree = ? AND digest = ? AND removed_in IS NULL LIMIT 5",
        (tree.id, key),
    ).fetchall()
    moved = next((Origin(*origin) for other, *origin in others if not _still_holds(tree, other, line)), None)
    return moved or _left_behind(db, tree.id, path, key, HAND_EDIT, None)


def follow(
    db: Database, revision: int, author: str, changes: Sequence[Change], sources: Iterable[LineEvidence]
) -> None:
    """Bring the origins up to a revision that has just been applied."""
    cited = {(it.tree, it.path, digest(it.line)): _BY_ROLE[it.role] for it in reversed(list(sources))}
    differences = [(change, *difference(change)) for change in changes]
    db.executemany(
        "UPDATE line_origins SET removed_in = ? WHERE tree = ? AND digest = ? AND path = ?",
        ((revision, it.tree, digest(line), it.path) for it, removed, _ in differences for line in removed),
    )
    rows, moved = [], []
    for change, removed, added in differences:
        unmended = _before_mending(change, differences) if author in (CLASSIFY, PROJECT) else {}
        unchanged = set(unmended.values())
        # A line that a forget or purge adds is what remains of one that it removed.
        uncut = WordIndex(removed if added and author in (FORGET, PURGE) else [], lambda line: set(line.split()))
        for line in added:
            key, origin = digest(line), None
            if source := cited.get((change.tree, change.path, key)):
                origin = Origin(revision, source, change.path, key)
            elif author not in (ADOPTION, TEMPLATE):
                was = digest(uncut.closest(line) or line) if author in (FORGET, PURGE) else key
                if unmended and line not in unchanged:
                    was = digest(unmended.get(_without_folders(line), line))
                origin = _left_behind(db, change.tree, change.path, was, author, revision)
                # A memory's earlier paths are found by its id's rows.
                if origin and not wording(line).startswith(id_line("")):
                    moved.append((change.tree, key, revision, *origin))
            origin = origin or Origin(revision, _BY_AUTHOR.get(author, UNVERIFIED), change.path, key)
            rows.append((change.tree, key, change.path, *origin))
    db.executemany("INSERT OR REPLACE INTO line_origins VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", sorted(rows))
    # A moved line's new row says all that its old one did. Keeping both would cost a note's size at every move.
    db.executemany(
        f"DELETE FROM line_origins WHERE tree = ? AND digest = ? AND removed_in = ? AND ({_COLUMNS}) = (?, ?, ?, ?)",
        moved,
    )


@contextmanager
def afresh(db: Database, tree_id: str) -> Iterator[None]:
    """Rebuild a tree's origins: inside the block `follow` starts from nothing, and one short write ends it."""
    (schema,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'line_origins'").fetchone()
    # A temporary table hides the one of the same name, and writing to it keeps nobody else waiting.
    db.execute(schema.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
    try:
        yield
        with transaction(db):
            db.execute("DELETE FROM main.line_origins WHERE tree = ?", (tree_id,))
            db.execute("INSERT INTO main.line_origins SELECT * FROM temp.line_origins")
    finally:
        db.execute("DROP TABLE IF EXISTS temp.line_origins")


def notes_holding(db: Database, tree_id: str, line: str, written_in: Collection[int] | None = None) -> list[str]:
    """The notes that hold a line now. With `written_in`, only where one of those revisions wrote it."""
    return notes_with_digest(db, tree_id, digest(line), written_in)


def notes_with_digest(db: Database, tree_id: str, key: int, written_in: Collection[int] | None = None) -> list[str]:
    rows = db.execute(
        "SELECT path, revision FROM line_origins WHERE tree = ? AND digest = ? AND removed_in IS NULL", (tree_id, key)
    )
    return [path for path, revision in rows if written_in is None or revision in written_in]


def places_of(db: Database, tree_id: str, line: str) -> dict[str, int | None]:
    """Each note that has held a line, with the revision that removed the line, or None while it is there."""
    rows = db.execute(
        "SELECT path, removed_in FROM line_origins WHERE tree = ? AND digest = ?", (tree_id, digest(line))
    )
    return dict(rows.fetchall())


def last_place(db: Database, tree_id: str, line: str, prefer: str | None = None) -> tuple[str, int | None] | None:
    """One of `places_of`: the preferred note, else one that still holds the line, else the last that did."""
    places = places_of(db, tree_id, line).items()
    return max(places, key=lambda it: (it[0] == prefer, it[1] is None, it[1] or 0), default=None)


def numbers_of(tree: Tree, path: str, line: str) -> list[int]:
    try:
        present = (tree.read(path) or "").split("\n")
    except HiloError:
        return []
    return [number for number, it in enumerate(present, 1) if wording(it) == wording(line)]


def evidence(db: Database, origin: Origin) -> list[LineEvidence]:
    rows = db.execute(
        "SELECT DISTINCT tree, path, line, message, role, quote FROM line_sources WHERE revision = ? AND path = ?",
        (origin.revision, origin.first_path),
    )
    return [LineEvidence(*row) for row in rows if digest(row["line"]) == origin.first_digest]


def cited_in(db: Database, revision: int) -> list[LineEvidence]:
    """The evidence for all the lines that a revision added."""
    rows = db.execute("SELECT * FROM line_sources WHERE revision = ? ORDER BY rowid", (revision,))
    return [LineEvidence(*row[1:]) for row in rows]


def quoted_lines(db: Database, tree_id: str) -> list[tuple[str, str]]:
    """Every line that was ever written to a tree with evidence, and the quote behind it."""
    rows = db.execute("SELECT DISTINCT line, quote FROM line_sources WHERE tree = ?", (tree_id,))
    return [(line, quote) for line, quote in rows]


def resting_on(db: Database, home: Home, messages: Iterable[int]) -> list[RestingLine]:
    """The lines in the notes now that were written with a quote from one of these messages."""
    rows = db.execute(
        "SELECT DISTINCT tree, line FROM line_sources WHERE message IN (SELECT value FROM json_each(?))",
        (json.dumps(list(messages)),),
    )
    found = {
        RestingLine(tree_id, path, number, wording(line))
        for tree_id, line in rows.fetchall()
        for path in notes_holding(db, tree_id, line)
        for number in numbers_of(Tree(home.root / tree_id), path, line)
    }
    return sorted(found)


def quoted_among(db: Database, messages: Iterable[int]) -> list[int]:
    """Those of the messages that a line has ever quoted."""
    sql = "SELECT DISTINCT message FROM line_sources WHERE message IN (SELECT value FROM json_each(?))"
    return [seq for (seq,) in db.execute(sql, (json.dumps(list(messages)),))]


def forget_tree(db: Database, tree_id: str) -> None:
    db.execute("DELETE FROM line_origins WHERE tree = ?", (tree_id,))


def difference(change: Change) -> tuple[list[str], list[str]]:
    """The lines that left the note, and those that came."""
    before, after = (plain(text or "").split("\n") for text in (change.before, change.after))
    return _only_in(before, after), _only_in(after, before)


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    """One line for each wording that the others lack."""
    exact = set(others)
    suspects = {wording(it): it for it in lines if it not in exact}
    if len(suspects) > _FEW_LINES:
        alike = others
    else:
        # Working out every line's wording would be most of the cost of a small change to a long note.
        alike = [line for key in suspects if key for line in _holding_words(others, key)]
    known = set(map(wording, alike))
    return [line for key, line in suspects.items() if key and key not in known]


def _holding_words(lines: list[str], words: str) -> list[str]:
    """The lines that may hold all of the words, found by testing the three longest."""
    for word in sorted(set(words.split()), key=len)[-3:]:
        lines = [line for line in lines if word in line]
    return lines


def _before_mending(change: Change, differences: list[tuple[Change, list[str], list[str]]]) -> dict[str, str]:
    """A filed note's old lines, keyed without their links' folders, which are all that filing changes."""
    name = change.path.rpartition("/")[2]
    gone = (line for it, removed, _ in differences if it.path.rpartition("/")[2] == name for line in removed)
    return {_without_folders(line): line for line in gone}


def _without_folders(line: str) -> str:
    line = wording(line)
    return rewritten(line, ((link, link.target.rstrip("/").rpartition("/")[2]) for link in links_in(line)))


def _left_behind(db: Database, tree_id: str, path: str, key: int, author: str, revision: int | None) -> Origin | None:
    """The origin of a removed line that is coming back: moved in one revision, cut and pasted, or restored."""
    row = db.execute(
        f"SELECT {_COLUMNS} FROM line_origins JOIN revisions ON id = removed_in"
        " WHERE tree = :tree AND digest = :key AND (removed_in = :revision OR :restoring OR author = :pasting)"
        " ORDER BY path = :path DESC, removed_in DESC LIMIT 1",
        {
            "tree": tree_id,
            "key": key,
            "path": path,
            "revision": revision,
            "restoring": author in (UNDO, UNFORGET),
            "pasting": HAND_EDIT if author == HAND_EDIT else None,
        },
    ).fetchone()
    return Origin(*row) if row else None


def _still_holds(tree: Tree, path: str, line: str) -> bool:
    try:
        return wording(line) in map(wording, plain(tree.read_exact(path) or "").split("\n"))
    except HiloError:
        return True
