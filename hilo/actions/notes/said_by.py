"""Naming who said a line, where its source is `owner` but its quote is from one of several people."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hilo.home.database import Database
from hilo.home.shares import Shares, load_shares
from hilo.memory.changes import LineEvidence
from hilo.memory.history import origins
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.search.results import Hit
from hilo.search.stamps import StampedHit, Stamper

_NAME_CHARS = 60


class Speakers:
    """Make one for each request."""

    def __init__(self, view: View, stamper: Stamper) -> None:
        self._view, self._stamper = view, stamper
        self._quoted: dict[int, dict[tuple[str, int], LineEvidence]] = {}

    def named(self, hit: Hit) -> Hit:
        if not (isinstance(hit, StampedHit) and hit.source == "owner"):
            return hit
        tree = self._view.trees.get(hit.tree, self._view.tree)
        names = dict.fromkeys(self.of_lines(tree, hit.path, self._stamper.lines_of(hit)))
        return replace(hit, speaker=" and ".join(it or "the owner" for it in names)) if any(names) else hit

    def of_lines(self, tree: Tree, path: str, lines: Sequence[str]) -> list[str | None]:
        return self._stamper.ask(lambda db: [self._of_line(db, tree, path, it) for it in lines], [])

    def _of_line(self, db: Database, tree: Tree, path: str, line: str) -> str | None:
        """None for the owner. Only the owner is told a name."""
        if not (origin := origins.of_line(db, tree, path, line)):
            return None
        if origin.revision not in self._quoted:
            quotes = reversed(origins.cited_in(db, origin.revision))
            self._quoted[origin.revision] = {(it.path, origins.digest(it.line)): it for it in quotes}
        if not (quote := self._quoted[origin.revision].get((origin.first_path, origin.first_digest))):
            return None
        from hilo.capture.evidence import speaker_of_quote

        if not (name := speaker_of_quote(db, self._view.agent, self._shares, quote)):
            return None
        # Anyone can choose a display name, and it stands in a line that an agent reads.
        name = " ".join(name.replace("·", " ").split())
        name = name if len(name) <= _NAME_CHARS else f"{name[: _NAME_CHARS - 20]}…{name[-19:]}"
        return name if self._view.is_owners else "a user"

    @cached_property
    def _shares(self) -> Shares:
        return load_shares(self._view.home)
