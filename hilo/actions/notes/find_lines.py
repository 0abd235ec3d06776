"""Finding lines again that were shown a while ago, and may have moved since."""

from collections.abc import Iterator
from dataclasses import dataclass

from hilo.actions.notes.read import Excerpt, read_note
from hilo.errors import HiloError
from hilo.home import database
from hilo.memory import memories, revisions
from hilo.memory.history import origins
from hilo.memory.references import Located, NoSuchNoteError, line_range
from hilo.memory.view import View


@dataclass(frozen=True)
class FoundLines:
    note: Excerpt  # all of it
    first: int
    last: int
    # What an edit of these lines acts on. For all of a memory's text, that is the memory.
    target: Located

    @property
    def text(self) -> str:
        return "\n".join(self.note.text.split("\n")[self.first - 1 : self.last])


def find_lines(view: View, path: str, first: int, last: int, digest: int | None) -> FoundLines:
    """With the `origins.digest` of the first line, that line is looked for in its note, and then in the others."""
    if digest is None:
        return _found(view, read_note(view, path), first, last)
    for candidate in _candidates(view, path, digest):
        try:
            note = read_note(view, candidate)
        except NoSuchNoteError:
            continue
        numbers = [number for number, line in enumerate(note.text.split("\n"), 1) if origins.digest(line) == digest]
        if numbers:
            start = min(numbers, key=lambda number: abs(number - first))
            return _found(view, note, start, start + last - first)
    raise HiloError(f"That line of {path} has been changed or removed since.", "Search for its subject.")


def _candidates(view: View, path: str, digest: int) -> Iterator[str]:
    yield path
    with database.connect(view.home) as db:
        revisions.note_hand_edits(view.home, db, view.tree)
        elsewhere = origins.notes_with_digest(db, view.tree.id, digest)
    yield from elsewhere


def _found(view: View, note: Excerpt, first: int, last: int) -> FoundLines:
    first, last = line_range(note.path, note.total_lines, first, last)
    if (memory := memories.parse(note.text)) and memory.text:
        start, end = memory.header_lines + 1, memory.header_lines + 1 + memory.text.count("\n")
        if first < start or (first == start and last >= end):
            return FoundLines(note, start, end, Located(view, note.path))
    return FoundLines(note, first, last, Located(view, note.path, first, last))
