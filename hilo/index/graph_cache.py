"""What has been worked out for the link graph. Whatever is missing, outdated or damaged is worked out again."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from hilo.index.snapshot import is_damage
from hilo.memory.tree import Tree

CHUNK = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (kind, key, stamp, value, checksum, PRIMARY KEY (kind, key))"

Progress = Callable[[int, int], None]


def graph_file(tree: Tree) -> Path:
    return tree.runtime / "graph.sqlite3"


class GraphCache:
    """Values by kind and key, each with a stamp of what it was made from. To save, hold the tree's index lock."""

    def __init__(self, tree: Tree, *, saves: bool, progress: Progress | None = None) -> None:
        self._file, self._saves, self._progress = graph_file(tree), saves, progress
        self.computed: dict[str, int] = {}

    def values(
        self, kind: str, stamps: Mapping[str, str], compute: Callable[[Sequence[str]], Sequence[Any]]
    ) -> dict[str, Any]:
        """A value for each key. New ones are saved chunk by chunk, so an interruption costs one chunk."""
        stored = self.stored(kind)
        values = {key: value for key, (stamp, value) in stored.items() if stamps.get(key) == stamp}
        missing = sorted(stamps.keys() - values.keys())
        self.computed[kind] = len(missing)
        self.save(kind, {}, list(stored.keys() - stamps.keys()))
        for start in range(0, len(missing), CHUNK):
            if self._progress:
                self._progress(start, len(missing))
            keys = missing[start : start + CHUNK]
            values.update(zip(keys, compute(keys), strict=True))
            self.save(kind, {key: (stamps[key], values[key]) for key in keys})
        return values

    def stored(self, kind: str) -> dict[str, tuple[str, Any]]:
        # Only a writer may roll back what a killed one left half done.
        uri = f"{self._file.absolute().as_uri()}?mode={'rw' if self._saves else 'ro'}"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as db:
                rows = db.execute("SELECT key, stamp, value, checksum FROM entries WHERE kind = ?", (kind,)).fetchall()
        except sqlite3.Error:
            self._discard()
            return {}
        return {row[0]: (row[1], json.loads(row[2])) for row in rows if _checksum(*row[:3]) == row[3]}

    def save(self, kind: str, entries: Mapping[str, tuple[str, Any]], gone: Sequence[str] = ()) -> None:
        if not self._saves or not (entries or gone):
            return
        rows = [(key, stamp, json.dumps(value)) for key, (stamp, value) in entries.items()]
        try:
            self._write(kind, rows, gone)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._discard()
            self._write(kind, rows, gone)

    def _write(self, kind: str, rows: list[tuple[str, str, str]], gone: Sequence[str]) -> None:
        self._file.touch(0o600)
        with closing(sqlite3.connect(self._file)) as db, db:
            db.execute(_SCHEMA)
            db.executemany("DELETE FROM entries WHERE kind = ? AND key = ?", ((kind, key) for key in gone))
            db.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", ((kind, *it, _checksum(*it)) for it in rows))

    def _discard(self) -> None:
        for file in (self._file.with_name(f"{self._file.name}-journal"), self._file) if self._saves else ():
            file.unlink(missing_ok=True)


def _checksum(key: str, stamp: str, value: str) -> int:
    return zlib.crc32(f"{key}\0{stamp}\0{value}".encode())
