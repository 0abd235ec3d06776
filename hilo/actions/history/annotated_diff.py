"""A revision's diff, with the source of each line that it added."""

import re
from dataclasses import dataclass

from hilo.capture.evidence import evidence_for
from hilo.conversations.masking import Masking
from hilo.home import database
from hilo.home.shares import load_shares
from hilo.memory.agent import Agent
from hilo.memory.changes import CLASSIFY, FORGET, PROJECT, UNDO, UNFORGET
from hilo.memory.history import catalog, origins, versions
from hilo.memory.history.diffs import NoteChange, described
from hilo.memory.paths import is_contents_page
from hilo.text.link_syntax import links_in

MOVED = "moved"
# The label for a line added by an author that writes no words of its own.
_TAKEN_OVER = {UNDO: "restored", UNFORGET: "restored", FORGET: "cut", CLASSIFY: "link mended", PROJECT: "link mended"}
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
    speaker: str | None = None
    message_id: str | None = None

    @property
    def says_something(self) -> bool:
        """Whether the note has the line afterwards, and it is more than a blank, a heading or a comment."""
        return self.number is not None and not _NO_STATEMENT.match(self.text)


@dataclass(frozen=True)
class AnnotatedNote:
    note: NoteChange
    tree_id: str
    lines: list[Line]


def annotated(agent: Agent, revision: int, skip: int = 0, limit: int = -1) -> list[AnnotatedNote]:
    """`skip` and `limit` choose among the revision's notes."""
    with database.connect(agent.home) as db:
        changes = versions.changes_of(db, revision, skip=skip, limit=limit)
        author = catalog.get(db, revision).author
        # A line may have moved here from a note outside the choice.
        edits = versions.edits_of(db, revision) if skip or len(changes) == limit else changes
        cited = {(it.tree, it.path, origins.wording(it.line)): it for it in origins.cited_in(db, revision)}
        forgotten = Masking.load(db, agent.tree.id, *(change.tree for change in changes))
        shares = load_shares(agent.home)
        said = {it.message: evidence_for(db, agent, shares, it, 0, forgotten) for it in cited.values()}
    moved = {origins.wording(line) for change in edits for line in origins.difference(change)[0]}

    def added(tree: str, path: str, text: str, number: int) -> Line:
        if cite := cited.get((tree, path, origins.wording(text))):
            quote = forgotten.masked(cite.quote, cite.message)
            behind = (it.conversation, it.at, it.speaker, it.message_id) if (it := said[cite.message]) else ()
            return Line("+", text, number, origins.source_by(cite.role), quote, *behind)
        source = MOVED if origins.wording(text) in moved else _TAKEN_OVER.get(author) or origins.source_by(author)
        needs_none = _NO_STATEMENT.match(text) or (is_contents_page(path) and links_in(text))
        return Line("+", text, number, None if needs_none else source)

    notes = []
    for change in sorted(changes, key=lambda it: is_contents_page(it.path)):
        note, lines, number = described(change), list[Line](), 0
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
