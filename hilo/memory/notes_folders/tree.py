"""A notes folder as a tree. Its settings and its index lie in the home, and nothing is ever written among its notes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from hilo.errors import HiloError
from hilo.home.settings_file import load
from hilo.memory import paths, scopes
from hilo.memory.folders import NotesUnavailableError, identity_of
from hilo.memory.notes_folders.exclusions import Visit
from hilo.memory.notes_folders.settings import FILE_NAME, PURGES_FILE_NAME, FolderSettings
from hilo.memory.notes_folders.walk import TooLargeError, Walk
from hilo.memory.tree import NOTES_FOLDERS, Listing, Tree, change_mark

if TYPE_CHECKING:
    from hilo.memory.purged import Purged

MAX_BYTES = 300_000_000
_DATALESS = 0x4000_0000  # macOS's SF_DATALESS. Reading such a file would download it, or fail.


@dataclass(frozen=True, kw_only=True)
class NotesFolder(Tree):
    """`root` is `agents/AGENT/notes-folders/NAME`. Its notes' paths start with NAME, since all share one label."""

    settings: FolderSettings

    @classmethod
    def load(cls, root: Path, cleared_findings: frozenset[str] = frozenset()) -> "NotesFolder":
        if not (settings := load(FolderSettings, root / FILE_NAME)).path:
            raise HiloError(f"{root / FILE_NAME} has no path.", "Write `path: /where/the/notes/lie` in it.")
        return cls(root, cleared_findings, settings=settings)

    @cached_property
    def name(self) -> str:
        return self.root.name

    @property
    def scope(self) -> scopes.Scope:
        return "folder"

    @property
    def project(self) -> int | None:
        return self.settings.project

    @property
    def remote_embedder(self) -> str | None:
        return self.settings.embedder

    @cached_property
    def memory(self) -> Path:
        return Path(self.settings.path)

    @property
    def runtime(self) -> Path:
        return self.root.parent.parent / "runtime" / NOTES_FOLDERS / self.name

    @property
    def purges_file(self) -> Path:
        return self.root / PURGES_FILE_NAME

    def file(self, path: str) -> Path:
        name, *parts = paths.checked(path).split("/")
        if name != self.name:
            raise paths.UnsafePathError(path, f"is not in the notes folder {self.name}")
        return self._below(self.memory, parts, path)

    def path_of(self, file: Path) -> str | None:
        """The path by which a file on disk would go here, or None if it lies outside."""
        return f"{self.name}/{file.relative_to(self.memory)}" if self.memory in file.parents else None

    def list(self, known: Iterable[str] = ()) -> Listing:
        listing = self.list_all()
        return self._without_purged_names(listing) if self._stored_purges() else listing

    def list_all(self) -> Listing:
        """Like `list`, with any notes that have a purged text in their paths."""
        walk, listing, size = self._walk(), Listing(), 0
        # A purge changes every mark, so that no process goes on using what it read before.
        ending = f":{crc32(stored):x}" if (stored := self._stored_purges()) else ""
        evicted = [f"{self.name}/{path}" for path in walk.evicted]
        for within, entry in walk.notes.items():
            try:
                path, status = _checked(f"{self.name}/{within}"), entry.stat()
            except paths.UnsafePathError as error:
                listing.skipped.append(f"{error.cause} Rename it to have it read.")
            except OSError:
                continue  # deleted while we were listing
            else:
                if _is_evicted(status):
                    evicted.append(path)
                else:
                    listing.notes[path], size = change_mark(status) + ending, size + status.st_size
        if size > MAX_BYTES:
            raise TooLargeError(self.memory, f"{MAX_BYTES:,} bytes of notes")
        self._note_what_is_away(listing, walk, evicted)
        links = (f"{self.name}/{path}" for path in sorted(walk.links))
        listing.skipped.extend(f"{it} is a link that leads out of the folder, so it is not followed." for it in links)
        return listing

    def visit_folders(self, visit: Visit) -> None:
        visit(str(self.root))
        self._walk(visit)

    def masked(self, text: str) -> str:
        # Purged text goes first, since it would no longer be known with a credential in it masked.
        return super().masked(self.without_purged(text))

    def without_purged(self, text: str) -> str:
        if not (purged := self._purged()):
            return text
        from hilo.memory.notes_folders.purges import hidden

        return hidden(text, purged)

    def _may_be_away(self) -> bool:
        return identity_of(self.memory) != self.settings.identity

    def _walk(self, visit: Visit = lambda folder: None) -> Walk:
        try:
            walk = Walk(self.memory, self.settings.exclude, visit)
        except OSError as error:
            is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
            reason = "the folder is missing" if is_missing else f"the folder cannot be read ({error.strerror})"
            raise self._unavailable(reason, "Mount its disk" if is_missing else "Check its permissions") from None
        is_bare = not (walk.notes or walk.evicted or walk.excluded)
        if is_bare and self.settings.identity not in (None, identity_of(self.memory)):
            raise self._unavailable("an empty folder stands where they were", "Mount its disk")
        return walk

    def _unavailable(self, reason: str, remedy: str) -> NotesUnavailableError:
        return NotesUnavailableError(self.memory, reason, f"{remedy}, or run `hilo source pause {self.name}`.")

    def _note_what_is_away(self, listing: Listing, walk: Walk, evicted: Iterable[str]) -> None:
        away = dict.fromkeys(sorted(evicted), "it is in the cloud and not on this disk. Download it.")
        away |= {f"{self.name}/{it}": f"{why}. Check its permissions." for it, why in sorted(walk.closed.items())}
        for mount in self.settings.mounts:
            is_bare = not any(path.startswith(mount) for path in walk.notes)
            if is_bare and (self.memory / mount).is_dir() and not os.path.ismount(self.memory / mount):
                away[f"{self.name}/{mount}"] = "its disk is not mounted. Mount it, or remove the empty folder."
        listing.away.update(away)
        listing.problems.extend(f"{path} is unavailable: {why}" for path, why in away.items())

    def _without_purged_names(self, listing: Listing) -> Listing:
        """An index holds its notes' paths, so a note that is named after a purged text is left out whole."""
        purged = self._purged()
        if purged and purged.has_letters_in("\n".join(listing.notes)):
            for path in [it for it in listing.notes if purged.is_in(it)]:
                del listing.notes[path]
                listing.skipped.append(f"{path} has a purged text in its path. Rename it to have it read.")
        for messages in (listing.problems, listing.skipped):
            messages[:] = map(self.without_purged, messages)
        return listing

    def _stored_purges(self) -> bytes:
        try:
            return self.purges_file.read_bytes()
        except FileNotFoundError:
            return b""

    def _purged(self) -> "Purged | None":
        if not (stored := self._stored_purges()):
            return None
        from hilo.memory.notes_folders.purges import parsed

        try:
            return parsed(stored)
        except (ValueError, TypeError):
            reason, command = f"{self.purges_file} is damaged", f"hilo source add notes {self.memory}"
            raise NotesUnavailableError(self.memory, reason, f"`{command}` writes it again.") from None


def load_all(agent: Tree) -> tuple[list[NotesFolder], list[HiloError]]:
    """An agent's notes folders, paused ones too, and why the settings of any others do not load."""
    found, problems = [], []
    for file in sorted(agent.root.glob(f"{NOTES_FOLDERS}/*/{FILE_NAME}")):
        try:
            found.append(NotesFolder.load(file.parent, agent.cleared_findings))
        except HiloError as error:
            problems.append(error)
    return found, problems


def _checked(path: str) -> str:
    """A walk's paths have no empty, hidden or `..` parts, and the full check would take a third of a listing's time."""
    is_plain = path.isprintable() and "\\" not in path and len(path.encode()) <= paths.MAX_NAME_BYTES
    return path if is_plain else paths.checked(path)


def _is_evicted(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_flags", 0) & _DATALESS)
