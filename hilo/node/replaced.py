"""Noticing that another version of Hilo has taken this one's place, by `hilo update` or by hand."""

import time
from pathlib import Path

from hilo.home import locks
from hilo.updates.state import update_lock

# An installer other than ours may still be writing files.
_SETTLE_SECONDS = 5


class Installation:
    def __init__(self) -> None:
        self._started_as = self._seen = _mark()
        self._seen_since = time.monotonic()

    def is_replaced(self) -> bool:
        if (mark := _mark()) != self._seen:
            self._seen, self._seen_since = mark, time.monotonic()
        return mark != self._started_as

    def is_ready(self) -> bool:
        """An update that holds its lock may still go back."""
        settled = self._seen is not None and time.monotonic() - self._seen_since >= _SETTLE_SECONDS
        return settled and not locks.is_held(update_lock())


def _mark() -> tuple[int, int] | None:
    try:
        found = Path(__file__).stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns
