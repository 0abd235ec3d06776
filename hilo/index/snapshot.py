"""The index of a tree: one SQLite file that is replaced whole and never written to."""

import hashlib
import json
import sqlite3
from dataclasses import dataclass, fields
from pathlib import Path

from hilo.memory.tree import Tree
from hilo.text.tokens import stemmer_deviations

# Raise this when the tables, the passages or the words change. Vectors carry over as long as their table stands.
FORMAT = 8
# A passage's id is its note's id and its place in that note, so a match needs no lookup to be placed.
PLACE_BITS = 21
SIGNPOST, ASKS, ONLY_ASKS, OPENS_SECTION, CONTINUES_TURN = 1, 2, 4, 8, 16  # flags in a note's outline
LEAD = "#"  # marks a second copy of a passage's first word

SCHEMA = """
CREATE TABLE about (recipe TEXT NOT NULL, built_at TEXT NOT NULL, model TEXT, passages INTEGER, unembedded INTEGER);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    mark TEXT NOT NULL,     -- changes when the file does
    digest BLOB NOT NULL,
    problem TEXT,           -- why it could not be read
    outline BLOB NOT NULL   -- for each passage three int32: characters, day number or 0, flags
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    start_line INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    text TEXT NOT NULL,
    heading TEXT NOT NULL,
    in_conflict INTEGER NOT NULL,
    stems TEXT NOT NULL     -- kept because FTS5 needs them to delete the passage
);
CREATE TABLE labels (       -- runs of passages that bear a project's name, whether or not it is known
    id INTEGER PRIMARY KEY, -- the first passage
    passages INTEGER NOT NULL,
    in_front_matter TEXT NOT NULL,
    of_folder TEXT NOT NULL,
    of_origin TEXT NOT NULL
);
CREATE VIRTUAL TABLE words USING fts5(
    stems, content = passages, content_rowid = id, tokenize = "ascii tokenchars '+#'", columnsize = 0
);
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000);  -- fewer, larger writes
INSERT INTO words (words, rank) VALUES ('automerge', 16);  -- merging a first index's parts would double its cost
CREATE VIRTUAL TABLE occurrences USING fts5vocab(words, instance);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, vector BLOB NOT NULL);
CREATE INDEX vectors_by_digest ON vectors (digest);
"""


@dataclass(frozen=True)
class About:
    recipe: str
    built_at: str
    model: str | None  # the edition of the embedder that made every vector
    passages: int
    unembedded: int  # passages without a vector


def snapshot_file(tree: Tree) -> Path:
    return tree.runtime / "hilo-memory.sqlite3"


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def recipe(tree: Tree) -> str:
    """Everything besides a note's bytes that decides what is stored for it."""
    from hilo.memory.credentials import RULES_VERSION

    return json.dumps([FORMAT, RULES_VERSION, sorted(tree.cleared_findings), *stemmer_deviations()])


class Snapshot:
    """An open snapshot. It stays readable after a newer one has taken its name."""

    def __init__(self, file: Path) -> None:
        uri = f"{file.absolute().as_uri()}?mode=ro&immutable=1"
        self.db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        try:
            columns = ", ".join(field.name for field in fields(About))
            row = self.db.execute(f"SELECT {columns} FROM about").fetchone()
            if row is None:
                raise sqlite3.DatabaseError("the snapshot is unfinished")
            self.about = About(*row)
            self.marks: dict[str, str] = dict(self.db.execute("SELECT path, mark FROM notes"))
        except sqlite3.Error:
            self.db.close()
            raise

    @classmethod
    def open(cls, tree: Tree) -> "Snapshot | None":
        """The tree's snapshot, or None if it is missing or damaged."""
        try:
            return cls(snapshot_file(tree))
        except sqlite3.Error:
            return None

    def close(self) -> None:
        self.db.close()


def is_damage(error: sqlite3.Error) -> bool:
    """Whether SQLite found a damaged file. The subclasses of DatabaseError report other faults."""
    return type(error) is sqlite3.DatabaseError


def outdated(stored: dict[str, str], listed: dict[str, str]) -> set[str]:
    """The notes that were added, changed or deleted, given their stored and their present change marks."""
    return set() if stored == listed else {path for path, _ in stored.items() ^ listed.items()}
