"""Conversations in the order of their last message. Only as many messages are read as the caller gets through."""

import heapq
from collections.abc import Iterator, Sequence

from hilo.home.database import Database

_STATES = ("pending", "frozen", "covered", "skipped")
_ROWS_AT_ONCE = 300


def names(db: Database, agent: str, bounds: tuple[str, str], projects: Sequence[int] | None) -> Iterator[str]:
    """The latest first, from one stamp up to another. `projects` is None for all, and empty for what is general."""

    def newest(index: str, within: str) -> Iterator[tuple[str, int, str]]:
        # A few rows at a time, since capture cannot commit while a read is open.
        sql = (
            f"SELECT at, seq, conversation FROM messages INDEXED BY {index} WHERE agent = ? AND {within}"
            f" AND at >= ? AND (at, seq) < (?, ?) ORDER BY at DESC, seq DESC LIMIT {_ROWS_AT_ONCE}"
        )
        place = (bounds[1], 0)
        while rows := db.execute(sql, (agent, bounds[0], *place)).fetchall():
            yield from map(tuple, rows)
            place = rows[-1]["at"], rows[-1]["seq"]

    if projects is None:
        parts = [newest("messages_by_state", f"state = '{it}'") for it in _STATES]
    else:
        parts = [newest("messages_by_project", f"project = {it:d}") for it in projects]
    seen = set()
    for _, _, name in heapq.merge(*parts or [newest("general_messages", "project IS NULL")], reverse=True):
        if name not in seen:
            seen.add(name)
            yield name
