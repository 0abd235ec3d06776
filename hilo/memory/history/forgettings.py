"""The record of each `hilo forget`: its revision, and the phrases that must not come back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from hilo.home.database import Database, transaction
from hilo.memory.changes import Cell
from hilo.memory.history import cells, ledger
from hilo.memory.phrases import Phrase

CELLS = cells.Rules(
    read="SELECT active FROM forgettings WHERE id = ?",
    write={"active": "UPDATE forgettings SET active = ? WHERE id = ?"},
)


@dataclass(frozen=True)
class Record:
    id: int
    tree: str
    revision: int


def add(db: Database, tree_id: str, revision: int, phrases: Iterable[Phrase]) -> None:
    """Record a forgetting. It becomes active when its revision is applied, so a crash cannot part the two."""
    number = db.execute("INSERT INTO forgettings (tree, revision) VALUES (?, ?)", (tree_id, revision)).lastrowid or 0
    rows = ((number, it.text, it.path, it.message) for it in phrases)
    db.executemany("INSERT INTO forgotten_phrases VALUES (?, ?, ?, ?)", rows)
    cells.add(db, revision, [Cell("forgettings", number, "active", 0, 1)])


def active(db: Database, tree_ids: Iterable[str], number: int | None = None) -> list[Record]:
    """The forgettings in force in these trees, newest first. With a number, that one alone."""
    rows = db.execute(
        "SELECT id, tree, revision FROM forgettings WHERE tree IN (SELECT value FROM json_each(?))"
        " AND active AND id = coalesce(?, id) ORDER BY id DESC",
        (json.dumps(list(tree_ids)), number),
    )
    return [Record(*row) for row in rows]


def made_by(db: Database, revision: int) -> int | None:
    """The number of the forgetting that this revision made, while it is in force."""
    row = db.execute("SELECT id FROM forgettings WHERE revision = ? AND active", (revision,)).fetchone()
    return row[0] if row else None


def made_at(db: Database, numbers: Iterable[int]) -> dict[int, str]:
    """When each of these forgettings was made, oldest first."""
    rows = db.execute(
        "SELECT forgettings.id, at FROM forgettings JOIN revisions ON revisions.id = revision"
        " WHERE forgettings.id IN (SELECT value FROM json_each(?)) ORDER BY 1",
        (json.dumps(list(numbers)),),
    )
    return dict(rows.fetchall())


def phrases_of(db: Database, number: int) -> list[str]:
    rows = db.execute("SELECT text FROM forgotten_phrases WHERE forgetting = ?", (number,))
    return list(dict.fromkeys(text for (text,) in rows))


def drop_phrases_in(db: Database, messages: Iterable[int]) -> None:
    """Drop the phrases that apply only to one of these messages, which are being erased."""
    sql = "DELETE FROM forgotten_phrases WHERE message IN (SELECT value FROM json_each(?))"
    db.execute(sql, (json.dumps(list(messages)),))


def drop_with_history(db: Database, tree_id: str) -> None:
    """Drop a tree's forgettings, and then the history that they refer to."""
    with transaction(db):
        db.execute("DELETE FROM forgettings WHERE tree = ?", (tree_id,))
        ledger.forget_tree(db, tree_id)
