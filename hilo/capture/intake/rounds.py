"""The order in which changed transcripts are read: newest first, so that a long import is of use from its start."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hilo.capture.cursors import Cursor
from hilo.capture.reader import Discovery

ROUND_BYTES = 32_000_000


class Due(NamedTuple):
    """A transcript with something to read. Sorted, transcripts are in the order of their sources and names."""

    source: int
    transcript: str
    fingerprint: str
    cursor: Cursor | None
    # An earlier reader has been through the transcript, and may have taken other words from the same message.
    is_upgrade: bool
    size: int
    changed_at: float


def measure(found: Discovery, transcript: str) -> tuple[int, float]:
    """A transcript's size, and when it last changed."""
    if transcript in found.measures:
        return found.measures[transcript]
    parts = []
    for file in (transcript, f"{transcript}-wal"):  # a database's newest rows are in its log
        with suppress(OSError):  # reading the transcript will tell what is wrong
            parts.append(Path(file).stat())
    return sum(it.st_size for it in parts), max((it.st_mtime for it in parts), default=0)


def newest_first(due: Iterable[Due]) -> Iterator[list[Due]]:
    """Rounds of about `ROUND_BYTES`, each in sorted order. All but a large capture is a single round."""
    one_round, size = list[Due](), 0
    for it in sorted(due, key=lambda it: (-it.changed_at, it)):
        if one_round and size + it.size > ROUND_BYTES:
            yield sorted(one_round)
            one_round, size = [], 0
        one_round.append(it)
        size += it.size
    yield sorted(one_round)
