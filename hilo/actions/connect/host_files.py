"""Changing a host's files: each is backed up first, and all change or none does."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hilo import clock
from hilo.actions.connect.entries import Document, Entry, ShapeError
from hilo.actions.connect.formats import Format
from hilo.errors import HiloError
from hilo.home.files import write_atomically
from hilo.home.layout import Home
from hilo.memory import lines
from hilo.memory.credentials import redact
from hilo.memory.tree import plain

MAX_BYTES = 50_000_000
_LEFT_ALONE = "Nothing was changed. Correct it, and run this again."


@dataclass(frozen=True)
class Edit:
    """None is no file."""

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
        return self._holds_ours(text_of(self.file))

    def connecting(self) -> Edit:
        return self._with_ours(text_of(self.file))

    def disconnecting(self, home: Home) -> Edit:
        document = self._parsed(before := text_of(self.file))
        for entry in self.entries:
            entry.take(document)
        if (edit := self._edit(before, document)).after != before:
            backups = sorted(_backups(home).glob(f"*/{_backup_name(self.file)}"), reverse=True)
            original = next((it for it in map(text_of, backups) if not self._holds_ours(it)), None)
            # If only we have changed it since, the owner gets their own bytes back, or no file where there was none.
            if self._with_ours(original).after == before:
                return Edit(self.file, before, original)
        return edit

    def _holds_ours(self, text: str | None) -> bool:
        document = self._parsed(text)
        return any(entry.is_in(document) for entry in self.entries)

    def _with_ours(self, before: str | None) -> Edit:
        document = self._parsed(before)
        try:
            for entry in self.entries:
                entry.put(document)
        except ShapeError as error:
            raise HiloError(f"In {self.file}, {error}.", _LEFT_ALONE) from None
        return self._edit(before, document)

    def _edit(self, before: str | None, document: Document) -> Edit:
        if document == self._parsed(before):
            return Edit(self.file, before, before)
        return Edit(self.file, before, lines.in_style_of(before, self.format.dump(document, plain(before or ""))))

    def _parsed(self, text: str | None) -> Document:
        text = plain(text or "")
        try:
            document = self.format.load(text if text.strip() or not self.format.name.startswith("JSON") else "{}")
        except (ValueError, RecursionError) as error:
            raise HiloError(f"{self.file} is not valid {self.format.name} ({error}).", _LEFT_ALONE) from None
        if not isinstance(document, dict):
            raise HiloError(f"{self.file} does not hold a mapping of settings.", _LEFT_ALONE)
        return document


@dataclass(frozen=True)
class OwnFile:
    """One that is wholly ours, in the host's folder."""

    file: Path
    text: str

    def is_connected(self) -> bool:
        return self.file.is_file()

    def connecting(self) -> Edit:
        return Edit(self.file, text_of(self.file), self.text)

    def disconnecting(self, home: Home) -> Edit:
        return Edit(self.file, text_of(self.file), None)


HostFile = SettingsFile | OwnFile


def apply(home: Home, edits: Sequence[Edit]) -> Path | None:
    """Returns the folder with the backups, if there was a file to back up."""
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

    # Through a link, which is how dotfiles are often kept.
    file = edit.file.resolve()
    if edit.after is None:
        still_as_read()
        file.unlink()
    else:
        # Half a surrogate pair goes back to being the JSON escape that it was read from.
        write_atomically(file, edit.after.encode(errors="backslashreplace"), still_as_read)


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
