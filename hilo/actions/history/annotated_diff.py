"""A revision's diff, with the source of each line that it added."""

import re
from dataclasses import dataclass
from sqlite3 import Row

from hilo.actions.history import log
from hilo.actions.history.log import NoteChange
from hilo.home import database
from hilo.memory.agent import Agent
from hilo.memory.changes import CLASSIFY, FORGET, UNDO, UNFORGET
from hilo.memory.forgotten import Forgotten
from hilo.memory.history import ledger, origins
from hilo.memory.paths import is_contents_page
from hilo.text.link_syntax import links_in

MOVED = "moved"
# These write no words of their own.
_TAKEN_OVER = {UNDO: "restored", UNFORGET: "restored", FORGET: "cut", CLASSIFY: "link mended"}
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_NO_STATEMENT = re.compile(r"\W*$|\s*#{1,6}\s|\s*<!--")


@dataclass(frozen=True)
class Line:
    sign: str  # +, -, a space, or @ for a gap
    text: str
    number: int | None = None  # in the note afterwards
    source: str | None = None
    quote: str | None = None
    conversation: str | None = None
    said_at: str | None = None


@dataclass(frozen=True)
class AnnotatedNote:
    note: NoteChange
    tree_id: str
    lines: list[Line]


def annotated(agent: Agent, revision: int) -> list[AnnotatedNote]:
    with database.connect(agent.home) as db:
        changes = ledger.changes_of(db, revision)
        (author,) = db.execute("SELECT author FROM revisions WHERE id = ?", (revision,)).fetchone()
        rows = db.execute(
            "SELECT tree, path, line, line_sources.role, quote, message, conversation, at FROM line_sources"
            " LEFT JOIN messages ON seq = message WHERE revision = ?",
            (revision,),
        )
        cited: dict[tuple[str, str, str], Row] = {
            (row["tree"], row["path"], origins.wording(row["line"])): row for row in rows
        }
        forgotten = Forgotten.load(db, agent.tree.id, *(change.tree for change in changes))
    moved = {origins.wording(line) for change in changes for line in origins.difference(change)[0]}

    def added(tree: str, path: str, text: str, number: int) -> Line:
        if row := cited.get((tree, path, origins.wording(text))):
            quote = forgotten.masked(row["quote"], row["message"])
            return Line("+", text, number, origins.source_by(row["role"]), quote, row["conversation"], row["at"])
        source = MOVED if origins.wording(text) in moved else _TAKEN_OVER.get(author) or origins.source_by(author)
        needs_none = _NO_STATEMENT.match(text) or (is_contents_page(path) and links_in(text))
        return Line("+", text, number, None if needs_none else source)

    notes = []
    for change in sorted(changes, key=lambda it: is_contents_page(it.path)):
        note, lines, number = log.described(change), list[Line](), 0
        for line in (note.diff or "").split("\n")[2:]:
            if hunk := _HUNK.match(line):
                number = int(hunk[1])
                lines += [Line("@", "")] if lines or number > 1 else []
            elif line[:1] in ("-", "\\"):
                lines.append(Line(line[0], line[1:]))
            else:
                lines.append(
                    added(change.tree, change.path, line[1:], number)
                    if line[:1] == "+"
                    else Line(" ", line[1:], number)
                )
                number += 1
        notes.append(AnnotatedNote(note, change.tree, lines))
    return notes
