"""Finding what a reference means: a path with or without lines, or a memory's id, wherever its text has gone."""

import os
import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from hilo.errors import HiloError, UsageError
from hilo.home import database
from hilo.memory import memories, paths, revisions, scopes
from hilo.memory.history import forgettings, heirs, origins
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.text.patterns import regex

if TYPE_CHECKING:
    from hilo.memory.notes_folders.tree import NotesFolder

_PLACE = regex(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


@dataclass(frozen=True)
class Located:
    view: View  # acting on the tree that holds the note
    path: str
    start_line: int | None = None
    end_line: int | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.start_line}-{self.end_line}" if self.start_line is not None else self.path


class GoneError(HiloError):
    """A memory that history knows and no note holds."""

    def __init__(self, last_seen: Located, memory_id: str, revision: int, forgetting: int | None) -> None:
        if forgetting:
            super().__init__(f"{memory_id} was forgotten.", f"Its owner can restore it: `hilo unforget {memory_id}`.")
        else:
            super().__init__(f"{memory_id} was removed in revision {revision}.", f"See `hilo diff {revision}`.")
        self.last_seen, self.forgetting = last_seen, forgetting


class NoSuchNoteError(HiloError):
    def __init__(self, path: str, similar: list[str]) -> None:
        next_step = f"Did you mean {similar[0]}?" if similar else "Search for its subject."
        super().__init__(f"There is no note {path}.", next_step)


class InNotesFolderError(HiloError):
    """The reference means a note that can only be read."""

    def __init__(self, folder: "NotesFolder", path: str, first: int | None, last: int | None) -> None:
        super().__init__(
            f"{scopes.labelled('folder', path)} is in a notes folder, which Hilo never changes and has no history of.",
            f"Its owner can edit {folder.file(path)}{f':{first}' if first else ''}.",
        )
        self.folder, self.path, self.lines = folder, path, (first, last)


def parse_place(place: str) -> tuple[str, int | None, int | None]:
    """Split `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`, as search results cite them."""
    match = _PLACE.fullmatch(place)
    return (match[1], int(match[2]), int(match[3] or match[2])) if match else (place, None, None)


def locate(view: View, reference: str, tree: str | None = None) -> Located:
    """Resolve a reference. With no tree named, the agent's own is tried first, then the shared ones.

    A note of a notes folder raises InNotesFolderError, so whatever would change a note needs no check of its own.
    """
    scope, rest = scopes.unlabelled(reference.strip(), tree)
    named = tree is not None or rest != reference.strip()
    path, first, last = parse_place(rest)
    if (on_disk := path_in_notes_folder(view, path)) or scope == "folder":
        raise InNotesFolderError(*_in_notes_folder(view, on_disk or path), first, last)
    candidates = [view.within(it) for it in ([scope] if named else view.trees)]
    if not memories.as_id(path):
        for candidate in candidates:
            if paths.is_markdown(path) and any(candidate.tree.file(it).is_file() for it in spellings(path)):
                return Located(candidate, path, first, last)
    # A memory's old path resolves as its id does.
    if memory_id := memories.as_id(PurePosixPath(path).stem):
        for candidate in candidates:
            if found := _by_id(candidate, memory_id):
                return found if first is None or found.start_line else Located(candidate, found.path, first, last)
        if memories.as_id(path):
            raise HiloError(f"There is no memory {memory_id}.", "Search for its subject, or list the recent ones.")
    if not named and view.folder_of(path):
        raise InNotesFolderError(*_in_notes_folder(view, path), first, last)
    return Located(candidates[0], path, first, last)


def spellings(path: str) -> tuple[str, str]:
    """The path as given, and without the leading `memory/` that the links of a root MEMORY.md have."""
    return (path := paths.checked(path)), path.removeprefix("memory/")


def names_a_note(tree: Tree, path: str) -> bool:
    """Whether a target is a path. One with a space may be words that end in a file name, so the disk decides."""
    if not paths.is_markdown(path) or " " not in path:
        return paths.is_markdown(path)
    try:
        return any(os.path.lexists(tree.file(it)) for it in spellings(path))
    except paths.UnsafePathError:
        return False


def existing_note(tree: Tree, path: str) -> tuple[str, str]:
    """A note's path as the tree spells it, and its text. Raises if there is no such note."""
    for spelling in spellings(path):
        if paths.is_markdown(spelling) and (text := tree.read(spelling)) is not None:
            return spelling, text
    path = paths.checked(path)
    raise NoSuchNoteError(path, get_close_matches(path, tree.list().notes, n=1))


def line_range(path: str, total: int, start_line: int | None, end_line: int | None) -> tuple[int, int]:
    first, last = 1 if start_line is None else start_line, total if end_line is None else end_line
    if not 1 <= first <= min(last, total):
        raise UsageError(f"{path} has no such lines.", f"Its lines are 1-{total}.")
    return first, min(last, total)


def path_in_notes_folder(view: View, file: str) -> str | None:
    """The path of a note that is named by its place on disk, as Hilo's own messages name it."""
    if not file.startswith("/"):
        return None
    # An inner folder comes first, since the outer one excludes it.
    folders = sorted(view.notes_folders, key=lambda it: it.memory, reverse=True)
    return next(filter(None, (it.path_of(Path(file)) for it in folders)), None)


def _in_notes_folder(view: View, path: str) -> tuple["NotesFolder", str]:
    """The folder, and the path as it is spelled there. Only what is listed is found, so exclusions hold here too."""
    if not (folder := view.folder_of(path := paths.checked(path))):
        if not view.notes_folders:
            raise scopes.UnavailableError("folder")
        names = " or ".join(f"{it.name}/" for it in view.notes_folders)
        raise HiloError(f"There is no note {scopes.labelled('folder', path)}.", f"Such a path starts with {names}.")
    listing = folder.list()
    path = paths.spelled_as_in(path, {*listing.notes, *listing.away})
    if not listing.within_reach({path}):
        raise HiloError(f"{folder.file(path)} is unavailable.", "Download it, or mount its disk.")
    if path not in listing.notes:
        similar = [scopes.labelled("folder", it) for it in get_close_matches(path, listing.notes, n=1)]
        raise NoSuchNoteError(scopes.labelled("folder", path), similar)
    return folder, path


def _by_id(view: View, memory_id: str) -> Located | None:
    tree = view.tree
    with database.connect(view.home) as db:
        revisions.note_hand_edits(view.home, db, tree)
        for path in tree.list().notes:
            if PurePosixPath(path).stem.lower() == memory_id:
                return Located(view, path)
        if not (place := origins.last_place(db, tree.id, memories.id_line(memory_id))):
            return None
        path, revision = place
        if revision is None:
            return Located(view, path)
        fates = heirs.of_memory(db, tree, path, revision)
        if not (living := [fate for fate in fates if not isinstance(fate, int)]):
            ended = max((fate for fate in fates if isinstance(fate, int)), default=revision)
            raise GoneError(Located(view, path), memory_id, ended, forgettings.made_by(db, ended))
    numbers = {number for note, number in living if note == living[0][0]}
    # Other facts may stand between its lines, and must not be taken for part of it.
    last = next(number for number in sorted(numbers) if number + 1 not in numbers)
    return Located(view, living[0][0], min(numbers), last)
