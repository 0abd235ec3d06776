"""Putting notes into the tables of a snapshot that is being staged, or of one in memory."""

import hashlib
import re
import sqlite3
import time
from array import array
from collections.abc import Collection, Mapping
from functools import lru_cache

from hilo.errors import HiloError
from hilo.index.passages import Passage, passages, without_comments
from hilo.index.snapshot import ASKS, ENDS_ASKING, LEAD, OPENS_SECTION, PLACE_BITS, SCHEMA, SIGNPOST
from hilo.index.words import stems
from hilo.memory.tree import Tree

_FILE_CLOCK_TICK = 0.01
_QUESTION_MARK = re.compile(r"\?(?!\w)|？")  # not the one in a URL


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(SCHEMA)
    return db


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def update_notes(db: sqlite3.Connection, tree: Tree, paths: Collection[str], marks: Mapping[str, str]) -> None:
    """Store these notes as they are now, and remove those that have no mark."""
    if paths:
        # Two writes within one tick can leave the same mark. Whatever is written after this wait gets a new one.
        time.sleep(_FILE_CLOCK_TICK)
    for path in sorted(paths):
        if path not in marks:
            remove_note(db, path)
            continue
        try:
            put_note(db, path, tree.read(path) or "", marks[path])
        except HiloError as error:
            put_note(db, path, "", marks[path], problem=str(error))


def put_note(db: sqlite3.Connection, path: str, text: str, mark: str = "", problem: str | None = None) -> None:
    content = digest(text)
    same_text = "UPDATE notes SET mark = ?, problem = ? WHERE path = ? AND digest = ?"
    if db.execute(same_text, (mark, problem, path, content)).rowcount:
        return
    remove_note(db, path)
    found = passages(path, text)
    row = (path, mark, content, problem, _outline(found))
    note_id = db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
    numbered = list(enumerate(found, note_id << PLACE_BITS))
    db.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
        [(number, passage.start_line, passage.end_line, passage.text, passage.heading) for number, passage in numbered],
    )
    db.executemany(
        "INSERT INTO words (rowid, stems) VALUES (?, ?)",
        [(number, _stems(path, passage)) for number, passage in numbered],
    )


def remove_note(db: sqlite3.Connection, path: str) -> None:
    for (note_id,) in db.execute("SELECT id FROM notes WHERE path = ?", (path,)).fetchall():
        db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
        ids = (note_id << PLACE_BITS, (note_id + 1) << PLACE_BITS)
        for table in ("passages", "words", "vectors"):
            db.execute(f"DELETE FROM {table} WHERE rowid >= ? AND rowid < ?", ids)


def _outline(found: list[Passage]) -> bytes:
    outline, heading = array("i"), None
    for passage in found:
        flags = SIGNPOST * passage.signpost + OPENS_SECTION * (passage.heading != heading)
        if ("?" in passage.text or "？" in passage.text) and _QUESTION_MARK.search(passage.text):
            flags += ASKS + ENDS_ASKING * passage.text.endswith(("?", "？"))
        outline.extend((len(passage.text), passage.date.toordinal() if passage.date else 0, flags))
        heading = passage.heading
    return outline.tobytes()


def _stems(path: str, passage: Passage) -> str:
    said = stems(without_comments(passage.text))
    lead = said.lstrip("0123456789 ").partition(" ")[0]  # not its date or its number in a list
    return f"{said} {LEAD}{lead} {_title_stems(path, passage.heading)}"


@lru_cache(maxsize=64)
def _title_stems(path: str, heading: str) -> str:
    """A passage is also found by its headings and its note's path. A file name often repeats the title."""
    name = re.sub(r"^@root/|\.\w+$", "", path)
    titled, named = stems(heading).split(), stems(name).split()
    return " ".join(titled + [word for word in named if word not in titled])
