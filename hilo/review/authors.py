"""Who wrote a line, and when."""

from dataclasses import dataclass
from datetime import date, datetime
from pathlib import PurePosixPath

from hilo.consolidate.runs.publish import AUTHOR
from hilo.home.database import Database
from hilo.memory import memories
from hilo.memory.history import catalog, origins
from hilo.memory.tree import PROFILE, Tree
from hilo.review.findings import Lines

_STANDING = (PROFILE.lower(), "instructions.md")


@dataclass(frozen=True)
class Authors:
    db: Database
    tree: Tree

    def is_owners_line(self, path: str, line: str) -> bool:
        """True for all but what a run wrote. Standing instructions and explicit memories are the owner's as well."""
        name = PurePosixPath(path)
        if name.name.lower() in _STANDING or memories.as_id(name.stem):
            return True
        revision = self._revision(path, line)
        return revision is None or revision.author != AUTHOR

    def is_owners(self, lines: Lines) -> bool:
        return any(self.is_owners_line(lines.path, it) for it in lines.text.split("\n") if it.strip())

    def written_on(self, lines: Lines) -> date | None:
        revision = self._revision(lines.path, lines.text.partition("\n")[0])
        return datetime.fromisoformat(revision.at).date() if revision else None

    def quotes(self, lines: Lines) -> list[tuple[str, str]]:
        """The role and the words of each quote that the lines rest on."""
        found = (origins.of_line(self.db, self.tree, lines.path, it) for it in lines.text.split("\n"))
        evidence = (it for origin in found if origin for it in origins.evidence(self.db, origin))
        return list(dict.fromkeys((it.role, it.quote) for it in evidence))

    def _revision(self, path: str, line: str) -> catalog.Revision | None:
        origin = origins.of_line(self.db, self.tree, path, line)
        return catalog.get(self.db, origin.revision) if origin else None
