"""The tree, seen only through the maintenance tools."""

import re
from pathlib import PurePosixPath

from hilo.consolidate.toolbox import Toolbox
from hilo.memory.paths import folded

_LISTED = re.compile(r"^(.+) \(\d+ lines\)$", re.MULTILINE)
_CUT_SHORT = "\n[The note goes on."


class Shelf:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        listing = toolbox.call("list_notes", {}).text
        self.notes = {path: text for path in _LISTED.findall(listing) if (text := self.read(path)) is not None}
        # The tools list only so many notes, and show only so much of each.
        self.complete = "\n…and " not in listing and all(map(is_whole, self.notes.values()))

    def read(self, path: str) -> str | None:
        result = self._toolbox.call("read_note", {"path": path})
        return None if result.is_error else result.text

    def write(self, path: str, content: str) -> bool:
        return not self._toolbox.call("write_note", {"path": path, "content": content}).is_error

    def append(self, path: str, text: str) -> bool:
        return not self._toolbox.call("edit_note", {"path": path, "old": "", "new": text}).is_error

    def passages_like(self, text: str) -> str:
        hits = self._toolbox.call("search_notes", {"query": text}).text
        return re.sub(r"(?m)^.+?\.(?i:md|markdown):\d+: ", "\n", hits)

    def spelling(self, path: str) -> str:
        """The path as the tree spells it, so that `Facts.md` or `Lessons/` is used and not clashed with."""
        if path in self.notes:
            return path
        names = {folded(str(name)): str(name) for it in self.notes for name in (it, PurePosixPath(it).parent)}
        folder, slash, name = path.rpartition("/")
        return names.get(folded(path)) or f"{names.get(folded(folder), folder)}{slash}{name}"


def is_whole(text: str) -> bool:
    return _CUT_SHORT not in text[-100:]
