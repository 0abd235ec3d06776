"""Purging the database. Every column is scrubbed unless it is named here, so a new table cannot be overlooked.

Rows are read and written a few at a time, because one long statement of either kind would lock hooks and search out.
"""

import json
import os
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from hilo.actions.purge.names import Names
from hilo.actions.purge.pages import short_turn
from hilo.actions.purge.surroundings import Surroundings
from hilo.home.database import Database, transaction
from hilo.home.layout import Home
from hilo.memory.history import origins, versions
from hilo.memory.purged import MARK, Purged
from hilo.memory.tree import Tree
from hilo.text.folded import fold

# Where transcripts lie and how far they are read. Changing these would stop or misdirect capture.
_OF_CAPTURE = ("sources", "cursors", "read_ahead", "connected")
_UNTOUCHED = (
    *_OF_CAPTURE,
    *versions.TABLES,
    "migrations",
    "purges",
    "schedules",
    "line_origins",
    "backup_copies",
    "outbox",
    "figures",
    "computers",
)
# Columns and JSON keys that hold Hilo's own keys, states and times. A text is in these only by chance.
_OWN = frozenset({
    "id", "agent", "tree", "owner", "run", "batch", "session", "identity", "digest", "pruned", "mark", "position",
    "state", "kind", "role", "author", "harness", "connection", "model", "halt", "outcome", "step", "level", "check",
    "at", "through", "timezone", "table_name", "row_key", "column_name", "subject", "workspace_tree",
    "user_tree", "scope", "computer",
})  # fmt: skip
_JSON = ("findings", "proposal")
_ONLY_WHERE = {"revision_cells": "column_name IN ('text', 'name')"}
_ROWS_PER_READ = 500
_ROWS_PER_WRITE = 200

Key = tuple[Any, ...]


def find(db: Database, purged: Purged, seen: Surroundings) -> dict[str, list[Key]]:
    """The rows that hold the text, by table."""
    found: dict[str, list[Key]] = {}
    for table, columns in _scrubbed_columns(db).items():
        for key, values in _rows(db, table, columns):
            texts = [it for it in values if isinstance(it, str)]
            if purged.has_letters_in("\n".join(texts)) and sum(map(seen.count_in, texts)):
                found.setdefault(table, []).append(key)
    return found


def remains(db: Database, purged: Purged) -> list[str]:
    values = (it for table in _OF_CAPTURE for row in db.execute(f"SELECT * FROM {table}").fetchall() for it in row)
    paths = (os.fsdecode(it) for it in values if isinstance(it, str | bytes))
    if any(purged.is_in(it) for it in paths if "/" in it):
        return ["org.sqlite3 has it in the path of a source or transcript. See `hilo source list`."]
    return []


def reworded(home: Home, db: Database, purged: Purged, found: dict[str, list[Key]]) -> list[str]:
    """Lines whose evidence goes, but which do not hold the text themselves."""
    places = []
    for tree_id, line in {(tree_id, line) for _, tree_id, line, _ in _overlapping_quotes(db, purged, found)}:
        for path in () if purged.is_in(line) else origins.notes_holding(db, tree_id, line):
            for number in origins.numbers_of(Tree(home.root / tree_id), path, line):
                places.append(f"{tree_id}: {purged.scrub_path(path)}:{number}")
    return sorted(set(places))


def scrub(db: Database, purged: Purged, names: Names, found: dict[str, list[Key]]) -> None:
    """Scrub the rows. Quotes and phrases go first, since only the intact text shows that they hold a piece of it."""
    pieces = [(MARK, row) for row, _, _, quote in _overlapping_quotes(db, purged, found) if not purged.is_in(quote)]
    with transaction(db):
        db.executemany("UPDATE line_sources SET quote = ? WHERE rowid = ?", pieces)
    _scrub_across_phrases(db, purged)

    def scrubbed(table: str, column: str, value: Any) -> Any:
        if isinstance(value, list):
            return [scrubbed(table, column, it) for it in value]
        if isinstance(value, dict):
            return {key: it if _is_own(table, key) else scrubbed(table, key, it) for key, it in value.items()}
        if not isinstance(value, str):
            return value
        if column in _JSON:
            return json.dumps(scrubbed(table, "", json.loads(value)))
        if (table, column) == ("messages", "text"):
            return purged.scrub_message(value)
        return names.of(value) if column == "path" else purged.scrub(value)

    db.create_function("scrubbed", 3, scrubbed)
    columns = _scrubbed_columns(db)
    for table, keys in found.items():
        values = ", ".join(f"\"{it}\" = scrubbed('{table}', '{it}', \"{it}\")" for it in columns[table])
        update = f"UPDATE OR REPLACE {table} SET {values} WHERE {_compared(_key_of(db, table), '=')}"
        for first in range(0, len(keys), _ROWS_PER_WRITE):
            with short_turn(db):
                db.executemany(update, keys[first : first + _ROWS_PER_WRITE])
    # A phrase that is now only the purge's mark would have that mark forgotten everywhere.
    db.execute("DELETE FROM forgotten_phrases WHERE trim(text, ' .!?') = ?", (MARK,))


def _scrub_across_phrases(db: Database, purged: Purged) -> None:
    """A forgotten passage is stored sentence by sentence, and the text may run from one into the next."""
    rows = db.execute("SELECT forgetting, rowid, text FROM forgotten_phrases ORDER BY forgetting, rowid").fetchall()
    for _, group in groupby(rows, lambda row: row[0]):
        phrases = {row: text.replace("\n", " ") for _, row, text in group}
        joined = "\n".join(phrases.values())
        scrubbed = purged.scrub(joined, lambda found: "\n".join(MARK for _ in found.split("\n")))
        if scrubbed != joined:
            with transaction(db):
                changed = zip(scrubbed.split("\n"), phrases, strict=True)
                db.executemany("UPDATE forgotten_phrases SET text = ? WHERE rowid = ?", changed)


def _overlapping_quotes(
    db: Database, purged: Purged, found: dict[str, list[Key]]
) -> Iterator[tuple[int, str, str, str]]:
    """The quotes that hold the text or a piece of it, each with its row id, tree and line."""
    messages = {seq for (seq,) in found.get("messages", ())}
    for (row,), (tree, line, quote, message) in _rows(db, "line_sources", ["tree", "line", "quote", "message"]):
        said = (
            db.execute("SELECT text FROM messages WHERE seq = ?", (message,)).fetchall() if message in messages else ()
        )
        if purged.is_in(quote) or any(
            fold(quote) in fold(it) and fold(quote) not in fold(purged.scrub(it)) for (it,) in said
        ):
            yield row, tree, line, quote


def _rows(db: Database, table: str, columns: list[str]) -> Iterator[tuple[Key, tuple[Any, ...]]]:
    key = _key_of(db, table)
    selected = ", ".join([*key, *(f'"{it}"' for it in columns)])
    select = f"SELECT {selected} FROM {table} WHERE {_ONLY_WHERE.get(table, 'true')}"
    order = f"ORDER BY {', '.join(key)} LIMIT {_ROWS_PER_READ}"
    rows = db.execute(f"{select} {order}").fetchall()
    while rows:
        yield from ((row[: len(key)], row[len(key) :]) for row in rows)
        rows = db.execute(f"{select} AND {_compared(key, '>')} {order}", rows[-1][: len(key)]).fetchall()


def _key_of(db: Database, table: str) -> list[str]:
    (definition,) = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    if "WITHOUT ROWID" not in definition.upper():
        return ["rowid"]
    return [f'"{it}"' for (it,) in db.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))]


def _compared(key: list[str], operator: str) -> str:
    return f"({', '.join(key)}) {operator} ({', '.join('?' * len(key))})"


def _scrubbed_columns(db: Database) -> dict[str, list[str]]:
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'").fetchall()
    found = {}
    for (table,) in tables:
        texts = db.execute("SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', '')", (table,)).fetchall()
        if table not in _UNTOUCHED and (columns := [name for (name,) in texts if not _is_own(table, name)]):
            found[table] = columns
    return found


def _is_own(table: str, column: str) -> bool:
    # A message's id is the host's.
    return (column in _OWN or column.endswith("_at")) and (table, column) != ("messages", "id")
