"""Noticing that another version of Hilo has taken this one's place, by `hilo update` or by hand."""

import time
from pathlib import Path

from hilo.home import locks
from hilo.updates.state import update_lock

# An installer other than ours may still be writing files.
_SETTLE_SECONDS = 5


class Installation:
    def __init__(self) -> None:
        self._started_as = self._seen = _file_identity()
        self._seen_since = time.monotonic()

    def is_replaced(self) -> bool:
        if (identity := _file_identity()) != self._seen:
            self._seen, self._seen_since = identity, time.monotonic()
        return identity != self._started_as

    def is_ready(self) -> bool:
        """Whether the new version can be started. An update that still holds its lock may yet roll back."""
        settled = self._seen is not None and time.monotonic() - self._seen_since >= _SETTLE_SECONDS
        return settled and not locks.is_held(update_lock())


def _file_identity() -> tuple[int, int] | None:
    try:
        found = Path(__file__).stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
