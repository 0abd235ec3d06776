"""Putting notes into the tables of a snapshot that is being staged, or of one in memory."""

import sqlite3
import time
from collections.abc import Collection, Mapping
from contextlib import closing

from hilo.index.parsing import ParsedNote, parse, read_note
from hilo.index.snapshot import PLACE_BITS, SCHEMA, digest
from hilo.index.vectors import drop_between
from hilo.memory.tree import Tree
from hilo.text.lines import plain

_FILE_CLOCK_TICK = 0.01
_PASSAGE_COLUMNS = 7
_VALUES_AN_INSERT = 50 * _PASSAGE_COLUMNS
# Words are indexed for so many notes at a time, while the parsers go on with the next.
_NOTES_A_TURN = 500


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(SCHEMA)
    return db


def update_notes(db: sqlite3.Connection, tree: Tree, paths: Collection[str], marks: Mapping[str, str]) -> None:
    """Store these notes as they are now. A path that is not in `marks` was deleted, and is removed."""
    if not paths:
        return
    from hilo.index.parsers import parsed_notes

    wait_for_file_clock()
    stored, paths = dict(db.execute("SELECT path, digest FROM notes")), sorted(paths)
    with closing(parsed_notes(tree, [it for it in paths if it in marks and it not in stored])) as new_notes:
        added = []
        for path in paths:
            if path not in marks:
                _remove_note(db, path)
            elif note := _changed(db, tree, path, marks[path], stored[path]) if path in stored else next(new_notes):
                added.append(_add_note(db, path, marks[path], note))
            if len(added) == _NOTES_A_TURN:
                _index_words(db, added[0])
                added = []
    if added:
        _index_words(db, added[0])


def add_texts(db: sqlite3.Connection, notes: Mapping[str, str]) -> None:
    """Fill an empty database with notes that are not on disk."""
    for path, text in notes.items():
        _add_note(db, path, "", parse(path, plain(text)))
    _index_words(db, 0)


def wait_for_file_clock() -> None:
    """Two writes in one tick of the file clock can leave the same change mark. Any write after this gets a new one."""
    time.sleep(_FILE_CLOCK_TICK)


def _changed(db: sqlite3.Connection, tree: Tree, path: str, mark: str, stored_digest: bytes) -> ParsedNote | None:
    """Take a stored note out and return its new form. If its text is the same, it stays and gets the new mark."""
    text, problem = read_note(tree, path)
    if digest(text) == stored_digest:
        db.execute("UPDATE notes SET mark = ?, problem = ? WHERE path = ?", (mark, problem, path))
        return None
    _remove_note(db, path)
    return parse(path, text, problem)


def _add_note(db: sqlite3.Connection, path: str, mark: str, note: ParsedNote) -> int:
    """Store a note and return the id of its first passage, which is above every other."""
    row = (path, mark, note.digest, note.problem, note.outline)
    first_id = (db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0) << PLACE_BITS
    for start in range(0, len(note.passages), _VALUES_AN_INSERT):
        values = note.passages[start : start + _VALUES_AN_INSERT]
        rows = ", ".join(["(?1 + ?, ?, ?, ?, ?, ?, ?)"] * (len(values) // _PASSAGE_COLUMNS))
        db.execute(f"INSERT INTO passages VALUES {rows}", [first_id, *values])
    for place, *run in note.labels:
        db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", (first_id + place, *run))
    return first_id


def _index_words(db: sqlite3.Connection, first_id: int) -> None:
    db.execute("INSERT INTO words (rowid, stems) SELECT id, stems FROM passages WHERE id >= ?", (first_id,))


def _remove_note(db: sqlite3.Connection, path: str) -> None:
    (note_id,) = db.execute("SELECT id FROM notes WHERE path = ?", (path,)).fetchone()
    db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
    ids = (note_id << PLACE_BITS, (note_id + 1) << PLACE_BITS)
    # Words go first: the full-text index reads what to delete from passages.
    db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", ids)
    db.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", ids)
    db.execute("DELETE FROM labels WHERE id >= ? AND id < ?", ids)
    drop_between(db, *ids)
