"""A tree: a folder of markdown notes with its own derived index."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hilo.errors import HiloError
from hilo.memory import paths, scopes
from hilo.memory.folders import Folders, identity_of
from hilo.text.lines import plain

MAX_NOTE_BYTES = 5_000_000
CONTENTS_PAGE = "MEMORY.md"
PROFILE = "PROFILE.md"
# Notes that lie beside memory/. Each goes by its bare name, or under this prefix if memory/ has that name too.
ROOT_NOTES = (CONTENTS_PAGE, PROFILE)
ROOT_PREFIX = "@root/"
# In an agent's folder and in its runtime/: the settings and the indexes of its notes folders.
NOTES_FOLDERS = "notes-folders"


class UnreadableNoteError(HiloError):
    """One note cannot be used. Callers report it and go on with the others."""


@dataclass(frozen=True)
class Listing:
    """Every note with its `change_mark`, and a message for each file that had to be passed over."""

    notes: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    # Like `problems`, but meant, so that not every search repeats them.
    skipped: list[str] = field(default_factory=list)
    # Notes, and folders with a last `/`, that are out of reach for now. They are not searched, and not deleted.
    away: set[str] = field(default_factory=set)

    def within_reach(self, notes: set[str]) -> set[str]:
        folders = tuple(it for it in self.away if it.endswith("/"))
        return {it for it in notes - self.away if not it.startswith(folders)}


@dataclass(frozen=True)
class Tree:
    root: Path
    cleared_findings: frozenset[str] = frozenset()

    @cached_property
    def id(self) -> str:
        """The tree's folder within the home, such as `agents/scout`. The id survives moving the home."""
        return f"{self.root.parent.name}/{self.root.name}"

    @property
    def scope(self) -> scopes.Scope:
        return scopes.of_tree(self.root.parent.name)

    @property
    def project(self) -> int | None:
        """The id of the project that all of the notes belong to. None leaves that to each note's label."""
        return None

    @property
    def remote_embedder(self) -> str | None:
        """The embedder elsewhere that the owner has allowed for this tree in particular."""
        return None

    @cached_property
    def memory(self) -> Path:
        return self.root / "memory"

    @property
    def runtime(self) -> Path:
        return self.root / "runtime"

    @property
    def contents_at_root(self) -> bool:
        """Whether MEMORY.md lies beside memory/, so that its links start with that folder."""
        return self.root_note_path(CONTENTS_PAGE) == CONTENTS_PAGE and (self.root / CONTENTS_PAGE).is_file()

    def file(self, path: str) -> Path:
        """Where a note lies or would lie. Refuses whatever could lead out of the tree."""
        path = paths.checked(path)
        name = path.removeprefix(ROOT_PREFIX)
        at_root = name in ROOT_NOTES and path == self.root_note_path(name)
        # Only a new contents page belongs inside memory/.
        at_root = at_root and (path != CONTENTS_PAGE or os.path.lexists(self.root / name))
        return self._below(self.root, [name], path) if at_root else self._below(self.memory, path.split("/"), path)

    def root_note_path(self, name: str) -> str:
        return ROOT_PREFIX + name if os.path.lexists(self.memory / name) else name

    def list(self, known: Iterable[str] = ()) -> Listing:
        """List the notes. Raises if those last seen here, or those `known` to history, are out of reach."""
        listing, closed = Listing(), dict[str, str]()
        for path, entry in self._entries(listing, closed):
            try:
                paths.checked(path)
                listing.notes[path] = change_mark(entry.stat())
            except paths.UnsafePathError as error:
                listing.problems.append(f"{error.cause} Rename it to have it read.")
            except FileNotFoundError:
                continue  # deleted while we were listing
        Folders.load(self.runtime).check(self.memory, self._in_memory(listing.notes), self._in_memory(known), closed)
        return listing

    def take_stock(self, known: Iterable[str]) -> Listing:
        """Like `list`, and record the notes' folders for later listings. The caller holds the tree's lock."""
        listing = self.list(known)
        if (seen := Folders.seen(self.memory, self._in_memory(listing.notes))) != Folders.load(self.runtime):
            seen.store(self.runtime)
        return listing

    def visit_folders(self, visit: Callable[[str], None]) -> None:
        """Call `visit` with each folder on which the listing depends, before looking inside that folder."""
        visit(str(self.root))
        folders = [str(self.memory)] if self.memory.is_dir() else []
        while folders:
            visit(folder := folders.pop())
            with os.scandir(folder) as entries:
                folders += [each.path for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]

    def read_exact(self, path: str) -> str | None:
        """The note as it is on disk, BOM, line ends and credentials included; None if there is none."""
        file = self.file(path)
        try:
            if not stat.S_ISREG(file.stat().st_mode):
                raise UnreadableNoteError(f"{path} is not a file.", "Name a note.")
            with file.open("rb", buffering=0) as stream:
                if os.fstat(stream.fileno()).st_size > MAX_NOTE_BYTES:
                    raise UnreadableNoteError(f"{path} is above {MAX_NOTE_BYTES:,} bytes.", "Split it into notes.")
                text = stream.read().decode("utf-8")
        except (FileNotFoundError, NotADirectoryError):
            if file.is_relative_to(self.memory) and self._may_be_away():
                self.list()
            return None
        except UnicodeDecodeError:
            raise UnreadableNoteError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
        except OSError as error:
            raise UnreadableNoteError(f"Cannot read {path}: {error.strerror}.", "Check its permissions.") from None
        if "\0" in text:
            raise UnreadableNoteError(f"{path} holds NUL bytes, so it is not UTF-8 text.", "Save it as UTF-8.")
        return text

    def read(self, path: str) -> str | None:
        """The note as models, embedders and agents see it: plain LF text, credentials masked, same line numbers."""
        exact = self.read_exact(path)
        return None if exact is None else self.masked(plain(exact))

    def masked(self, text: str) -> str:
        from hilo.memory.credentials import redact

        return redact(text, self.cleared_findings)

    @staticmethod
    def _below(folder: Path, parts: Iterable[str], path: str) -> Path:
        file = str(folder)  # a Path for each step would take longer than reading the note
        for part in parts:
            if os.path.islink(file := f"{file}/{part}"):  # noqa: PTH114
                raise paths.UnsafePathError(path, "goes through a symbolic link")
        return Path(file)

    def _may_be_away(self) -> bool:
        identity = identity_of(self.memory)
        return identity is None or Folders.load(self.runtime).identity not in (None, identity)

    def _in_memory(self, notes: Iterable[str]) -> set[str]:
        beside = {ROOT_PREFIX + name for name in ROOT_NOTES}
        if self.root_note_path(PROFILE) == PROFILE:
            beside.add(PROFILE)
        if self.contents_at_root:
            beside.add(CONTENTS_PAGE)
        return set(notes) - beside

    def _entries(self, listing: Listing, closed: dict[str, str]) -> Iterator[tuple[str, os.DirEntry[str] | Path]]:
        for name in ROOT_NOTES:
            if (file := self.root / name).is_symlink():
                listing.problems.append(_link_problem(name))
            elif file.is_file():
                yield self.root_note_path(name), file
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                entries = [entry for entry in os.scandir(self.memory / folder) if not entry.name.startswith(".")]
            except FileNotFoundError:
                continue
            except OSError as error:
                listing.problems.append(f"Cannot read memory/{folder}: {error.strerror}. Check its permissions.")
                closed[folder] = f"the folder cannot be read ({error.strerror})"
                continue
            for entry in entries:
                if entry.is_symlink():
                    listing.problems.append(_link_problem(folder + entry.name))
                    closed[f"{folder}{entry.name}/"] = "it has become a symbolic link, which Hilo does not follow"
                elif entry.is_dir():
                    folders.append(f"{folder}{entry.name}/")
                elif entry.is_file() and paths.is_markdown(entry.name):
                    yield folder + entry.name, entry


def change_mark(status: os.stat_result) -> str:
    """A string that changes whenever the file does."""
    # ctime catches an edit that keeps the size and puts the old mtime back.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _link_problem(path: str) -> str:
    return f"{path} is a symbolic link, which Hilo does not follow. Put the real file or folder there to have it read."
