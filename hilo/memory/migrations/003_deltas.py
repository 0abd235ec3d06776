"""History's texts move to `note_texts`, where each is kept once, and most as a delta from an earlier one.

The encoding is a copy of `hilo.memory.texts` and `hilo.text.deltas`, so that this stays the same when they change.
"""

import hashlib
import json
from sqlite3 import Connection

_STRIDE = 16
_BLOCK = 32
_TABLES = (
    "ALTER TABLE revision_files RENAME TO whole_files",
    """CREATE TABLE note_texts (
    id INTEGER PRIMARY KEY,
    tree TEXT NOT NULL,
    digest BLOB NOT NULL,
    -- The text from which body is a delta; NULL if body is the text itself.
    base INTEGER,
    generation INTEGER NOT NULL,
    -- Text is exact (BOM and line ends kept) except that credentials are masked.
    body TEXT NOT NULL
)""",
    "CREATE INDEX note_texts_by_digest ON note_texts (digest)",
    "CREATE INDEX note_texts_by_base ON note_texts (base)",
    """CREATE TABLE revision_files (
    revision INTEGER NOT NULL REFERENCES revisions ON DELETE CASCADE,
    tree TEXT NOT NULL,
    path TEXT NOT NULL,
    -- These are ids in note_texts. NULL means no file.
    before INTEGER,
    after INTEGER,
    PRIMARY KEY (revision, tree, path)
)""",
)
_CHAIN = """WITH RECURSIVE chain AS (
    SELECT id, base, generation, body FROM note_texts WHERE id = ?
    UNION ALL SELECT it.id, it.base, it.generation, it.body FROM note_texts it JOIN chain ON it.id = chain.base
) SELECT id, generation, body FROM chain"""
# A revision's deleted notes come first, so that a note that was moved finds its text under the old path.
_NOTES = "SELECT rowid, revision, tree, path FROM whole_files WHERE revision = ? ORDER BY after IS NOT NULL, rowid"


def migrate(db: Connection) -> None:
    """One note's texts are in memory at a time."""
    for statement in _TABLES:
        db.execute(statement)
    last_by_name: dict[tuple[str, str], int | None] = {}
    for (number,) in db.execute("SELECT DISTINCT revision FROM whole_files ORDER BY 1").fetchall():
        gone: dict[str, int | None] = {}
        for row, revision, tree, path in db.execute(_NOTES, (number,)).fetchall():
            old, new = db.execute("SELECT before, after FROM whole_files WHERE rowid = ?", (row,)).fetchone()
            name = (tree, path.rpartition("/")[2])
            before = _stored(db, tree, old, None)
            after = _stored(db, tree, new, before or last_by_name.get(name) or gone.get(tree))
            last_by_name[name] = after or before
            if after is None:
                gone[tree] = before
            db.execute("INSERT INTO revision_files VALUES (?, ?, ?, ?, ?)", (revision, tree, path, before, after))
    db.execute("DROP TABLE whole_files")
    db.execute("CREATE INDEX revision_files_by_note ON revision_files (tree, path, revision)")


def _stored(db: Connection, tree: str, text: str | None, parent: int | None) -> int | None:
    if text is None:
        return None
    digest = hashlib.sha256(text.encode()).digest()[:16]
    if known := db.execute("SELECT id FROM note_texts WHERE digest = ? AND tree = ?", (digest, tree)).fetchone():
        return int(known[0])
    base, generation, body = None, 0, text
    if parent:
        chain = sorted(map(tuple, db.execute(_CHAIN, (parent,))))
        following, reach = chain[-1][1] + 1, 1
        while following % (reach * _STRIDE) == 0:
            reach *= _STRIDE
        chain = [link for link in chain if link[1] <= following - reach]
        earlier = chain[0][2]
        for _, _, link in chain[1:]:
            earlier = _applied(earlier, link)
        if len(delta := _between(earlier, text)) < len(text):
            base, generation, body = chain[-1][0], following, delta
    row = (tree, digest, base, generation, body)
    return db.execute("INSERT INTO note_texts VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid


def _applied(base: str, delta: str) -> str:
    return "".join(part if isinstance(part, str) else base[part[0] : part[1]] for part in json.loads(delta))


def _between(base: str, text: str) -> str:
    head = _shared(base, 0, text, 0)
    tail = _shared(base[head:][::-1], 0, text[head:][::-1], 0)
    middle = _parts(base, text[head : len(text) - tail])
    parts = [head and [0, head], *middle, tail and [len(base) - tail, len(base)]]
    return json.dumps([part for part in parts if part], ensure_ascii=False, separators=(",", ":"))


def _parts(base: str, text: str) -> list[str | list[int]]:
    if len(text) < 4 * _BLOCK:
        return [text]
    blocks = {base[start : start + _BLOCK]: start for start in reversed(range(0, len(base), _BLOCK))}
    parts: list[str | list[int]] = []
    done = at = 0
    while at <= len(text) - _BLOCK:
        if (start := blocks.get(text[at : at + _BLOCK])) is None:
            at += 1
            continue
        length = _shared(base, start, text, at)
        while at > done and start and text[at - 1] == base[start - 1]:
            at, start, length = at - 1, start - 1, length + 1
        parts += [text[done:at], [start, start + length]]
        done = at = at + length
    return [*parts, text[done:]]


def _shared(base: str, start: int, text: str, at: int) -> int:
    """How many characters agree from those two places on."""
    most, length, step = min(len(base) - start, len(text) - at), 0, _BLOCK
    while step := min(step, most - length):
        if text.startswith(base[start + length : start + length + step], at + length):
            length, step = length + step, step * 2
        else:
            most, step = length + step - 1, step // 2
    return length
