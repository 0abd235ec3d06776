"""Cells: values in the database that change together with a revision's notes, such as a handover's state.

The module that owns a table says how its cells are read and written, in a `Rules` named `CELLS`. Any process may have
to finish a revision that a crash cut off, so an owner cannot register itself on being imported. `OWNERS` names them
all instead, and each is imported when one of its cells is first met.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple
from importlib import import_module
from typing import NamedTuple

from hilo.home.database import Database
from hilo.memory.changes import Cell

# Stored revisions name these tables, so an entry must never be dropped.
OWNERS = {
    "revisions": "hilo.memory.history.ledger",
    "forgettings": "hilo.memory.history.forgettings",
    "projects": "hilo.memory.projects.registry",
    "messages": "hilo.capture.messages",
    "batches": "hilo.consolidate.runs.progress",
    "handovers": "hilo.consolidate.handovers",
}


class Rules(NamedTuple):
    # Selects every column of `write`, given a row's key.
    read: str
    # A statement for each column, given the new value and the row's key.
    write: Mapping[str, str]
    # The value that an undo puts back. Without this, it is `Cell.before`, unless the row has changed since.
    earlier: Callable[[Database, Cell], int | str] | None = None


def rules_of(table: str) -> Rules:
    rules: Rules = import_module(OWNERS[table]).CELLS
    return rules


def add(db: Database, revision: int, cells: Iterable[Cell]) -> None:
    """Record cells with their revision. One that no owner could apply is refused, since it would block recovery."""
    for cell in cells:
        if cell.table not in OWNERS or cell.column not in rules_of(cell.table).write:
            raise LookupError(f"No owner applies {cell.table}.{cell.column}.")
        db.execute("INSERT INTO revision_cells VALUES (?, ?, ?, ?, ?, ?)", (revision, *astuple(cell)))


def drop(db: Database, table: str, rows: Iterable[int]) -> None:
    """Drop what revisions hold of rows that are erased, so that no undo can bring them back."""
    sql = "DELETE FROM revision_cells WHERE table_name = ? AND row_key IN (SELECT value FROM json_each(?))"
    db.execute(sql, (table, json.dumps(list(rows))))


def of_revision(db: Database, revision: int) -> list[Cell]:
    rows = db.execute("SELECT * FROM revision_cells WHERE revision = ? ORDER BY rowid", (revision,))
    return [Cell(*row[1:]) for row in rows]


def apply(db: Database, revision: int) -> None:
    for cell in of_revision(db, revision):
        db.execute(rules_of(cell.table).write[cell.column], (cell.after, cell.row))


def present_value(db: Database, cell: Cell) -> int | str | None:
    row = db.execute(rules_of(cell.table).read, (cell.row,)).fetchone()
    return row[cell.column] if row else None
