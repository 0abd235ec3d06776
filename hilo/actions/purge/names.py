"""New names for notes whose path holds purged text. History and the disk must agree on them."""

from collections.abc import Callable
from itertools import count
from posixpath import splitext

from hilo.home.database import Database
from hilo.memory import paths
from hilo.memory.purged import Purged


class Names:
    def __init__(self, db: Database, purged: Purged) -> None:
        self._purged, self._given = purged, dict[str, str]()
        self._taken = {paths.folded(path) for (path,) in db.execute("SELECT DISTINCT path FROM note_heads")}

    def of(self, path: str, exists: Callable[[str], bool] = lambda name: False) -> str:
        """The path without purged text, numbered if need be so that two paths never get one name."""
        if (scrubbed := self._purged.scrub_path(path)) == path:
            return path
        if path not in self._given or exists(self._given[path]):
            stem, suffix = splitext(scrubbed)
            names = (f"{stem}-{number}{suffix}" if number > 1 else scrubbed for number in count(1))
            self._given[path] = next(it for it in names if paths.folded(it) not in self._taken and not exists(it))
            self._taken.add(paths.folded(self._given[path]))
        return self._given[path]
