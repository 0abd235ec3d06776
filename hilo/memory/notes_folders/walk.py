"""Finding the notes of a notes folder, without opening one and without following a link."""

import os
from collections.abc import Sequence
from pathlib import Path

from hilo.memory import paths
from hilo.memory.folders import NotesUnavailableError
from hilo.memory.notes_folders.exclusions import Exclusions, Visit, is_never_notes, owners_rule
from hilo.text.patterns import regex

# Every search without a watch lists the folder, so the limits keep that to about a second.
MAX_NOTES, MAX_ENTRIES = 50_000, 250_000
_ICLOUD_STUB = regex(r"\.(.+)\.icloud")


class TooLargeError(NotesUnavailableError):
    def __init__(self, folder: Path, limit: str) -> None:
        super().__init__(folder, f"it holds over {limit}", "Name a folder inside it, or leave some out with --exclude.")


class Walk:
    """One pass over a folder. Paths are relative to it, and a subfolder's ends in `/`."""

    def __init__(self, top: Path, exclude: Sequence[str], visit: Visit = lambda folder: None) -> None:
        self.notes: dict[str, os.DirEntry[str]] = {}
        self.evicted: list[str] = []  # only a stub of the note is on this disk
        self.closed: dict[str, str] = {}  # subfolders that cannot be read, with the reason
        self.links: list[str] = []  # to a note or a folder outside
        self.excluded = 0  # notes and subfolders
        self._top, self._is_excluded, self._visit, self._entries = f"{top}/", owners_rule(exclude), visit, 0
        self._waiting = [("", Exclusions.above(self._top, visit))]
        while self._waiting:
            self._enter(*self._waiting.pop())
            if len(self.notes) > MAX_NOTES:
                raise TooLargeError(top, f"{MAX_NOTES:,} notes")

    def _enter(self, folder: str, rules: Exclusions) -> None:
        try:
            self._visit(self._top + folder)
            entries = self._listed(folder)
        except OSError as error:
            if not folder:
                raise
            if not isinstance(error, FileNotFoundError):  # else deleted while we were listing
                self.closed[folder] = error.strerror or ""
            return
        if folder and "pyvenv.cfg" in entries:
            return
        rules = rules.entering(self._top + folder, entries, self._visit)
        for name, entry in entries.items():
            path = folder + name
            if name.startswith("."):
                stub = _ICLOUD_STUB.fullmatch(name)
                if stub and stub[1] not in entries and self._is_note(folder + stub[1], rules):
                    self.evicted.append(folder + stub[1])
            elif entry.is_dir(follow_symlinks=False):
                if self._is_wanted(path, rules, is_folder=True):
                    self._waiting.append((f"{path}/", rules))
            elif entry.is_symlink():
                if self._leads_to_other_notes(path, rules):
                    self.links.append(path)
            elif entry.is_file() and self._is_note(path, rules):
                self.notes[path] = entry

    def _listed(self, folder: str) -> dict[str, os.DirEntry[str]]:
        found = {}
        with os.scandir(self._top + folder) as entries:
            for entry in entries:
                found[entry.name] = entry
                if self._entries + len(found) > MAX_ENTRIES:
                    raise TooLargeError(Path(self._top), f"{MAX_ENTRIES:,} files and folders")
        self._entries += len(found)
        return found

    def _is_note(self, path: str, rules: Exclusions) -> bool:
        return paths.is_markdown(path) and self._is_wanted(path, rules, is_folder=False)

    def _is_wanted(self, path: str, rules: Exclusions, is_folder: bool) -> bool:
        if is_never_notes(self._top + path, is_folder):
            return False
        is_excluded = self._is_excluded(path) or rules.leave_out(self._top + path + "/" * is_folder)
        self.excluded += is_excluded
        return not is_excluded

    def _leads_to_other_notes(self, path: str, rules: Exclusions) -> bool:
        """A link within the folder needs no mention, since its target is searched under its own name."""
        is_folder = os.path.isdir(link := self._top + path)  # noqa: PTH112 (never raises)
        is_wanted = self._is_wanted(path, rules, is_folder=True) if is_folder else self._is_note(path, rules)
        return is_wanted and not f"{os.path.realpath(link)}/".startswith(self._top)
