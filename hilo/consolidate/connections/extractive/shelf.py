"""One tree, seen only through the maintenance tools."""

import re

from hilo.consolidate.turn.toolbox import Toolbox, ToolResult
from hilo.memory.paths import spelled_as_in
from hilo.memory.projects.catalog import Project
from hilo.memory.scopes import Scope, unlabelled

_LISTED = re.compile(r"^(.+) \(\d+ lines\)$", re.MULTILINE)
_CITED = re.compile(r"^(.+?\.(?i:md|markdown)):\d+: (?:\[project .+?\] )?", re.MULTILINE)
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

    @property
    def serves_others(self) -> bool:
        return self._toolbox.serves_others

    def read(self, path: str) -> str | None:
        result = self._call("read_note", path=path)
        return None if result.is_error else result.text

    def write(self, path: str, content: str) -> bool:
        return not self._call("write_note", path=path, content=content).is_error

    def append(self, path: str, text: str) -> bool:
        return not self._call("edit_note", path=path, old="", new=text).is_error

    def passages_like(self, text: str) -> list[tuple[str, str]]:
        """The passages that a search finds, each after its note's path."""
        _, *found = _CITED.split(self._call("search_notes", query=text).text)
        hits = zip(map(unlabelled, found[::2]), found[1::2], strict=True)
        return [(path, passage) for (scope, path), passage in hits if scope == self.scope]

    def spelling(self, path: str) -> str:
        return spelled_as_in(path, self.notes)

    def project_of(self, path: str) -> Project | None:
        return self._toolbox.project_of(self.scope, path)

    def _call(self, tool: str, **arguments: str) -> ToolResult:
        return self._toolbox.call(tool, arguments | {"tree": self.scope})


def is_whole(text: str) -> bool:
    return _CUT_SHORT not in text[-100:]
