"""How long Hilo waits for a model."""

import time
from collections.abc import Callable

from hilo.consolidate.halts import Halt, HaltError, too_large
from hilo.home.waiting import Answer, within

PROGRESS_SECONDS = 360.0
BATCH_SECONDS = 3600.0


class StalledError(HaltError):
    """A request that made no progress. It has had its wait, so it is not tried again at once."""


class Deadlines:
    """The two deadlines of one turn: one for the whole batch, and one for the next piece of a reply."""

    def __init__(self, batch_seconds: float | None = None, progress_seconds: float | None = None) -> None:
        self._batch_seconds = batch_seconds or BATCH_SECONDS
        self._progress_seconds = progress_seconds or PROGRESS_SECONDS
        self._started = self._progressed = time.monotonic()

    def wait_for(self, request: Callable[[], Answer]) -> Answer:
        self.note_progress()
        return within(self.seconds_left, request)

    def note_progress(self) -> None:
        self._progressed = time.monotonic()

    def seconds_left(self) -> float:
        """The seconds until the nearer deadline. Raises HaltError once either has passed."""
        now = time.monotonic()
        if (for_progress := self._progressed + self._progress_seconds - now) <= 0:
            raise StalledError(
                Halt.UNAVAILABLE,
                f"The model made no progress for {_in_words(self._progress_seconds)}, and was stopped.",
                "The messages are kept; `hilo doctor` checks the connection, and `hilo consolidate` goes on from here.",
            )
        if (for_batch := self._started + self._batch_seconds - now) <= 0:
            raise too_large(f"The model had not finished the batch after {_in_words(self._batch_seconds)}.")
        return min(for_progress, for_batch)


def _in_words(seconds: float) -> str:
    return f"{seconds / 60:.0f} minutes" if seconds >= 120 else f"{seconds:g} s"
