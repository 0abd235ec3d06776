"""Purging the database. Every column is scrubbed unless it is named here, so a new table cannot be overlooked."""

import json
import os
from collections.abc import Iterator
from typing import Any

from hilo.actions.purge.names import Names
from hilo.home.database import Database
from hilo.home.layout import Home
from hilo.memory import history, origins
from hilo.memory.purged import MARK, Purged, fold
from hilo.memory.tree import Tree

# Where transcripts lie and how far they are read. Changing these would stop or misdirect capture.
_OF_CAPTURE = ("sources", "cursors", "connected")
_UNTOUCHED = (
    *_OF_CAPTURE,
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
_ONLY_WHERE = {"revision_cells": "column_name = 'text'"}


def counts(db: Database, purged: Purged) -> dict[str, int]:
    _teach(db, purged)
    found = {
        table: db.execute(f"SELECT count(*) FROM {table} WHERE {_holding(table, columns)}").fetchone()[0]
        for table, columns in _scrubbed_columns(db)
    }
    return {table: rows for table, rows in found.items() if rows}


def remains(db: Database, purged: Purged) -> list[str]:
    values = (it for table in _OF_CAPTURE for row in db.execute(f"SELECT * FROM {table}").fetchall() for it in row)
    paths = (os.fsdecode(it) for it in values if isinstance(it, str | bytes))
    if any(purged.is_in(it) for it in paths if "/" in it):
        return ["org.sqlite3 has it in the path of a source or transcript. See `hilo source list`."]
    return []


def reworded(home: Home, db: Database, purged: Purged) -> list[str]:
    """Lines whose evidence goes, but which do not hold the text themselves."""
    places = []
    for _, tree_id, line in _overlapping_quotes(db, purged):
        for path in () if purged.is_in(line) else origins.notes_holding(db, tree_id, line):
            for number in origins.numbers_of(Tree(home.root / tree_id), path, line):
                places.append(f"{tree_id}: {purged.scrub_path(path)}:{number}")
    return sorted(set(places))


def scrub(db: Database, purged: Purged, names: Names) -> set[str]:
    """Call this in a transaction. Returns the trees whose history was rewritten."""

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

    _teach(db, purged)
    db.create_function("scrubbed", 3, scrubbed)
    rewritten = f"SELECT DISTINCT tree FROM revision_files WHERE {_holding('', ['path', 'before', 'after'])}"
    trees = {tree for (tree,) in db.execute(rewritten)}
    for row, _, _ in _overlapping_quotes(db, purged):
        db.execute("UPDATE line_sources SET quote = ? WHERE rowid = ? AND NOT holds(quote)", (MARK, row))
    _scrub_across_phrases(db, purged)
    for table, columns in _scrubbed_columns(db):
        values = ", ".join(f"\"{it}\" = scrubbed('{table}', '{it}', \"{it}\")" for it in columns)
        db.execute(f"UPDATE OR REPLACE {table} SET {values} WHERE {_holding(table, columns)}")
    # Nothing is left of these but the mark, which they would have forgotten everywhere.
    db.execute("DELETE FROM forgotten_phrases WHERE trim(text, ' .!?') = ?", (MARK,))
    for tree in trees:
        history.retrace(db, tree)
    return trees


def _scrub_across_phrases(db: Database, purged: Purged) -> None:
    """A forgotten passage is stored sentence by sentence, and the text may run from one into the next."""
    for (forgetting,) in db.execute("SELECT id FROM forgettings").fetchall():
        query = "SELECT rowid, text FROM forgotten_phrases WHERE forgetting = ? ORDER BY rowid"
        phrases = db.execute(query, (forgetting,)).fetchall()
        joined = "\n".join(text.replace("\n", " ") for _, text in phrases)
        scrubbed = purged.scrub(joined, lambda found: "\n".join(MARK for _ in found.split("\n")))
        if scrubbed != joined:
            rows = zip(scrubbed.split("\n"), (row for row, _ in phrases), strict=True)
            db.executemany("UPDATE forgotten_phrases SET text = ? WHERE rowid = ?", rows)


def _overlapping_quotes(db: Database, purged: Purged) -> list[tuple[int, str, str]]:
    """A quote may be only a piece of the text, or end in the middle of it."""
    _teach(db, purged)
    cited = db.execute(
        "SELECT line_sources.rowid, tree, line, quote, text FROM line_sources JOIN messages ON seq = message"
        " WHERE holds(quote) OR holds(text)"
    )
    return [
        (row, tree, line)
        for row, tree, line, quote, said in cited.fetchall()
        if purged.is_in(quote) or (fold(quote) in fold(said) and fold(quote) not in fold(purged.scrub(said)))
    ]


def _scrubbed_columns(db: Database) -> Iterator[tuple[str, list[str]]]:
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'").fetchall()
    for (table,) in tables:
        texts = db.execute("SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', '')", (table,)).fetchall()
        if table not in _UNTOUCHED and (columns := [name for (name,) in texts if not _is_own(table, name)]):
            yield table, columns


def _is_own(table: str, column: str) -> bool:
    # A message's id is the host's.
    return (column in _OWN or column.endswith("_at")) and (table, column) != ("messages", "id")


def _holding(table: str, columns: list[str]) -> str:
    any_column = " OR ".join(f'holds("{column}")' for column in columns)
    return f"{_ONLY_WHERE.get(table, 'true')} AND ({any_column})"


def _teach(db: Database, purged: Purged) -> None:
    db.create_function("holds", 1, lambda value: isinstance(value, str) and purged.is_in(value))
