"""The staging overlay: the tree as it stood when the turn began, with the model's edits on top, all in memory."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePosixPath

from hilo.errors import HiloError
from hilo.memory import paths
from hilo.memory.changes import Change
from hilo.memory.scopes import labelled
from hilo.memory.tree import MAX_NOTE_BYTES, PROFILE, Tree
from hilo.text import lines
from hilo.text.lines import plain


class Overlay:
    def __init__(self, tree: Tree, kept: Mapping[str, str], *, profile_only: bool = False) -> None:
        self.tree, self.profile_only = tree, profile_only
        self.base = {path: plain(text) for path, text in kept.items()}
        self.notes = dict(self.base)
        self.strays: set[str] = set()
        self.restored: set[str] = set()
        # Each change to a standing note that was taken back, as its path and line.
        self.refused_rules: list[tuple[str, str]] = []
        self._kept = kept

    def read(self, path: str) -> str:
        path = self.safe(path)
        if path not in self.notes:
            self.tree.read_exact(path)  # says why, if there is such a file but it cannot be read
            raise HiloError(f"There is no note {path}.", "list_notes shows what exists.")
        return self.notes[path]

    def write(self, path: str, content: str) -> None:
        path, content = self._writable(path), plain(content)
        if not paths.is_markdown(path):
            self.strays.add(path)
            raise HiloError(f"{path} is not markdown, so it is dropped.", "Use a name that ends in .md.")
        if "\0" in content or len(content.encode()) > MAX_NOTE_BYTES:
            raise HiloError(f"A note is text of at most {MAX_NOTE_BYTES:,} bytes.", "Split it.")
        if path not in self.notes:
            self._refuse_clash(path)
        self._keep_credential_lines(path, content)
        self._keep_agreements(path, content)
        self.notes[path] = content

    def restore(self, path: str, appended: list[str]) -> None:
        """Take back the edits of a note, and add just these lines to its end."""
        self.restored.add(path)
        before = self.base.get(path)
        if appended:
            self.notes[path] = "\n".join([*([before.removesuffix("\n")] if before else []), *appended, ""])
        elif before is None:
            del self.notes[path]
        else:
            self.notes[path] = before

    def put_back(self, path: str, line: str) -> None:
        """Return a removed line to the end of its note, or all of the note if it was deleted."""
        if path in self.notes:
            self.notes[path] = "\n".join([self.notes[path].removesuffix("\n"), line, ""]).lstrip("\n")
        else:
            self.restore(path, [])

    def delete(self, path: str) -> None:
        path = self._writable(path)
        self.read(path)
        if self.tree.file(path).parent == self.tree.root:
            # History does not record that a note lies beside memory/, so an undo could not put it back there.
            raise HiloError(f"{path} cannot be deleted.", "Edit it instead.")
        self._keep_credential_lines(path, "")
        self._keep_agreements(path, "")
        del self.notes[path]

    def safe(self, path: str) -> str:
        self.tree.file(path)
        return paths.checked(path)

    def label(self, path: str) -> str:
        return labelled(self.tree.scope, path)

    def changed_paths(self) -> list[str]:
        return sorted(path for path in {*self.base, *self.notes} if self.base.get(path) != self.notes.get(path))

    def added_lines(self, path: str) -> list[str]:
        return _lines_only_in(self.notes.get(path, ""), self.base.get(path, ""))

    def removed_lines(self, path: str) -> list[str]:
        return _lines_only_in(self.base.get(path, ""), self.notes.get(path, ""))

    def changes(self) -> list[Change]:
        changes = []
        for path in self.changed_paths():
            before, staged = self._kept.get(path), self.notes.get(path)
            after = None if staged is None else lines.in_style_of(before, staged)
            changes.append(Change(self.tree.id, path, before, after))
        return changes

    def _writable(self, path: str) -> str:
        path = self.safe(path)
        is_profile = path == self.tree.root_note_path(PROFILE)
        if self.profile_only and not is_profile:
            raise HiloError("This batch only tidies the profile.", "Leave the other notes alone.")
        self.tree.read_exact(path)  # a file that cannot be read must not be replaced unseen
        return path

    def _keep_agreements(self, path: str, content: str) -> None:
        """A run may add the owner's rules to their own profile, and never takes one away or moves it."""
        if self.profile_only or path != self.tree.root_note_path(PROFILE):
            return
        staged = iter(content.split("\n"))
        keeps_all = all(line in staged for line in self.base.get(path, "").split("\n") if line.strip())
        if self.tree.scope != "agent" or not keeps_all:
            advice = "Only add to the agent's own: use edit_note with an empty `old`, and cite the owner's words."
            raise HiloError(f"{path} is the owner's to edit.", advice)

    def _refuse_clash(self, path: str) -> None:
        ours = {paths.folded(name): name for name in _with_folders(path)}
        for other in {*self.base, *self.notes} - {path}:
            for name in _with_folders(other):
                clash = ours.get(paths.folded(name))
                if clash and (clash != name or name in (path, other)):
                    raise HiloError(f"{clash} clashes with the existing {name}.", f"Use {name}, or another name.")

    def _keep_credential_lines(self, path: str, content: str) -> None:
        """Refuse to drop a line with a credential. History holds only its masked form, so no undo could restore it."""
        exact = self.tree.read_exact(path) or ""
        masked = Counter(lines.masked_lines(self.tree.masked(exact), exact))
        if (masked & Counter(self.base.get(path, "").split("\n"))) - Counter(content.split("\n")):
            raise HiloError(f"A redacted line of {path} is the owner's to change.", "Keep such lines as they are.")


def _lines_only_in(text: str, other: str) -> list[str]:
    others = {line.strip() for line in other.split("\n")}
    return [line for line in text.split("\n") if line.strip() and line.strip() not in others]


def _with_folders(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents[:-1])]
