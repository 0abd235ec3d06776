"""Listing the newest explicit memories."""

from collections.abc import Iterator
from dataclasses import dataclass

from hilo.errors import UsageError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory import memories, revisions
from hilo.memory.etags import etag_of
from hilo.memory.history import catalog, origins
from hilo.memory.projects.catalog import Projects
from hilo.memory.projects.labels import label_of
from hilo.memory.scopes import Scope, labelled
from hilo.memory.tree import Tree
from hilo.memory.view import View
from hilo.text import conflicts
from hilo.text.lines import plain

MAX_LIMIT = 1_000


@dataclass(frozen=True)
class Recent:
    id: str
    kind: str
    source: str
    tree: Scope
    path: str
    text: str
    etag: str
    # When its text was last written. Moving it to another folder does not count.
    at: str
    revision: int
    project: str | None = None
    in_conflict: bool = False

    @property
    def label(self) -> str:
        return labelled(self.tree, self.path)


def recent(view: View, limit: int = 10, kind: str | None = None) -> list[Recent]:
    """The explicit memories in the view's trees, newest first."""
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"The limit {limit} is out of range.", f"Use 1 to {MAX_LIMIT:,}.")
    wanted = kind and memories.checked_kind(kind)
    with database.connect(view.home) as db:
        found = [
            memory
            for tree in view.trees.values()
            for memory in _memories(db, tree, revisions.current_notes(view.home, db, tree))
            if not wanted or memory.kind == wanted
        ]
    return sorted(found, key=lambda memory: memory.revision, reverse=True)[:limit]


def _memories(db: Database, tree: Tree, notes: dict[str, str]) -> Iterator[Recent]:
    projects = Projects.load(db)
    for path, note in notes.items():
        if memory := memories.parse(note):
            written = (origins.recorded(db, tree.id, path, line) for line in memory.text.split("\n"))
            if revision := max((origin.revision for origin in written if origin), default=None):
                at, etag = catalog.get(db, revision).at, etag_of(plain(note))
                project = label_of(path, note).project(projects)
                said = (memory.id, memory.kind, memory.source, tree.scope, path, memory.text)
                yield Recent(*said, etag, at, revision, project.name if project else None, bool(conflicts.spans(note)))
