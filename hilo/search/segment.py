"""One database of passages, the snapshot or the notes changed since, as arrays with an entry for each passage."""

import sqlite3
from collections import OrderedDict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hilo import fast_libraries
from hilo.index.snapshot import PLACE_BITS
from hilo.index.vectors import VectorSizeError
from hilo.memory.projects.labels import Label
from hilo.search.query import Term

Places = NDArray[np.intp]
Floats = NDArray[np.float32]
Postings = tuple[Places, Floats]  # the passages that hold a term, and how often
_CACHED_POSTINGS, _ENTRY_OVERHEAD = 1_000_000, 100
_KIN_LETTERS = 5
_SAMPLE = 2_000
_ROWS_AT_ONCE = 4_096
_ROWS_IN_CACHE = 256


class Segment:
    """The passages of one database, which must not change while this is in use."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        notes = db.execute("SELECT id, path, outline, problem FROM notes ORDER BY id").fetchall()
        self.paths: list[str] = [note[1] for note in notes]
        self.problems: dict[str, str] = {note[1]: note[3] for note in notes if note[3]}
        self.outline = np.frombuffer(b"".join(note[2] for note in notes), np.int32).reshape(-1, 3)
        self.sizes = np.array([len(note[2]) // 12 for note in notes], np.intp)
        self._ids = np.array([note[0] for note in notes], np.intp)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self._start_by_id = np.zeros(notes[-1][0] + 1 if notes else 0, np.intp)
        self._start_by_id[self._ids] = self._starts
        self._postings: OrderedDict[Term, Postings] = OrderedDict()
        self._cached = 0

    def __len__(self) -> int:
        return len(self.outline)

    def postings(self, term: Term) -> Postings:
        """FTS5 finds the passages. Its own bm25() is not used, as it cannot score across two databases."""
        if len(term) == 1:
            return self._lookup("SELECT doc FROM occurrences WHERE term = ?", term)
        return self._lookup("SELECT rowid AS doc FROM words WHERE words MATCH ?", (f'"{" ".join(term)}"',))

    def kin(self, stem: str) -> Places:
        """The passages with a word that begins with this one, or with which this one begins."""
        if len(stem) < _KIN_LETTERS or stem.isdigit():
            return np.zeros(0, np.intp)
        shorter = [stem[:length] for length in range(_KIN_LETTERS, len(stem))]
        selects = ["term >= ? AND term < ?"] + ["term = ?"] * len(shorter)
        sql = " UNION ALL ".join(f"SELECT doc FROM occurrences WHERE {condition}" for condition in selects)
        return self._lookup(sql, (f"{stem}!", f"{stem}\U0010ffff", *shorter))[0]

    def cosines(self, query: bytes) -> Floats:
        """The cosine of a packed vector with every passage; NaN where a passage has no vector."""
        matrix, scales = self._vectors
        if not matrix.size:
            return scales
        if matrix.shape[1] != len(query) - 4:
            raise VectorSizeError
        products = dots(matrix, np.frombuffer(query[:-4], np.int8))
        cosines: Floats = products * scales * np.frombuffer(query[-4:], np.float32)
        return cosines

    def average_vector(self) -> Floats:
        matrix, scales = self._vectors
        known = np.flatnonzero(~np.isnan(scales))
        sample = known[:: 1 + len(known) // _SAMPLE]
        average: Floats = (matrix[sample] * scales[sample, None]).sum(axis=0) / max(1, len(sample))
        return average

    def passage(self, place: int) -> tuple[int, int, str, str, int]:
        """A passage's first and last line, text and heading, and whether it is in conflict."""
        note = int(self._starts.searchsorted(place, "right")) - 1
        passage_id = int((self._ids[note] << PLACE_BITS) + place - self._starts[note])
        sql = "SELECT start_line, end_line, text, heading, in_conflict FROM passages WHERE id = ?"
        row: tuple[int, int, str, str, int] | None = self.db.execute(sql, (passage_id,)).fetchone()
        if row is None:
            raise sqlite3.DatabaseError("a passage is missing")
        return row

    @cached_property
    def labels(self) -> tuple[list[Label], Places]:
        """The distinct labels, and for each passage the position of its own among them."""
        numbers, of_passage = {Label(): 0}, np.zeros(len(self), np.intp)
        rows = self.db.execute("SELECT id, passages, in_front_matter, of_folder, of_origin FROM labels").fetchall()
        starts = self._places(np.array([row[0] for row in rows], np.intp)).tolist()
        for start, (_, size, *names) in zip(starts, rows, strict=True):
            of_passage[start : start + size] = numbers.setdefault(Label(*names), len(numbers))
        return list(numbers), of_passage

    @cached_property
    def _vectors(self) -> tuple[NDArray[np.int8], Floats]:
        (size,) = self.db.execute("SELECT length(vector) FROM vectors LIMIT 1").fetchone() or (4,)
        matrix, scales = np.zeros((len(self), size - 4), np.int8), np.full(len(self), np.nan, np.float32)
        cursor = self.db.execute("SELECT id, vector FROM vectors")
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            ids, vectors = zip(*rows, strict=True)
            places, block = self._places(np.array(ids)), np.frombuffer(b"".join(vectors), np.int8).reshape(-1, size)
            matrix[places], scales[places] = block[:, :-4], block[:, -4:].copy().view(np.float32).ravel()
        return matrix, scales

    def _lookup(self, select: str, arguments: tuple[str, ...]) -> Postings:
        if arguments in self._postings:
            self._postings.move_to_end(arguments)
            return self._postings[arguments]
        # One joined string crosses into Python many times faster than a row for each match.
        (joined,) = self.db.execute(f"SELECT group_concat(doc) FROM ({select})", arguments).fetchone()
        ids, counts = np.unique(np.fromstring(joined or "", np.intp, sep=","), return_counts=True)
        found = self._postings[arguments] = self._places(ids), counts.astype(np.float32)
        self._cached += len(ids) + _ENTRY_OVERHEAD
        while self._cached > _CACHED_POSTINGS:
            self._cached -= len(self._postings.popitem(last=False)[1][0]) + _ENTRY_OVERHEAD
        return found

    def _places(self, ids: Places) -> Places:
        places: Places = self._start_by_id[ids >> PLACE_BITS] + (ids & ((1 << PLACE_BITS) - 1))
        return places


def dots(matrix: NDArray[np.int8], vector: NDArray[np.int8]) -> Floats:
    if simsimd := fast_libraries.load("simsimd"):
        return np.asarray(simsimd.cdist(matrix, vector[None], "dot", out_dtype="float32")).ravel()
    # numpy multiplies quickly only in floats, and a block of them stays in the processor's cache.
    floats, starts = vector.astype(np.float32), range(0, len(matrix), _ROWS_IN_CACHE)
    return np.concatenate([matrix[start : start + _ROWS_IN_CACHE].astype(np.float32) @ floats for start in starts])
