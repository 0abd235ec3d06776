"""The notes nearest to a note in meaning, from the vectors that a snapshot holds. Nothing is embedded."""

import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hilo.index.snapshot import PLACE_BITS, SIGNPOST
from hilo.memory.paths import is_contents_page

LEAST_COSINE = 0.45


class Nearest:
    def __init__(self, db: sqlite3.Connection) -> None:
        vectors = {
            path: vector
            for note, path, outline in db.execute("SELECT id, path, outline FROM notes ORDER BY path").fetchall()
            if not is_contents_page(path) and (vector := _note_vector(db, note, outline)) is not None
        }
        self._paths, self._matrix = list(vectors), np.array(list(vectors.values()), np.float32)
        self._rows = {path: row for row, path in enumerate(vectors)}

    def of(self, paths: Sequence[str], most: int) -> list[list[tuple[str, float]]]:
        """For each note the nearest others, nearest first, with their cosines."""
        found: dict[str, list[tuple[str, float]]] = {}
        if rows := [self._rows[path] for path in paths if path in self._rows]:
            # Rounded, so that equal notes tie however the sums were ordered, and then go by path.
            for row, cosines in zip(rows, np.round(self._matrix[rows] @ self._matrix.T, 4), strict=True):
                cosines[row] = -1
                least = max(LEAST_COSINE, np.partition(cosines, -most)[-most] if len(cosines) > most else 0)
                near = np.flatnonzero(cosines >= least)
                near = near[np.argsort(-cosines[near], kind="stable")[:most]]
                found[self._paths[row]] = [(self._paths[other], round(float(cosines[other]), 3)) for other in near]
        return [found.get(path, []) for path in paths]


def _note_vector(db: sqlite3.Connection, note: int, outline: bytes) -> NDArray[np.float32] | None:
    """The mean of a note's passages. Front matter and bare headings look alike everywhere, so they are left out."""
    first, flags = note << PLACE_BITS, memoryview(outline).cast("i")[2::3]
    rows = db.execute("SELECT id, vector FROM vectors WHERE id >= ? AND id < ?", (first, first + len(flags)))
    if not (packed := [vector for passage, vector in rows if not flags[passage - first] & SIGNPOST]):
        return None
    block = np.frombuffer(b"".join(packed), np.int8).reshape(len(packed), -1)
    total = block[:, -4:].copy().view(np.float32).ravel() @ block[:, :-4].astype(np.float32)
    vector: NDArray[np.float32] = total / max(float(np.linalg.norm(total)), 1e-12)
    return vector
