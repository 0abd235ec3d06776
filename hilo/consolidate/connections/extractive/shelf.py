"""One tree, seen only through the maintenance tools."""

import re
from pathlib import PurePosixPath

from hilo.consolidate.turn.toolbox import Toolbox, ToolResult
from hilo.memory.paths import folded
from hilo.memory.scopes import Scope, unlabelled

_LISTED = re.compile(r"^(.+) \(\d+ lines\)$", re.MULTILINE)
_CUT_SHORT = "\n[The note goes on."


class Shelf:
    def __init__(self, toolbox: Toolbox, scope: Scope = "agent") -> None:
        self._toolbox, self.scope = toolbox, scope
        listing = toolbox.call("list_notes", {}).text
        ours = (path for tree, path in map(unlabelled, _LISTED.findall(listing)) if tree == scope)
        self.notes = {path: text for path in ours if (text := self.read(path)) is not None}
        # The tools list only so many notes, and show only so much of each.
        self.complete = "\n…and " not in listing and all(map(is_whole, self.notes.values()))

    @property
    def contents_at_root(self) -> bool:
        return self._toolbox.trees[self.scope].contents_at_root

    def read(self, path: str) -> str | None:
        result = self._call("read_note", path=path)
        return None if result.is_error else result.text

    def write(self, path: str, content: str) -> bool:
        return not self._call("write_note", path=path, content=content).is_error

    def append(self, path: str, text: str) -> bool:
        return not self._call("edit_note", path=path, old="", new=text).is_error

    def passages_like(self, text: str) -> str:
        _, *found = re.split(r"(?m)^(.+?\.(?i:md|markdown)):\d+: ", self._call("search_notes", query=text).text)
        hits = zip(found[::2], found[1::2], strict=True)
        return "\n".join(passage for label, passage in hits if unlabelled(label)[0] == self.scope)

    def spelling(self, path: str) -> str:
        """The path as the tree spells it, so that `Facts.md` or `Lessons/` is used and not clashed with."""
        if path in self.notes:
            return path
        names = {folded(str(name)): str(name) for it in self.notes for name in (it, PurePosixPath(it).parent)}
        folder, slash, name = path.rpartition("/")
        return names.get(folded(path)) or f"{names.get(folded(folder), folder)}{slash}{name}"

    def _call(self, tool: str, **arguments: str) -> ToolResult:
        return self._toolbox.call(tool, arguments | {"tree": self.scope})


def is_whole(text: str) -> bool:
    return _CUT_SHORT not in text[-100:]
