"""The next snapshot, while it is being written. The caller holds the tree's index lock."""

import shutil
import sqlite3
from pathlib import Path

from hilo import clock
from hilo.home.files import sync
from hilo.index.snapshot import SCHEMA, recipe, snapshot_file
from hilo.memory.tree import Tree

_COUNTED = ("passages", "vectors")


def staging_file(tree: Tree) -> Path:
    return tree.runtime / "staging.sqlite3"


class Staging:
    def __init__(self, tree: Tree, *, from_snapshot: bool) -> None:
        self._tree, self._file = tree, staging_file(tree)
        self.published = False
        self._begin(from_snapshot)

    def publish(self, model: str | None, *, go_on: bool = False) -> None:
        """Make the staged file the tree's snapshot. With `go_on`, writing continues in a copy."""
        passages, vectors = (self.db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in _COUNTED)
        about = (recipe(self._tree), clock.stamp(), model, passages, passages - vectors)
        self.db.execute("DELETE FROM about")
        self.db.execute("INSERT INTO about VALUES (?, ?, ?, ?, ?)", about)
        self.db.commit()
        self.db.close()
        # The bytes must be on disk before the name is, or a power cut could publish half a file.
        sync(self._file)
        self._file.replace(snapshot_file(self._tree))
        sync(self._file.parent)
        self.published = True
        if go_on:
            self._begin(from_snapshot=True)

    def close(self) -> None:
        self.db.close()

    def _begin(self, from_snapshot: bool) -> None:
        self._file.unlink(missing_ok=True)
        self._file.touch(0o600)
        if from_snapshot:
            shutil.copyfile(snapshot_file(self._tree), self._file)
        self.db = sqlite3.connect(self._file)
        # A failure throws the whole file away, so it needs no journal. Deleted text must not linger in free pages.
        self.db.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000"
        )
        if not from_snapshot:
            self.db.executescript(SCHEMA)
