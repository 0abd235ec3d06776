"""The conversation index's file, and every write to it. It holds where words stand, and no text.

The postings are a plain table, not FTS5: without the text FTS5 cannot delete a row before SQLite 3.43, and it keeps
deleted words until a merge. Here a block of messages is dropped whole, and SQLite overwrites what it held.
"""

import json
import sqlite3
import struct
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from hilo.home.files import make_folder
from hilo.memory.agent import Agent
from hilo.text.tokens import stemmer_deviations

FILE_NAME = "conversations.sqlite3"
# Raise this when the tables, the passages or the words change.
FORMAT = 5
BLOCK_BITS = 12  # as in the triggers of `message_blocks`
COUNT_BITS = 3  # a posting is a passage's place in its block, and how often the term stands there
USER, ASSISTANT, STEP = range(3)
SPEAKERS = {"user": USER, "assistant": ASSISTANT, "tool": STEP}

_SCHEMA = (
    "CREATE TABLE made_with (recipe TEXT NOT NULL, model TEXT, forgettings TEXT NOT NULL DEFAULT '[]')",
    """CREATE TABLE blocks (
        block INTEGER PRIMARY KEY,
        stamp INTEGER,                       -- of `message_blocks` when the block was read; NULL to read it again
        through INTEGER NOT NULL,            -- the last `seq` that was read
        version INTEGER NOT NULL,            -- changes with the passages and with their vectors
        is_masked INTEGER NOT NULL,          -- a forgetting hid some of its words
        is_embedded INTEGER NOT NULL DEFAULT 0
    )""",
    "CREATE TABLE outlines (block INTEGER PRIMARY KEY, passages BLOB NOT NULL)",
    "CREATE TABLE postings (block INTEGER, term TEXT, places BLOB NOT NULL, PRIMARY KEY (block, term)) WITHOUT ROWID",
    "CREATE TABLE message_vectors (block INTEGER, mark INTEGER, vector BLOB, PRIMARY KEY (block, mark)) WITHOUT ROWID",
)


class Entry(NamedTuple):
    """A passage in its block's outline."""

    mark: int
    seq: int
    start: int
    at: int  # seconds since 1970
    conversation: int  # the `seq` of its first message
    project: int  # or 0
    chars: int
    speaker: int
    traits: int


ENTRY_FORMAT = "qIIIIIHBB"
_PACKED = struct.Struct(f"={ENTRY_FORMAT}")
_TIME = struct.Struct("=16xI12x")  # an entry's `at` alone


class Block(NamedTuple):
    stamp: int | None
    through: int
    version: int
    is_masked: bool
    is_embedded: bool


def check(is_sound: bool) -> None:
    """SQLite does not notice damage inside a value, so nonsense is reported as it reports the rest."""
    if not is_sound:
        raise sqlite3.DatabaseError("the conversation index is damaged")


def index_file(agent: Agent) -> Path:
    return agent.tree.runtime / FILE_NAME


@contextmanager
def opened(file: Path | None, wait: float) -> Iterator["Store"]:
    """Open the index, which is emptied if it was made by other rules. With no file, it is kept in memory."""
    if file and not file.exists():
        make_folder(file.parent)
        file.touch(0o600)
    with closing(sqlite3.connect(file or ":memory:", timeout=wait, isolation_level=None)) as db:
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA temp_store = MEMORY")
        store = Store(db)
        store.prepare()
        yield store


def discard(file: Path) -> None:
    for name in (f"{file.name}-journal", file.name):
        file.with_name(name).unlink(missing_ok=True)


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Hold the index still, so that postings and outlines agree."""
        self.db.execute("BEGIN")
        with self.db:
            yield

    def prepare(self) -> None:
        recipe = json.dumps([FORMAT, *stemmer_deviations()])
        if self._recipe() == recipe:
            return
        with self.writing():
            if self._recipe() != recipe:
                for (table,) in self.db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                    self.db.execute(f'DROP TABLE "{table}"')
                for statement in _SCHEMA:
                    self.db.execute(statement)
                self.db.execute("INSERT INTO made_with (recipe) VALUES (?)", (recipe,))

    def is_sound(self) -> bool:
        return bool(self.db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")

    def compact(self) -> None:
        """Write the file anew. Even with secure_delete, a page keeps stale copies of rows that have moved."""
        self.db.execute("VACUUM")

    def blocks(self) -> dict[int, Block]:
        return {number: Block(*rest) for number, *rest in self.db.execute("SELECT * FROM blocks ORDER BY block")}

    def outline(self, block: int) -> bytes:
        row = self.db.execute("SELECT passages FROM outlines WHERE block = ?", (block,)).fetchone()
        check(not row or (isinstance(row[0], bytes) and len(row[0]) % _PACKED.size == 0))
        return bytes(row[0]) if row else b""

    def entries(self, block: int) -> list[Entry]:
        return list(map(Entry._make, _PACKED.iter_unpack(self.outline(block))))

    def last_said(self, block: int) -> int:
        """The time of the block's newest passage."""
        return max((at for (at,) in _TIME.iter_unpack(self.outline(block))), default=0)

    def postings(self, first: str, last: str) -> list[tuple[int, bytes]]:
        """Each block's postings of the terms from `first` to `last`."""
        rows = self.db.execute(
            "SELECT block, places FROM blocks CROSS JOIN postings USING (block) WHERE term BETWEEN ? AND ?",
            (first, last),
        ).fetchall()
        check(all(isinstance(places, bytes) and len(places) % 4 == 0 for _, places in rows))
        return rows

    def append(self, block: int, passages: Sequence[tuple[Entry, list[str]]]) -> None:
        """Add passages, each with its stems. The cost depends on the block alone."""
        outline, most = self.outline(block), (1 << COUNT_BITS) - 1
        postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for place, (_, terms) in enumerate(passages, len(outline) // _PACKED.size):
            for term, count in Counter(terms).items():
                postings[term].append(place << COUNT_BITS | (count if count < most else most))
        self.db.executemany(
            "INSERT INTO postings VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET places = CAST(places || excluded.places AS BLOB)",
            ((block, term, postings[term].tobytes()) for term in sorted(postings)),
        )
        outline += b"".join(_PACKED.pack(*entry) for entry, _ in passages)
        self.db.execute("INSERT OR REPLACE INTO outlines VALUES (?, ?)", (block, outline))

    def note_read(self, block: int, stamp: int | None, through: int, is_masked: bool) -> None:
        row = (block, stamp, through, is_masked)
        self.db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, random(), ?, 0)", row)

    def clear(self, block: int) -> None:
        """Drop a block's passages and words. Its vectors stay for `drop_unused_vectors` to sort out."""
        self.db.execute("DELETE FROM postings WHERE block = ?", (block,))
        self.db.execute("DELETE FROM outlines WHERE block = ?", (block,))
        self.db.execute("DELETE FROM blocks WHERE block = ?", (block,))

    def forgettings(self) -> set[int]:
        return set(json.loads(self.db.execute("SELECT forgettings FROM made_with").fetchone()[0]))

    def note_forgettings(self, forgettings: Iterable[int], affected: Iterable[int]) -> None:
        """Record the forgettings in force, and have the blocks that they affect read again."""
        self.db.execute("UPDATE made_with SET forgettings = ?", (json.dumps(sorted(forgettings)),))
        self.db.executemany("UPDATE blocks SET stamp = NULL WHERE block = ?", zip(affected))

    def model(self) -> str | None:
        model: str | None = self.db.execute("SELECT model FROM made_with").fetchone()[0]
        return model

    def change_model(self, model: str | None) -> None:
        self.db.execute("UPDATE made_with SET model = ?", (model,))
        self.db.execute("DELETE FROM message_vectors")
        self.db.execute("UPDATE blocks SET is_embedded = 0, version = random()")

    def vectors(self, block: int) -> list[tuple[int, bytes]]:
        """A block's vectors, in the order of their passages' marks."""
        return self.db.execute("SELECT mark, vector FROM message_vectors WHERE block = ?", (block,)).fetchall()

    def embedded_marks(self, block: int) -> set[int]:
        return {mark for (mark,) in self.db.execute("SELECT mark FROM message_vectors WHERE block = ?", (block,))}

    def vector_count(self, block: int) -> int:
        return int(self.db.execute("SELECT count(*) FROM message_vectors WHERE block = ?", (block,)).fetchone()[0])

    def drop_vectors(self, block: int) -> None:
        self.db.execute("DELETE FROM message_vectors WHERE block = ?", (block,))
        self.db.execute("UPDATE blocks SET is_embedded = 1, version = random() WHERE block = ?", (block,))

    def add_vectors(self, block: int, vectors: Iterable[tuple[int, bytes]]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO message_vectors VALUES (?, ?, ?)", ((block, *it) for it in vectors))
        self.db.execute("UPDATE blocks SET version = random() WHERE block = ?", (block,))

    def note_embedded(self, block: int, through: int) -> None:
        self.db.execute("UPDATE blocks SET is_embedded = 1 WHERE block = ? AND through = ?", (block, through))

    def drop_unused_vectors(self, block: int) -> None:
        if marks := self.embedded_marks(block):
            unused = marks - {entry.mark for entry in self.entries(block)}
            self.db.executemany(
                "DELETE FROM message_vectors WHERE block = ? AND mark = ?", ((block, it) for it in unused)
            )

    def _recipe(self) -> str | None:
        if not self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'made_with'").fetchone():
            return None
        row = self.db.execute("SELECT recipe FROM made_with").fetchone()
        return row[0] if row else None
