"""OpenClaw's `$include`, by which any object of its settings can lie in other files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from hilo.errors import HiloError
from hilo.hosts.settings.entries import Items, Key
from hilo.hosts.settings.formats import JSON5
from hilo.hosts.settings.host_files import SettingsFile, parsed, text_of

Entry = Key | Items

_INCLUDE = "$include"
_MAX_DEPTH = 10


class IncludingSettings:
    """A settings file with those that it includes. Each is parsed once."""

    def __init__(self, file: Path) -> None:
        self._file, self._documents = file, dict[Path, Any]()

    def merged(self) -> Any:
        """The settings as OpenClaw sees them."""
        return self._resolved(self._document(self._file, ()), (self._file,))

    def files_for(self, entries: Sequence[Entry]) -> list[SettingsFile]:
        """Each entry goes to the file that owns its object: a key beside `$include` stops OpenClaw's own writes."""
        placed: dict[Path, list[Entry]] = {}
        for entry in entries:
            file, moved = self._place(entry)
            placed.setdefault(file, []).append(moved)
        return [SettingsFile(file, JSON5, its_entries) for file, its_entries in placed.items()]

    def _place(self, entry: Entry) -> tuple[Path, Entry]:
        places = list(self._places(entry, (self._file,), is_owner=True))
        present = [(file, it) for file, it, _ in places if it.is_in(self._documents[file])]
        wanted = [(file, it, is_owner) for file, it, is_owner in places if it.belongs_in(self._documents[file])]
        owners = [(file, it) for file, it, is_owner in wanted if is_owner]
        return (present or owners[::-1] or [(file, it) for file, it, _ in wanted] or [(self._file, entry)])[0]

    def _places(self, entry: Entry, chain: tuple[Path, ...], is_owner: bool) -> Iterator[tuple[Path, Entry, bool]]:
        """The files that could hold the entry, outermost first, each with the entry's keys from its top."""
        value = self._document(chain[-1], chain[:-1])
        if isinstance(value, dict):
            yield chain[-1], entry, is_owner
        for depth, key in enumerate(entry.keys):
            if not isinstance(value, dict):
                return
            files = _included(value, chain[-1])
            # OpenClaw writes to no file outside its settings' folder either: others may share it.
            for file in (it for it in files if it.is_relative_to(self._file.parent)):
                is_sole = is_owner and len(files) == len(value) == 1
                yield from self._places(replace(entry, keys=entry.keys[depth:]), (*chain, file), is_sole)
            value = value.get(key)

    def _resolved(self, value: Any, chain: tuple[Path, ...]) -> Any:
        if isinstance(value, list):
            return [self._resolved(item, chain) for item in value]
        if not isinstance(value, dict):
            return value
        whole: Any = {}
        for file in _included(value, chain[-1]):
            whole = _overlaid(whole, self._resolved(self._document(file, chain), (*chain, file)))
        own = {key: self._resolved(inner, chain) for key, inner in value.items() if key != _INCLUDE}
        return _overlaid(whole, own) if own else whole

    def _document(self, file: Path, includers: tuple[Path, ...]) -> Any:
        next_step = "Nothing was changed. OpenClaw cannot load that either: correct it, and run this again."
        if file in includers or len(includers) > _MAX_DEPTH:
            raise HiloError(f"{_INCLUDE} in {includers[-1]} leads in a circle or too deep.", next_step)
        if file not in self._documents:
            if includers and not os.path.isfile(file):  # noqa: PTH113 (this never raises)
                raise HiloError(f"{includers[-1]} includes {file}, which is not there.", next_step)
            self._documents[file] = parsed(file, JSON5, text_of(file))
        return self._documents[file]


def _included(value: dict[str, Any], file: Path) -> list[Path]:
    names = value.get(_INCLUDE)
    listed = names if isinstance(names, list) else [names]
    return [Path(os.path.normpath(file.parent / name)) for name in listed if isinstance(name, str)]


def _overlaid(under: Any, over: Any) -> Any:
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {key: _overlaid(under.get(key), value) for key, value in over.items()}
    return under + over if isinstance(under, list) and isinstance(over, list) else over
