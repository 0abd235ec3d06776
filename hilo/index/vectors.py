"""Giving passages their vectors: reused by content where possible, embedded otherwise."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from hilo.errors import HiloError
from hilo.index.embedders import Embedder, edition
from hilo.index.passages import gist
from hilo.index.snapshot import digest
from hilo.memory.tree import Tree

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Progress = Callable[[int, int], None]
Wanted = dict[str, list[int]]  # the ids of passages, by the text to embed for them
_BATCH = 256
_JOURNAL = "unpublished-vectors.sqlite3"
_LOOKUP = "SELECT vector FROM vectors WHERE digest = ?"


class VectorSizeError(HiloError):
    def __init__(self) -> None:
        super().__init__("The embedding model now gives vectors of another size.", "Run `hilo index --rebuild`.")


def packed(vectors: "NDArray[np.float32]") -> list[bytes]:
    """Each vector as int8, a quarter of the memory and scan time, then the float32 that scales it to length 1."""
    import numpy as np

    small = np.rint(vectors * (127 / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)))
    scales = (1 / np.maximum(np.linalg.norm(small, axis=1), 1)).astype(np.float32)
    return [row.tobytes() + scale.tobytes() for row, scale in zip(small.astype(np.int8), scales, strict=True)]


def unembedded(db: sqlite3.Connection, all_of_them: bool = False) -> Wanted:
    """The passages that have no vector; with `all_of_them`, all of them."""
    condition = "" if all_of_them else "WHERE id NOT IN (SELECT id FROM vectors)"
    wanted = defaultdict(list)
    for passage_id, text in db.execute(f"SELECT id, text FROM passages {condition}"):
        wanted[gist(text)].append(passage_id)
    return wanted


def reuse(db: sqlite3.Connection, donor: sqlite3.Connection, wanted: Wanted) -> None:
    """Copy what `donor`, which holds vectors of the same model, has for the same text."""
    found = ((text, donor.execute(_LOOKUP, (digest(text),)).fetchone()) for text in wanted)
    store(db, wanted, ((text, row[0]) for text, row in found if row))


def store(db: sqlite3.Connection, wanted: Wanted, vectors: Iterable[tuple[str, bytes]]) -> None:
    size = _size(db)
    for text, vector in vectors:
        if len(vector) != (size := size or len(vector)):
            raise VectorSizeError
        db.executemany("INSERT INTO vectors VALUES (?, ?, ?)", [(each, digest(text), vector) for each in wanted[text]])


def drop_between(db: sqlite3.Connection, first_id: int, end_id: int) -> None:
    db.execute("DELETE FROM vectors WHERE rowid >= ? AND rowid < ?", (first_id, end_id))


def drop_all(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM vectors")


class Journal:
    """Vectors that are paid for but not yet published, so that an interrupted refresh can go on."""

    def __init__(self, tree: Tree, embedder: Embedder) -> None:
        self._file, self._embedder = tree.runtime / _JOURNAL, embedder
        self.embedded = 0
        self.db = self._connect()

    def embed(self, texts: Collection[str], progress: Progress | None) -> None:
        if texts:
            self._embedder.prepare()  # first, because a download settles the edition
        if not self._is_usable():
            self._start_afresh()
        # In order of length, so that a batch wastes no time on padding.
        missing = sorted((text for text in texts if not self.db.execute(_LOOKUP, (digest(text),)).fetchone()), key=len)
        if not missing:
            return
        self.db.execute("PRAGMA synchronous = OFF")  # a power cut may cost the journal, which is checked before use
        for start in range(0, len(missing), _BATCH):
            if progress:
                progress(start, len(missing))
            batch = missing[start : start + _BATCH]
            vectors = packed(self._embedder.embed(batch))
            if _size(self.db) not in (None, len(vectors[0])):
                self.discard()
                raise VectorSizeError
            with self.db:
                self.db.executemany("INSERT INTO vectors VALUES (?, ?)", zip(map(digest, batch), vectors, strict=True))
            self.embedded += len(batch)
        if progress:
            progress(len(missing), len(missing))

    def discard(self) -> None:
        self.db.close()
        discard_journal(self._file.parent)

    def close(self) -> None:
        self.db.close()

    def _connect(self) -> sqlite3.Connection:
        self._file.touch(0o600)
        return sqlite3.connect(self._file)

    def _is_usable(self) -> bool:
        try:
            is_ours = self.db.execute("SELECT name FROM model").fetchall() == [(edition(self._embedder),)]
            return is_ours and self.db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            return False

    def _start_afresh(self) -> None:
        self.discard()
        self.db = self._connect()
        self.db.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL);"
            "CREATE TABLE model (name TEXT NOT NULL)"
        )
        with self.db:
            self.db.execute("INSERT INTO model VALUES (?)", (edition(self._embedder),))


def discard_journal(runtime: Path) -> None:
    for name in (f"{_JOURNAL}-journal", _JOURNAL):
        (runtime / name).unlink(missing_ok=True)


def _size(db: sqlite3.Connection) -> int | None:
    row = db.execute("SELECT length(vector) FROM vectors LIMIT 1").fetchone()
    return row[0] if row else None
