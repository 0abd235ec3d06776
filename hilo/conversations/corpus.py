"""The conversation index as arrays, with an entry for each passage, in the order of the messages' numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hilo.conversations.store import BLOCK_BITS, COUNT_BITS, ENTRY_FORMAT, Entry, Store, check
from hilo.conversations.traits import Trait
from hilo.search.segment import Floats, Places, dots

Mask = NDArray[np.bool_]
_ENTRY = np.dtype(list(zip(Entry._fields, ENTRY_FORMAT, strict=True)))
_KIN_LETTERS = 5


class Vectors(NamedTuple):
    """One block's vectors. Passages with the same text share a row."""

    version: int
    matrix: NDArray[np.int8]
    scales: Floats
    places: Places  # in the block, of the passages that have a vector
    rows: Places


class Corpus:
    """One state of the index, which threads may share. `vectors` are an earlier state's, kept where they still hold."""

    def __init__(self, index: Store, vectors: dict[int, Vectors]) -> None:
        self.blocks = index.blocks()
        self.vectors = {block: held for block, held in vectors.items() if block in self.blocks}
        sizes = dict(index.db.execute("SELECT block, length(passages) FROM outlines ORDER BY block").fetchall())
        check(sizes.keys() == self.blocks.keys())
        self._starts = np.zeros(max(self.blocks, default=0) + 2, np.intp)
        self._starts[[block + 1 for block in sizes]] = [size // _ENTRY.itemsize for size in sizes.values()]
        self._starts = self._starts.cumsum()
        self._columns = {name: np.empty(len(self), _ENTRY[name]) for name in Entry._fields}
        for block in sizes:
            outline = np.frombuffer(index.outline(block), _ENTRY)
            check(bool((outline["seq"] >> BLOCK_BITS == block).all()))
            for name, column in self._columns.items():
                column[self.stretch(block)] = outline[name]
        self.mark, self.seq, self.start, self.at, self.conversation, self.project, *rest = self._columns.values()
        self.chars, self.speaker, self.traits = rest
        self.average_chars = float(self.chars.mean()) if len(self) else 1.0

    def __len__(self) -> int:
        return int(self._starts[-1])

    def stretch(self, block: int) -> slice:
        return slice(int(self._starts[block]), int(self._starts[block + 1]))

    def postings(self, index: Store, stem: str) -> tuple[Places, Floats]:
        """The passages that hold a stem, in order, and how often."""
        places, packed = self._between(index, stem, stem)
        return places, (packed & ((1 << COUNT_BITS) - 1)).astype(np.float32)

    def kin(self, index: Store, stem: str) -> Places:
        """The passages with a word that begins with this one, or with which this one begins."""
        if len(stem) < _KIN_LETTERS or not stem.isalpha():
            return np.zeros(0, np.intp)
        shorter = [(stem[:length],) * 2 for length in range(_KIN_LETTERS, len(stem))]
        ranges = [(f"{stem}!", f"{stem}\U0010ffff"), *shorter]
        return np.concatenate([self._between(index, *it)[0] for it in ranges])

    def cosines(self, index: Store, query: bytes) -> Floats:
        """The cosine of a packed vector with every passage; NaN where a passage has no vector."""
        cosines = np.full(len(self), np.nan, np.float32)
        for block, state in self.blocks.items():
            if (held := self.vectors.get(block)) is None or held.version != state.version:
                held = self.vectors[block] = self._vectors_of(index, block)
            if len(held.places):
                of_rows = dots(held.matrix, np.frombuffer(query[:-4], np.int8)) * held.scales
                cosines[self.stretch(block)][held.places] = of_rows[held.rows] * np.frombuffer(query[-4:], np.float32)
        return cosines

    def vectors_at(self, places: Places, size: int) -> Floats:
        """A row of length 1 for each passage, or of zeros if it has no vector. `cosines` must have loaded them."""
        found, blocks = np.zeros((len(places), size), np.float32), self.seq[places] >> BLOCK_BITS
        for block in np.unique(blocks).tolist():
            if len((held := self.vectors[block]).places):
                wanted = np.flatnonzero(blocks == block)
                within = places[wanted] - self._starts[block]
                nearest = np.minimum(held.places.searchsorted(within), len(held.places) - 1)
                rows = held.rows[nearest]
                found[wanted] = held.matrix[rows] * (held.scales[rows] * (held.places[nearest] == within))[:, None]
        return found

    def have(self, trait: Trait, places: Places) -> Mask:
        have: Mask = self.traits[places] & trait.value > 0
        return have

    def _vectors_of(self, index: Store, block: int) -> Vectors:
        stored, marks = index.vectors(block), self.mark[self.stretch(block)]
        check(len({len(vector) for _, vector in stored}) <= 1)
        known = np.array([mark for mark, _ in stored], np.int64)
        packed = np.frombuffer(b"".join(it for _, it in stored), np.int8).reshape(len(stored), -1 if stored else 4)
        places, scales = np.flatnonzero(np.isin(marks, known)), packed[:, -4:].copy().view(np.float32).ravel()
        rows = known.searchsorted(marks[places])
        return Vectors(self.blocks[block].version, packed[:, :-4].copy(), scales, places, rows)

    def of_messages(self, seqs: list[int]) -> Places:
        """The passages of those messages, in that order."""
        wanted = np.array(seqs, self.seq.dtype)
        firsts = self.seq.searchsorted(wanted)
        counts = self.seq.searchsorted(wanted, "right") - firsts
        places: Places = np.repeat(firsts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        return places

    def _between(self, index: Store, first: str, last: str) -> tuple[Places, NDArray[np.uint32]]:
        rows = index.postings(first, last)
        packed = np.frombuffer(b"".join(places for _, places in rows), np.uint32)
        starts = np.repeat(self._starts[[block for block, _ in rows]], [len(places) // 4 for _, places in rows])
        places = starts + (packed >> COUNT_BITS)
        check(places.max(initial=-1) < len(self))
        return places, packed
