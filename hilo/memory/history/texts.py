"""The texts that history holds, each once for its tree: whole, or as a delta from an earlier one.

A text's generation counts the edits since a whole one. Most are deltas from the generation before, but every 16th
reaches back 16, every 256th 256, and so on. Any of 4,096 generations is thus at most 45 deltas from a whole text.
"""

import hashlib
import heapq
from collections.abc import Callable, Iterable
from functools import lru_cache
from sqlite3 import Row

from hilo.home.database import Database, transaction
from hilo.text import deltas

_STRIDE = 16
# One statement reads the whole chain, so that a purge cannot come between two of its links.
_CHAIN = """WITH RECURSIVE chain AS (
    SELECT id, base, generation, body FROM note_texts WHERE id = ?
    UNION ALL SELECT it.id, it.base, it.generation, it.body FROM note_texts it JOIN chain ON it.id = chain.base
) SELECT * FROM chain"""


def read(db: Database, text_id: int) -> str:
    return _rebuilt(_chain(db, text_id))


def _find(db: Database, tree_id: str, text: str) -> int | None:
    row = db.execute("SELECT id FROM note_texts WHERE digest = ? AND tree = ?", (_digest(text), tree_id)).fetchone()
    return row[0] if row else None


def store(db: Database, tree_id: str, text: str, parent: int | None) -> int:
    """Store a text unless the tree has it, and return its id. `parent` is the text that it probably edits."""
    if known := _find(db, tree_id, text):
        return known
    base, generation, body = None, 0, text
    if parent:
        chain = _chain(db, parent)
        following, reach = chain[-1]["generation"] + 1, 1
        while following % (reach * _STRIDE) == 0:
            reach *= _STRIDE
        chain = [link for link in chain if link["generation"] <= following - reach]
        if len(delta := deltas.between(_rebuilt(chain), text)) < len(text):
            base, generation, body = chain[-1]["id"], following, delta
    row = (tree_id, _digest(text), base, generation, body)
    return int(db.execute("INSERT INTO note_texts VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", row).fetchone()[0])


def rewrite(db: Database, text_ids: Iterable[int], edit: Callable[[str], str]) -> bool:
    """Edit these texts, and those that are deltas from one that changes. Only the final write locks the database."""

    @lru_cache(maxsize=2 * _STRIDE)
    def edited(text_id: int) -> str | None:
        old = read(db, text_id)
        return None if (new := edit(old)) == old else new

    def outcome(text_id: int) -> str:
        new = edited(text_id) if text_id in changed else None
        return read(db, text_id) if new is None else new

    queued, changed, rows = set(text_ids), set[int](), []
    # A base is older than its deltas, so in this order its fate is known before theirs.
    queue = sorted(queued)
    while queue:
        text_id = heapq.heappop(queue)
        (base,) = db.execute("SELECT base FROM note_texts WHERE id = ?", (text_id,)).fetchone()
        if edited(text_id) is not None:
            changed.add(text_id)
            for (heir,) in db.execute("SELECT id FROM note_texts WHERE base = ?", (text_id,)).fetchall():
                if heir not in queued:
                    queued.add(heir)
                    heapq.heappush(queue, heir)
        if text_id in changed or base in changed:
            text = outcome(text_id)
            rows.append((_digest(text), deltas.between(outcome(base), text) if base else text, text_id))
    if rows:
        with transaction(db):
            db.executemany("UPDATE note_texts SET digest = ?, body = ? WHERE id = ?", rows)
    return bool(rows)


def forget_tree(db: Database, tree_id: str) -> None:
    db.execute("DELETE FROM note_texts WHERE tree = ?", (tree_id,))


def _chain(db: Database, text_id: int) -> list[Row]:
    """The rows that rebuild a text: a whole text first, then each delta."""
    return sorted(db.execute(_CHAIN, (text_id,)), key=lambda link: link["id"])


def _rebuilt(chain: list[Row]) -> str:
    text: str = chain[0]["body"]
    for link in chain[1:]:
        text = deltas.applied(text, link["body"])
    return text


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
