"""Stamping hits and excerpts with who their lines come from. A busy database is not waited for."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

from hilo.errors import HiloError
from hilo.home import database
from hilo.home.database import Database
from hilo.memory.history import catalog, origins
from hilo.memory.history.origins import HAND, SOURCES, UNKNOWN
from hilo.memory.projects.catalog import Projects
from hilo.memory.tree import change_mark
from hilo.memory.view import View
from hilo.search.results import Hit
from hilo.text.lines import plain
from hilo.text.patterns import regex

# The database keeps readers out while a commit reaches the disk. Whatever takes longer is not waited for.
_COMMIT_SECONDS = 0.2
_LISTED_REVISIONS = 5
_NO_STATEMENT = regex(r"\W*$|\s*#{1,6}\s")

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class StampedHit(Hit):
    source: str = UNKNOWN  # the source of the hit's least attested line
    speaker: str | None = None  # who said it, where the source is `owner` and the conversation names a person


class Stamper:
    """Looks up the sources of a view's lines. Without the database, every source is unknown."""

    def __init__(self, db: Database | None, view: View) -> None:
        self._db, self._tree, self._zone = db, view.tree, view.agent.settings.zone
        self._notes: dict[tuple[str, bool], list[str]] = {}
        self._sources: dict[tuple[str, str], str | None] = {}
        self._of_shared = {tree.scope: Stamper(db, view.within(tree.scope)) for tree in view.shared}

    def ask(self, question: Callable[[Database], Answer], otherwise: Answer) -> Answer:
        """What the open database answers. Once it has proved busy, it is not waited for again."""
        try:
            return question(self._db) if self._db else otherwise
        except sqlite3.OperationalError:
            self._db = None
            return otherwise

    @cached_property
    def projects(self) -> Projects:
        """The known projects. Without the database there are none, and every note counts as general."""
        return self.ask(Projects.load, Projects({}, {}))

    def stamped(self, hits: Sequence[Hit]) -> list[Hit]:
        own = (hit for hit in hits if hit.tree not in (*self._of_shared, "folder"))
        lines = [(hit.path, line) for hit in own for line in _statements(hit.text.split("\n"))]
        # One query for all the lines, since each takes and releases the database's lock.
        found = self.ask(lambda db: origins.recorded_sources(db, self._tree.id, lines), dict[tuple[str, str], str]())
        self._sources.update(found)
        return [self._of_shared.get(hit.tree, self)._stamped(hit) for hit in hits]

    def _stamped(self, hit: Hit) -> Hit:
        if hit.tree == "folder":
            return with_source(hit, "folder")  # Hilo has no record of who wrote there
        sources = [self._recorded(hit.path, line) for line in self.lines_of(hit)]
        return with_source(hit, min((it or HAND for it in sources), key=SOURCES.index, default=UNKNOWN))

    def lines_of(self, hit: Hit) -> list[str]:
        """The whole lines in which a hit states something."""
        if hit.tree in self._of_shared:
            return self._of_shared[hit.tree].lines_of(hit)
        lines = _statements(hit.text.split("\n"))
        if all(self._recorded(hit.path, it) for it in lines):
            return lines
        # Either a person has just written it, or the passage is only a piece of a long line.
        return _statements(self._lines(hit.path, masked="[redacted " in hit.text)[hit.start_line - 1 : hit.end_line])

    def of_lines(self, path: str, lines: Iterable[str]) -> tuple[str | None, ...]:
        return tuple(None if _NO_STATEMENT.match(it) else self._recorded(path, it) or HAND for it in lines)

    def last_change(self, path: str) -> tuple[str | None, str | None]:
        """When a note last changed, in the agent's timezone, and by which author."""
        if self._db is None:
            return None, None
        status = self._tree.file(path).stat()
        try:
            head = catalog.head(self._db, self._tree.id, path)
            if head and head.change_mark != change_mark(status) and not self._agrees(self._db, path, head.revision):
                head = None
        except sqlite3.OperationalError:
            return None, None
        at = datetime.fromisoformat(head.at) if head else datetime.fromtimestamp(status.st_mtime, self._zone)
        return at.astimezone(self._zone).isoformat(timespec="seconds"), head.author if head else HAND

    def revisions_of(self, path: str) -> tuple[int, ...]:
        """The newest few revisions that created or changed a note."""
        try:
            return catalog.of_note(self._db, self._tree.id, path, _LISTED_REVISIONS) if self._db else ()
        except sqlite3.OperationalError:
            return ()

    def _agrees(self, db: Database, path: str, revision: int) -> bool:
        from hilo.memory.history import ledger, versions

        recorded = versions.text_after(db, revision, self._tree.id, path)
        return recorded is not None and recorded == ledger.kept_text(self._tree, path)

    def _recorded(self, path: str, line: str) -> str | None:
        def source_in(db: Database) -> str | None:
            return origin.source if (origin := origins.of_line(db, self._tree, path, line)) else None

        if (path, line) not in self._sources:
            source = self.ask(source_in, None)
            self._sources[path, line] = source if self._db else UNKNOWN
        return self._sources[path, line]

    def _lines(self, path: str, masked: bool) -> list[str]:
        if (path, masked) not in self._notes:
            try:
                text = self._tree.read(path) if masked else self._tree.read_exact(path)
            except HiloError:
                text = None  # changed since it was searched
            self._notes[path, masked] = plain(text or "").split("\n")
        return self._notes[path, masked]


@contextmanager
def reading(view: View) -> Iterator[Stamper]:
    """Give a `Stamper` for reading the view's notes, after finishing any revision that was cut off."""
    with ExitStack() as stack:
        try:
            db = stack.enter_context(database.connect(view.home, wait=_COMMIT_SECONDS))
            cut_off = catalog.unfinished(db, view.tree_ids)
        except (HiloError, sqlite3.OperationalError):
            db, cut_off = None, []  # the notes are the truth, and need no database to be read
        if cut_off:
            from hilo.memory import revisions

            with database.connect(view.home) as patient:
                revisions.recover(view.home, patient, view.tree_ids)
        yield Stamper(db, view)


def with_source(hit: Hit, source: str | None, speaker: str | None = None) -> Hit:
    known: dict[str, Any] = vars(hit) | {"source": source or UNKNOWN, "speaker": speaker}
    return StampedHit(**known)


def _statements(lines: Sequence[str]) -> list[str]:
    """The lines that state something, or the headings if there is nothing else."""
    return [line for line in lines if not _NO_STATEMENT.match(line)] or [line for line in lines if line.strip()]
