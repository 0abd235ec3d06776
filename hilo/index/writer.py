"""Putting notes into the tables of a snapshot that is being staged, or of one in memory."""

import re
import sqlite3
import time
from array import array
from collections.abc import Collection, Mapping
from functools import lru_cache
from itertools import groupby

from hilo.errors import HiloError
from hilo.index.passages import Passage, passages, without_comments
from hilo.index.snapshot import ASKS, CONTINUES_TURN, LEAD, ONLY_ASKS, OPENS_SECTION, PLACE_BITS, SCHEMA, SIGNPOST
from hilo.index.turns import continuations
from hilo.index.vectors import digest, drop_between
from hilo.memory.projects.labels import LineLabels, labels_by_line
from hilo.memory.tree import Tree
from hilo.text.lines import plain
from hilo.text.sentences import typed_sentences
from hilo.text.tokens import stems

_FILE_CLOCK_TICK = 0.01
_BEFORE_SUBJECT = re.compile(r"[0-9 ]*(?:(?:an?|the|my|our) +)?")  # a date or a number in a list, and an article
_QUESTION_MARK = re.compile(r"\?(?!\w)|？")  # not the one in a URL


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(SCHEMA)
    return db


def update_notes(db: sqlite3.Connection, tree: Tree, paths: Collection[str], marks: Mapping[str, str]) -> None:
    """Store these notes as they are now. A path that is not in `marks` was deleted, and is removed."""
    if not paths:
        return
    wait_for_file_clock()
    stored, added = dict(db.execute("SELECT path, digest FROM notes")), []
    for path in sorted(paths):
        if path not in marks:
            _remove_note(db, path)
            continue
        text, problem = read_note(tree, path)
        if path in stored and stored[path] == digest(text):
            db.execute("UPDATE notes SET mark = ?, problem = ? WHERE path = ?", (marks[path], problem, path))
            continue
        if path in stored:
            _remove_note(db, path)
        added.append(_add_note(db, path, text, marks[path], problem))
    if added:
        _index_words(db, added[0])


def add_texts(db: sqlite3.Connection, notes: Mapping[str, str]) -> None:
    """Fill an empty database with notes that are not on disk."""
    for path, text in notes.items():
        _add_note(db, path, plain(text), "", None)
    _index_words(db, 0)


def wait_for_file_clock() -> None:
    """Two writes in one tick of the file clock can leave the same change mark. Any write after this gets a new one."""
    time.sleep(_FILE_CLOCK_TICK)


def read_note(tree: Tree, path: str) -> tuple[str, str | None]:
    """The note's text, and the reason if it could not be read."""
    try:
        return tree.read(path) or "", None
    except HiloError as error:
        return "", str(error)


def _add_note(db: sqlite3.Connection, path: str, text: str, mark: str, problem: str | None) -> int:
    """Store a note and return its id, which is above every other."""
    found = passages(path, text)
    row = (path, mark, digest(text), problem, _outline(found))
    note_id = db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid or 0
    rows = [
        (number, it.start_line, it.end_line, it.text, it.heading, it.in_conflict, _stems(path, it))
        for number, it in enumerate(found, note_id << PLACE_BITS)
    ]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    _add_labels(db, note_id << PLACE_BITS, found, labels_by_line(path, text))
    return note_id


def _add_labels(db: sqlite3.Connection, first_id: int, found: list[Passage], labels: LineLabels) -> None:
    for label, run in groupby(labels.at(passage.start_line) for passage in found):
        size = len(list(run))
        if any(label):
            db.execute("INSERT INTO labels VALUES (?, ?, ?, ?, ?)", (first_id, size, *label))
        first_id += size


def _index_words(db: sqlite3.Connection, from_note: int) -> None:
    sql = "INSERT INTO words (rowid, stems) SELECT id, stems FROM passages WHERE id >= ?"
    db.execute(sql, (from_note << PLACE_BITS,))


def _remove_note(db: sqlite3.Connection, path: str) -> None:
    (note_id,) = db.execute("SELECT id FROM notes WHERE path = ?", (path,)).fetchone()
    db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
    ids = (note_id << PLACE_BITS, (note_id + 1) << PLACE_BITS)
    # Words go first: the full-text index reads what to delete from passages.
    db.execute("DELETE FROM words WHERE rowid >= ? AND rowid < ?", ids)
    db.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", ids)
    db.execute("DELETE FROM labels WHERE id >= ? AND id < ?", ids)
    drop_between(db, *ids)


def _outline(found: list[Passage]) -> bytes:
    outline, heading = array("i"), None
    for passage, continues in zip(found, continuations(found), strict=True):
        flags = SIGNPOST * passage.signpost + OPENS_SECTION * (passage.heading != heading) + CONTINUES_TURN * continues
        if ("?" in passage.text or "？" in passage.text) and _QUESTION_MARK.search(passage.text):
            # "I moved to Oslo. Any tips?" states something too.
            flags += ASKS + ONLY_ASKS * all(it.rstrip().endswith(("?", "？")) for it in typed_sentences(passage.text))
        outline.extend((len(passage.text), passage.date.toordinal() if passage.date else 0, flags))
        heading = passage.heading
    return outline.tobytes()


def _stems(path: str, passage: Passage) -> str:
    said = stems(without_comments(passage.text))
    lead = _BEFORE_SUBJECT.sub("", said, count=1).partition(" ")[0]
    return f"{said} {LEAD}{lead} {_title_stems(path, passage.heading)}"


@lru_cache(maxsize=64)
def _title_stems(path: str, heading: str) -> str:
    """The stems of a passage's headings and path. Words of the path that repeat the headings count once."""
    name = re.sub(r"^@root/|\.\w+$", "", path)
    titled, named = stems(heading).split(), stems(name).split()
    return " ".join(titled + [word for word in named if word not in titled])
