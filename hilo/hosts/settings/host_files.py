"""Changing a host's files: each is backed up first, and all change or none does."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hilo import clock
from hilo.errors import HiloError
from hilo.home.files import write_atomically
from hilo.home.layout import Home
from hilo.hosts.settings.entries import Document, Entry, Items, ShapeError
from hilo.hosts.settings.formats import EditError, Format, json_text
from hilo.hosts.settings.formats.changes import same
from hilo.memory.credentials import redact
from hilo.text import lines
from hilo.text.lines import plain

MAX_BYTES = 50_000_000
_LEFT_ALONE = "Nothing was changed. Correct it, and run this again."


@dataclass(frozen=True)
class Edit:
    """A file's text before and after a change. None means that the file does not exist."""

    file: Path
    before: str | None
    after: str | None

    @property
    def diff(self) -> str:
        return redact(lines.unified_diff(str(self.file), self.before, self.after))


@dataclass(frozen=True)
class SettingsFile:
    file: Path
    format: Format
    entries: Sequence[Entry]

    def document(self) -> Document:
        return self._parsed(text_of(self.file))

    def is_connected(self) -> bool:
        needed = [entry for entry in self.entries if entry.belongs_in({})]
        return not needed or self._holds_ours(self.document())

    def lacking_hooks(self) -> list[str]:
        """The host's events for which the file has none of our hooks."""
        document = self.document()
        return [it.keys[-1] for it in self.entries if it.keys[0] == "hooks" and not it.is_in(document)]

    def is_current(self) -> bool:
        return same(document := self.document(), self._with_ours(document))

    def connecting(self) -> Edit:
        document = self._parsed(before := text_of(self.file))
        try:
            return Edit(self.file, before, self._text(before, document, self._with_ours(document)))
        except EditError:
            error = HiloError(
                f"Hilo cannot add its entries to {self.file} without changing something else there.",
                f"Nothing was changed. Add {self._names(self.entries)} by hand as shown, and run this again.",
            )
            error.details = self._by_hand(document)
            raise error from None

    def disconnecting(self, home: Home) -> Edit:
        document = self._parsed(before := text_of(self.file))
        original_text, original = self._original(home)
        wanted = _copied(document)
        for entry in self.entries:
            entry.take(wanted, original)
        if before is None or same(wanted, document):
            return Edit(self.file, before, before)
        # If only we have changed it since, the owner gets their own bytes back, or no file where there was none.
        if self._came_from(before, original_text, original):
            return Edit(self.file, before, original_text)
        try:
            return Edit(self.file, before, self._text(before, document, wanted))
        except EditError:
            names = self._names([entry for entry in self.entries if entry.is_in(document)])
            raise HiloError(
                f"Hilo cannot take its entries out of {self.file} without changing something else there.",
                f"Nothing was changed. Remove Hilo's part of {names} by hand, and run this again.",
            ) from None

    def _original(self, home: Home) -> tuple[str | None, Document]:
        """The newest backup without our entries."""
        for backup in sorted(_backups(home).glob(f"*/{_backup_name(self.file)}"), reverse=True):
            with suppress(HiloError):
                if not self._holds_ours(document := self._parsed(text := text_of(backup))):
                    return text, document
        return None, {}

    def _came_from(self, text: str, original_text: str | None, original: Document) -> bool:
        with suppress(EditError, HiloError):
            connected = self._with_ours(original)
            # Release 0.1.0 wrote JSON and JSON5 anew, which left the comments only in the backup.
            if self.format.name.startswith("JSON") and plain(text).strip() == json_text.written(connected, plain(text)):
                return True
            return text == self._text(original_text, original, connected)
        return False

    def _holds_ours(self, document: Document) -> bool:
        return any(entry.is_in(document) for entry in self.entries)

    def _with_ours(self, document: Document) -> Document:
        wanted: Document = _copied(document)
        try:
            for entry in self.entries:
                entry.put(wanted)
        except ShapeError as error:
            raise HiloError(f"In {self.file}, {error}.", _LEFT_ALONE) from None
        return wanted

    def _text(self, before: str | None, document: Document, wanted: Document) -> str | None:
        if same(document, wanted):
            return before
        edited = self.format.edited(plain(before or ""), wanted)
        # In a path that is not UTF-8, half a surrogate pair becomes its JSON escape, which not every format takes.
        saved = lines.in_style_of(before, edited).encode(errors="backslashreplace").decode()
        if plain(saved) != edited and not self.format.holds(plain(saved), wanted):
            raise EditError
        return saved

    def _by_hand(self, document: Document) -> str:
        ours: Document = {}
        for entry in self.entries:
            if entry.belongs_in(document):
                (Items(entry.keys, entry.items) if isinstance(entry, Items) else entry).put(ours)
        with suppress(EditError):
            return self.format.edited("", ours)
        return json_text.written(ours, "")

    def _names(self, entries: Sequence[Entry]) -> str:
        return ", ".join(".".join(entry.keys) for entry in entries)

    def _parsed(self, text: str | None) -> Document:
        if not isinstance(document := parsed(self.file, self.format, text), dict):
            raise HiloError(f"{self.file} does not hold a mapping of settings.", _LEFT_ALONE)
        return document


@dataclass(frozen=True)
class OwnFile:
    """A file that is wholly ours, in the host's folder."""

    file: Path
    text: str
    # Words that every version of ours holds, for a name that the owner may have given to a file of their own.
    mark: str = ""

    def is_connected(self) -> bool:
        return self.file.is_file() and not self._is_theirs()

    def is_current(self) -> bool:
        return text_of(self.file) == self.text

    def connecting(self) -> Edit:
        if self._is_theirs():
            raise HiloError(
                f"Hilo needs the name {self.file}, and did not write the file that is there.",
                "Nothing was changed. Rename or delete that file, and run this again.",
            )
        return Edit(self.file, text_of(self.file), self.text)

    def disconnecting(self, home: Home) -> Edit:
        return Edit(self.file, None if self._is_theirs() else text_of(self.file), None)

    def _is_theirs(self) -> bool:
        text = plain(text_of(self.file) or "")
        return bool(text.strip()) and self.mark not in text


HostFile = SettingsFile | OwnFile


def apply(home: Home, edits: Sequence[Edit]) -> Path | None:
    """Make all the edits or none. Returns the folder of backups, if there was a file to back up."""
    folder, done = _backups(home) / f"{clock.now():%Y%m%dT%H%M%S.%f}", []
    for edit in edits:
        if edit.before is not None:
            write_atomically(folder / _backup_name(edit.file), edit.before.encode())
    try:
        for edit in edits:
            _write(edit)
            done.append(edit)
    except (HiloError, OSError):
        for edit in done:
            _write(Edit(edit.file, text_of(edit.file), edit.before))
        raise
    return folder if folder.exists() else None


def _write(edit: Edit) -> None:
    def still_as_read() -> None:
        if text_of(edit.file) != edit.before:
            raise HiloError(f"{edit.file} has just been changed by another program.", "Run this again.")

    # Dotfiles are often links, so write to the link's target.
    file = edit.file.resolve()
    if edit.after is None:
        still_as_read()
        file.unlink()
    else:
        write_atomically(file, edit.after.encode(), still_as_read)


def parsed(file: Path, format: Format, text: str | None) -> Any:
    try:
        return _copied(format.load(plain(text or "")))
    except ValueError as error:
        raise HiloError(f"{file} is not valid {format.name} ({error}).", _LEFT_ALONE) from None
    except RecursionError:
        raise HiloError(f"{file} is nested too deeply, or holds itself.", _LEFT_ALONE) from None


def _copied(value: Any) -> Any:
    """A deep copy in which, unlike `deepcopy`'s, values that shared a YAML anchor can be edited apart."""
    if isinstance(value, dict):
        return {key: _copied(inner) for key, inner in value.items()}
    return list(map(_copied, value)) if isinstance(value, list) else value


def text_of(file: Path) -> str | None:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise HiloError(f"{file} is above {MAX_BYTES:,} bytes.", _LEFT_ALONE)
        return file.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise HiloError(f"{file} is not UTF-8 text.", "Nothing was changed. Save it as UTF-8.") from None


def _backups(home: Home) -> Path:
    return home.root / "backups" / "hosts"


def _backup_name(file: Path) -> str:
    return f"{hashlib.sha256(bytes(file)).hexdigest()[:8]}-{file.name}"
