"""The links between notes."""

import os
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from hilo.memory.paths import folded, is_markdown
from hilo.memory.tree import ROOT_NOTES, ROOT_PREFIX, Tree
from hilo.text.link_syntax import Link, links_in

_SUFFIXES = ("", ".md", ".markdown")


class Resolver:
    """Finds where links would lead if the tree held exactly these notes."""

    def __init__(self, tree: Tree, notes: Collection[str]) -> None:
        self._memory = os.path.normpath(tree.memory.absolute())
        at_root = [note for note in notes if note.removeprefix(ROOT_PREFIX) in ROOT_NOTES]
        self._files = {note: os.path.normpath(tree.file(note).absolute()) for note in at_root}
        self._by_file = {self.file(note): note for note in notes}

    def file(self, path: str) -> str:
        return self._files.get(path) or f"{self._memory}/{path}"

    def place(self, path: str, link: Link) -> str:
        """The file that a link names, taken as a path relative to the note at `path`."""
        return os.path.normpath(f"{self.file(path).rpartition('/')[0]}/{link.target}")

    def note(self, path: str, link: Link) -> str | None:
        """The note that a link leads to.

        A wiki link is tried as a path from memory/, then from its own note, then as the end of the shortest path.
        """
        if not link.is_wiki or link.target.startswith(("./", "../")):
            return self._at(self.place(path, link))
        name = link.target.removeprefix("/")
        return self._at(f"{self._memory}/{name}") or self._at(self.place(path, link)) or self._ending_in(name)

    def linked(self, path: str, text: str) -> set[str]:
        """The other notes that a text at this path links to."""
        return {note for link in links_in(text) if (note := self.note(path, link)) and note != path}

    def namesakes(self, note: str) -> list[str]:
        """The other notes of that name, in any folder, letter case or suffix."""
        stem = folded(note.rpartition("/")[2]).rpartition(".")[0]
        return [it for suffix in _SUFFIXES for it in self._by_name.get(stem + suffix, ()) if it != note]

    def is_broken(self, path: str, link: Link) -> bool:
        if self.note(path, link) or (not is_markdown(link.target) and os.path.lexists(self.place(path, link))):
            return False
        if link.is_wiki:
            return folded(link.target.rpartition("/")[2]) not in self._attachments
        place = self.place(path, link)
        return place.startswith(f"{self._memory}/") or not os.path.lexists(place)

    def _at(self, file: str) -> str | None:
        for suffix in _SUFFIXES:
            if note := self._by_file.get(file + suffix):
                return note
        return next(filter(None, (self._by_folded_file.get(folded(file) + suffix) for suffix in _SUFFIXES)), None)

    def _ending_in(self, name: str) -> str | None:
        endings = tuple(f"/{folded(name)}{suffix}" for suffix in _SUFFIXES)
        alike = (it for ending in endings for it in self._by_name.get(ending.rpartition("/")[2], ()))
        fitting = [note for note in alike if f"/{folded(note)}".endswith(endings)]
        return min(fitting, key=lambda note: (note.count("/"), note), default=None)

    @cached_property
    def _by_folded_file(self) -> dict[str, str]:
        return {folded(file): note for file, note in sorted(self._by_file.items())}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        notes = defaultdict(list)
        for note in self._by_file.values():
            notes[folded(note.rpartition("/")[2])].append(note)
        return notes

    @cached_property
    def _attachments(self) -> set[str]:
        return {folded(name) for _, _, names in os.walk(self._memory) for name in names if not is_markdown(name)}


def linked_notes(tree: Tree, path: str, text: str, notes: Collection[str]) -> set[str]:
    return Resolver(tree, {*notes, path}).linked(path, text)


def broken_links(tree: Tree, path: str, text: str, notes: Collection[str]) -> list[str]:
    """The targets in one note that lead nowhere, if the tree held exactly these notes."""
    resolver = Resolver(tree, notes)

    def is_folder(link: Link) -> bool:
        return any(resolver.file(note).startswith(f"{resolver.place(path, link)}/") for note in notes)

    return [link.target for link in links_in(text) if resolver.is_broken(path, link) and not is_folder(link)]
